// Writing and binding descriptor sets, and pushing descriptors and constants.
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

constexpr auto graphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
constexpr auto compute = VK_PIPELINE_BIND_POINT_COMPUTE;

struct UpdateTemplate {
  VkPipelineBindPoint point = graphics;
  size_t bytes_read = 0;
};

Registry<UpdateTemplate> templates;
Registry<uint32_t> dynamic_descriptors;  // How many a set layout or a set has.

size_t bytes_of_descriptor(VkDescriptorType type) {
  if (describes_texels(type)) return sizeof(VkBufferView);
  return describes_buffer(type) ? sizeof(VkDescriptorBufferInfo) : sizeof(VkDescriptorImageInfo);
}

VkResult create_template(VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* out) {
  const VkResult result =
      device_of(handle).CreateDescriptorUpdateTemplate(handle, info, allocator, out);
  if (result != VK_SUCCESS) return result;
  UpdateTemplate& made = templates[*out] = {info->pipelineBindPoint};
  for (const auto& entry :
       std::span(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount)) {
    if (entry.descriptorCount == 0) continue;
    made.bytes_read =
        std::max(made.bytes_read, entry.offset + (entry.descriptorCount - 1) * entry.stride +
                                      bytes_of_descriptor(entry.descriptorType));
  }
  return VK_SUCCESS;
}

VkResult create_set_layout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* out) {
  const VkResult result = device_of(handle).CreateDescriptorSetLayout(handle, info, allocator, out);
  if (result != VK_SUCCESS) return result;
  uint32_t& count = dynamic_descriptors[*out] = 0;
  for (const auto& binding : std::span(info->pBindings, info->bindingCount)) {
    if (binding.descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
        binding.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
      count += binding.descriptorCount;
    }
  }
  return VK_SUCCESS;
}

VkResult allocate_sets(VkDevice handle, const VkDescriptorSetAllocateInfo* info,
                       VkDescriptorSet* out) {
  const VkResult result = device_of(handle).AllocateDescriptorSets(handle, info, out);
  for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; ++i) {
    dynamic_descriptors[out[i]] = dynamic_descriptors[info->pSetLayouts[i]];
  }
  return result;
}

void update_sets(VkDevice handle, uint32_t count, const VkWriteDescriptorSet* writes,
                 uint32_t copy_count, const VkCopyDescriptorSet* copies) {
  std::vector edited(writes, writes + count);
  Copies kept;
  for (VkWriteDescriptorSet& write : edited) {
    if (!describes_buffer(write.descriptorType)) continue;
    VkDescriptorBufferInfo* buffers = kept.keep(write.pBufferInfo, write.descriptorCount);
    for (VkDescriptorBufferInfo& buffer : std::span(buffers, write.descriptorCount)) {
      fire(&Hooks::buffer_descriptor, write.descriptorType, buffer);
    }
  }
  device_of(handle).UpdateDescriptorSets(handle, count, edited.data(), copy_count, copies);
}

std::vector<VkPipelineBindPoint> points_of(VkShaderStageFlags stages) {
  std::vector<VkPipelineBindPoint> points;
  if (stages & VK_SHADER_STAGE_ALL_GRAPHICS) points.push_back(graphics);
  if (stages & VK_SHADER_STAGE_COMPUTE_BIT) points.push_back(compute);
  return points;
}

bool may_be_displaced(const Recorder& recorder, VkPipelineBindPoint point) {
  return recorder.device.own_set_layout && (point == graphics || point == compute);
}

void note_each_set(Recorder& recorder, const SetBinding& binding) {
  uint32_t number = binding.first;
  auto offsets = binding.dynamic_offsets.begin();
  for (VkDescriptorSet set : binding.sets) {
    const auto end = offsets + dynamic_descriptors[set];
    recorder.bound_sets[number] = {binding.layout, number, {set}, {offsets, end}};
    offsets = end;
    ++number;
  }
}

// Returns whether any set is left to bind.
bool follow_sets(Recorder& recorder, const std::vector<VkPipelineBindPoint>& points,
                 SetBinding& binding) {
  if (!points.empty() && points[0] == graphics) {
    const SetBinding asked = binding;
    fire(&Hooks::bind_sets, recorder, binding);
    recorder.last_set_binding[asked.first] = asked;
    note_each_set(recorder, asked);
    recorder.last.note(recorder.last.sets);
  }
  if (binding.sets.empty()) return false;
  for (const VkPipelineBindPoint point : points) {
    if (!may_be_displaced(recorder, point)) continue;
    const uint32_t count = binding.sets.size();
    const uint32_t offset_count = binding.dynamic_offsets.size();
    const VkDescriptorSet* sets = binding.sets.data();
    const uint32_t* offsets = binding.dynamic_offsets.data();
    recorder.copies.keep(sets, count);
    recorder.copies.keep(offsets, offset_count);
    recorder.keep_binding(
        point, {binding.first, binding.first + count, 0,
                recorder.copies.call(recorder.device.CmdBindDescriptorSets, point, binding.layout,
                                     binding.first, count, sets, offset_count, offsets)});
  }
  return true;
}

void bind_sets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
               uint32_t first, uint32_t count, const VkDescriptorSet* sets, uint32_t offset_count,
               const uint32_t* offsets) {
  Recorder& recorder = recorder_of(commands);
  SetBinding binding{layout, first, {sets, sets + count}, {offsets, offsets + offset_count}};
  if (!follow_sets(recorder, {point}, binding)) return;
  recorder.device.CmdBindDescriptorSets(commands, point, layout, binding.first, binding.sets.size(),
                                        binding.sets.data(), binding.dynamic_offsets.size(),
                                        binding.dynamic_offsets.data());
}

void bind_sets2(VkCommandBuffer commands, const VkBindDescriptorSetsInfo* info) {
  Recorder& recorder = recorder_of(commands);
  SetBinding binding{info->layout,
                     info->firstSet,
                     {info->pDescriptorSets, info->pDescriptorSets + info->descriptorSetCount},
                     {info->pDynamicOffsets, info->pDynamicOffsets + info->dynamicOffsetCount}};
  if (!follow_sets(recorder, points_of(info->stageFlags), binding)) return;
  VkBindDescriptorSetsInfo edited = *info;
  edited.firstSet = binding.first;
  edited.descriptorSetCount = binding.sets.size();
  edited.pDescriptorSets = binding.sets.data();
  edited.dynamicOffsetCount = binding.dynamic_offsets.size();
  edited.pDynamicOffsets = binding.dynamic_offsets.data();
  recorder.device.CmdBindDescriptorSets2(commands, &edited);
}

// This and the next two return whether the push happens.
bool follow_push(Recorder& recorder, VkPipelineBindPoint point, DescriptorPush push) {
  if (point != graphics) return true;
  fire(&Hooks::push_descriptors, recorder, push);
  recorder.last_descriptor_push = push;
  recorder.last.note(recorder.last.sets);
  return push.happens;
}

bool follow_writes(Recorder& recorder, VkPipelineBindPoint point, VkPipelineLayout layout,
                   uint32_t set, uint32_t count, const VkWriteDescriptorSet* writes) {
  uint64_t bindings = 0;
  for (uint32_t i = 0; i < count; ++i) bindings |= uint64_t{1} << writes[i].dstBinding % 64;
  if (!follow_push(recorder, point, {layout, set, VK_NULL_HANDLE, bindings})) return false;
  if (!may_be_displaced(recorder, point)) return true;
  recorder.copies.keep_writes(writes, count);
  recorder.keep_binding(point, {set, set + 1, bindings,
                                recorder.copies.call(recorder.device.CmdPushDescriptorSet, point,
                                                     layout, set, count, writes)});
  return true;
}

bool follow_templated(Recorder& recorder, VkDescriptorUpdateTemplate with, VkPipelineLayout layout,
                      uint32_t set, const void* data) {
  const auto [point, bytes_read] = templates[with];
  if (!follow_push(recorder, point, {layout, set, with})) return false;
  if (!may_be_displaced(recorder, point)) return true;
  recorder.keep_binding(
      point, {set, set + 1, reinterpret_cast<uint64_t>(with),
              recorder.copies.call(recorder.device.CmdPushDescriptorSetWithTemplate, with, layout,
                                   set, recorder.copies.of_bytes(data, bytes_read))});
  return true;
}

void push_set(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
              uint32_t set, uint32_t count, const VkWriteDescriptorSet* writes) {
  if (!follow_writes(recorder_of(commands), point, layout, set, count, writes)) return;
  device_of(commands).CmdPushDescriptorSet(commands, point, layout, set, count, writes);
}

void push_set2(VkCommandBuffer commands, const VkPushDescriptorSetInfo* info) {
  for (const VkPipelineBindPoint point : points_of(info->stageFlags)) {
    if (!follow_writes(recorder_of(commands), point, info->layout, info->set,
                       info->descriptorWriteCount, info->pDescriptorWrites)) {
      return;
    }
  }
  device_of(commands).CmdPushDescriptorSet2(commands, info);
}

void push_templated(VkCommandBuffer commands, VkDescriptorUpdateTemplate with,
                    VkPipelineLayout layout, uint32_t set, const void* data) {
  if (!follow_templated(recorder_of(commands), with, layout, set, data)) return;
  device_of(commands).CmdPushDescriptorSetWithTemplate(commands, with, layout, set, data);
}

void push_templated2(VkCommandBuffer commands, const VkPushDescriptorSetWithTemplateInfo* info) {
  if (follow_templated(recorder_of(commands), info->descriptorUpdateTemplate, info->layout,
                       info->set, info->pData)) {
    device_of(commands).CmdPushDescriptorSetWithTemplate2(commands, info);
  }
}

const ConstantPush& follow_constants(Recorder& recorder, const VkPushConstantsInfo& info) {
  const auto* bytes = static_cast<const char*>(info.pValues);
  ConstantPush push{info.layout, info.stageFlags, info.offset, {bytes, bytes + info.size}};
  ++recorder.of_pass.pushes;
  const ConstantPush& last = recorder.last_constant_push;
  const bool adds = last.layout == push.layout && last.stages == push.stages;
  auto& [begin, end] = recorder.pushed_bytes;
  begin = adds ? std::min(begin, info.offset) : info.offset;
  end = std::max(adds ? end : 0, info.offset + info.size);
  fire(&Hooks::push_constants, recorder, push);
  return recorder.last_constant_push = push;
}

void push_constants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                    uint32_t offset, uint32_t size, const void* values) {
  const ConstantPush& push = follow_constants(
      recorder_of(commands),
      {VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO, nullptr, layout, stages, offset, size, values});
  if (!push.happens) return;
  device_of(commands).CmdPushConstants(commands, layout, stages, push.offset, push.bytes.size(),
                                       push.bytes.data());
}

void push_constants2(VkCommandBuffer commands, const VkPushConstantsInfo* info) {
  const ConstantPush& push = follow_constants(recorder_of(commands), *info);
  VkPushConstantsInfo edited = *info;
  edited.offset = push.offset;
  edited.size = push.bytes.size();
  edited.pValues = push.bytes.data();
  if (push.happens) device_of(commands).CmdPushConstants2(commands, &edited);
}

const Intercepts intercepts{
    {"vkCreateDescriptorUpdateTemplate", create_template},
    {"vkCreateDescriptorSetLayout", create_set_layout},
    {"vkAllocateDescriptorSets", allocate_sets},
    {"vkUpdateDescriptorSets", update_sets},
    {"vkCmdBindDescriptorSets", bind_sets},
    {"vkCmdBindDescriptorSets2", bind_sets2},
    {"vkCmdPushDescriptorSet", push_set},
    {"vkCmdPushDescriptorSet2", push_set2},
    {"vkCmdPushDescriptorSetWithTemplate", push_templated},
    {"vkCmdPushDescriptorSetWithTemplate2", push_templated2},
    {"vkCmdPushConstants", push_constants},
    {"vkCmdPushConstants2", push_constants2},
};

}  // namespace

size_t bytes_read_by(VkDescriptorUpdateTemplate with) { return templates[with].bytes_read; }

}  // namespace tileproof::layer
