// A secondary that continues a pass is recorded before its attachments are known. So where a fault
// works inside passes, the layer keeps its commands, and records them into the primary.
#include <cstring>
#include <type_traits>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

// Each of these copies what a command's arguments point to.
template <class T>
void keep_array(Copies& copies, uint32_t& count, const T*& items) {
  copies.keep(items, count);
}

template <class T>
void keep_range(Copies& copies, uint32_t&, uint32_t& count, const T*& items) {
  copies.keep(items, count);
}

void keep_blend_constants(Copies& copies, const float*& constants) { copies.keep(constants, 4); }

void keep_sample_mask(Copies& copies, VkSampleCountFlagBits& samples, const VkSampleMask*& mask) {
  copies.keep(mask, (samples + 31) / 32);
}

template <class A, class B>
void keep_two_arrays(Copies& copies, uint32_t& a_count, const A*& a, uint32_t& b_count,
                     const B*& b) {
  copies.keep(a, a_count);
  copies.keep(b, b_count);
}

template <class... Numbers>
void keep_vertex_buffers(Copies& copies, uint32_t&, uint32_t& count, const VkBuffer*& buffers,
                         const Numbers*&... numbers) {
  copies.keep(buffers, count);
  (copies.keep(numbers, count), ...);
}

void keep_sets(Copies& copies, VkPipelineBindPoint&, VkPipelineLayout&, uint32_t&, uint32_t& count,
               const VkDescriptorSet*& sets, uint32_t& offset_count, const uint32_t*& offsets) {
  keep_two_arrays(copies, count, sets, offset_count, offsets);
}

void keep_sets2(Copies& copies, const VkBindDescriptorSetsInfo*& given) {
  auto& info = *copies.keep(given);
  keep_two_arrays(copies, info.descriptorSetCount, info.pDescriptorSets, info.dynamicOffsetCount,
                  info.pDynamicOffsets);
}

void keep_constants(Copies& copies, VkPipelineLayout&, VkShaderStageFlags&, uint32_t&,
                    uint32_t& size, const void*& values) {
  values = copies.of_bytes(values, size);
}

void keep_constants2(Copies& copies, const VkPushConstantsInfo*& given) {
  auto& info = *copies.keep(given);
  info.pValues = copies.of_bytes(info.pValues, info.size);
}

void keep_writes(Copies& copies, VkPipelineBindPoint&, VkPipelineLayout&, uint32_t&,
                 uint32_t& count, const VkWriteDescriptorSet*& writes) {
  copies.keep_writes(writes, count);
}

void keep_writes2(Copies& copies, const VkPushDescriptorSetInfo*& given) {
  auto& info = *copies.keep(given);
  copies.keep_writes(info.pDescriptorWrites, info.descriptorWriteCount);
}

void keep_templated(Copies& copies, VkDescriptorUpdateTemplate& with, VkPipelineLayout&, uint32_t&,
                    const void*& data) {
  data = copies.of_bytes(data, bytes_read_by(with));
}

void keep_templated2(Copies& copies, const VkPushDescriptorSetWithTemplateInfo*& given) {
  auto& info = *copies.keep(given);
  keep_templated(copies, info.descriptorUpdateTemplate, info.layout, info.set, info.pData);
}

void keep_barriers(Copies& copies, uint32_t&, uint32_t&, uint32_t&, uint32_t& memory_count,
                   const VkMemoryBarrier*& memory, uint32_t& buffer_count,
                   const VkBufferMemoryBarrier*& buffers, uint32_t& image_count,
                   const VkImageMemoryBarrier*& images) {
  copies.keep(memory, memory_count);
  keep_two_arrays(copies, buffer_count, buffers, image_count, images);
}

void keep_dependencies(Copies& copies, const VkDependencyInfo*& given, uint32_t count) {
  for (VkDependencyInfo& info : std::span(copies.keep(given, count), count)) {
    copies.keep(info.pMemoryBarriers, info.memoryBarrierCount);
    copies.keep(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount);
    copies.keep(info.pImageMemoryBarriers, info.imageMemoryBarrierCount);
  }
}

void keep_barriers2(Copies& copies, const VkDependencyInfo*& given) {
  keep_dependencies(copies, given, 1);
}

void keep_events(Copies& copies, uint32_t& count, const VkEvent*& events, uint32_t&, uint32_t&,
                 uint32_t& memory_count, const VkMemoryBarrier*& memory, uint32_t& buffer_count,
                 const VkBufferMemoryBarrier*& buffers, uint32_t& image_count,
                 const VkImageMemoryBarrier*& images) {
  keep_two_arrays(copies, count, events, memory_count, memory);
  keep_two_arrays(copies, buffer_count, buffers, image_count, images);
}

void keep_events2(Copies& copies, uint32_t& count, const VkEvent*& events,
                  const VkDependencyInfo*& given) {
  copies.keep(events, count);
  keep_dependencies(copies, given, count);
}

void keep_locations(Copies& copies, const VkRenderingAttachmentLocationInfo*& given) {
  auto& info = *copies.keep(given);
  copies.keep(info.pColorAttachmentLocations, info.colorAttachmentCount);
}

void keep_input_indices(Copies& copies, const VkRenderingInputAttachmentIndexInfo*& given) {
  auto& info = *copies.keep(given);
  copies.keep(info.pColorAttachmentInputIndices, info.colorAttachmentCount);
  copies.keep(info.pDepthInputAttachmentIndex);
  copies.keep(info.pStencilInputAttachmentIndex);
}

void keep_label(Copies& copies, const VkDebugUtilsLabelEXT*& given) {
  auto& label = *copies.keep(given);
  copies.keep(label.pLabelName, std::strlen(label.pLabelName) + 1);
}

// Which of those a command needs. One that has only numbers and handles needs none.
template <auto command>
constexpr auto keeper = nullptr;

#define KEEPER(command, ...) \
  template <>                \
  constexpr auto keeper<&DeviceCommands::command> = __VA_ARGS__;
KEEPER(CmdSetViewport, keep_range<VkViewport>)
KEEPER(CmdSetViewportWithCount, keep_array<VkViewport>)
KEEPER(CmdSetScissor, keep_range<VkRect2D>)
KEEPER(CmdSetScissorWithCount, keep_array<VkRect2D>)
KEEPER(CmdSetBlendConstants, keep_blend_constants)
KEEPER(CmdSetSampleMaskEXT, keep_sample_mask)
KEEPER(CmdSetColorWriteMaskEXT, keep_range<VkColorComponentFlags>)
KEEPER(CmdSetColorWriteEnableEXT, keep_array<VkBool32>)
KEEPER(CmdSetColorBlendEnableEXT, keep_range<VkBool32>)
KEEPER(CmdSetColorBlendEquationEXT, keep_range<VkColorBlendEquationEXT>)
KEEPER(CmdSetVertexInputEXT,
       keep_two_arrays<VkVertexInputBindingDescription2EXT, VkVertexInputAttributeDescription2EXT>)
KEEPER(CmdBindVertexBuffers, keep_vertex_buffers<VkDeviceSize>)
KEEPER(CmdBindVertexBuffers2, keep_vertex_buffers<VkDeviceSize, VkDeviceSize, VkDeviceSize>)
KEEPER(CmdBindDescriptorSets, keep_sets)
KEEPER(CmdBindDescriptorSets2, keep_sets2)
KEEPER(CmdPushConstants, keep_constants)
KEEPER(CmdPushConstants2, keep_constants2)
KEEPER(CmdPushDescriptorSet, keep_writes)
KEEPER(CmdPushDescriptorSet2, keep_writes2)
KEEPER(CmdPushDescriptorSetWithTemplate, keep_templated)
KEEPER(CmdPushDescriptorSetWithTemplate2, keep_templated2)
KEEPER(CmdClearAttachments, keep_two_arrays<VkClearAttachment, VkClearRect>)
KEEPER(CmdPipelineBarrier, keep_barriers)
KEEPER(CmdPipelineBarrier2, keep_barriers2)
KEEPER(CmdWaitEvents, keep_events)
KEEPER(CmdWaitEvents2, keep_events2)
KEEPER(CmdExecuteCommands, keep_array<VkCommandBuffer>)
KEEPER(CmdSetRenderingAttachmentLocations, keep_locations)
KEEPER(CmdSetRenderingInputAttachmentIndices, keep_input_indices)
KEEPER(CmdBeginDebugUtilsLabelEXT, keep_label)
KEEPER(CmdInsertDebugUtilsLabelEXT, keep_label)
#undef KEEPER

// A handle is a pointer too, but never to const.
template <class T>
constexpr bool points_to_data = std::is_pointer_v<T> && std::is_const_v<std::remove_pointer_t<T>>;

template <auto command, class... Arguments>
void defer_or_follow(VkCommandBuffer commands, Arguments... arguments) {
  Recorder& recorder = recorder_of(commands);
  const auto follow = recorder.device.followed.*command;
  if (!recorder.defers) return follow(commands, arguments...);
  constexpr bool has_keeper = !std::is_null_pointer_v<decltype(keeper<command>)>;
  if constexpr (has_keeper || !(points_to_data<Arguments> || ...)) {
    if constexpr (has_keeper) keeper<command>(recorder.copies, arguments...);
    recorder.deferred.push_back(recorder.copies.call(follow, arguments...));
  } else {
    cannot_keep(__PRETTY_FUNCTION__);
  }
}

template <class Function>
struct Deferring {
  template <auto command>
  static constexpr Function function = nullptr;
};

template <class... Arguments>
struct Deferring<void (*)(VkCommandBuffer, Arguments...)> {
  template <auto command>
  static constexpr auto function = defer_or_follow<command, Arguments...>;
};

#define DEFERRING(name) {"vk" #name, Deferring<PFN_vk##name>::function<&DeviceCommands::name>},
const Intercept deferring_commands[] = {TILEPROOF_DEVICE_COMMANDS(DEFERRING)};
#undef DEFERRING

}  // namespace

PFN_vkVoidFunction deferring_command(const char* core_name) {
  for (const Intercept& command : deferring_commands) {
    if (std::strcmp(core_name, command.name) == 0) return command.function;
  }
  return nullptr;
}

}  // namespace tileproof::layer
