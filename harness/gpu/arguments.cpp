#include "gpu/arguments.h"

#include <algorithm>

namespace tileproof::gpu {
namespace {

bool has_maintenance6(const Encoder& encoder) {
  return encoder.ways().commands == way::Commands::maintenance6;
}

Bound::Set wanted_in(const SetLayout& layout, const Arguments& arguments,
                     FrameResources& resources) {
  Bound::Set set{&layout};
  for (const auto& [binding, type, stages] : layout.shape.entries) {
    Descriptor& descriptor = set.descriptors.emplace_back();
    if (Descriptor::takes_image(type)) {
      descriptor.image = arguments.images.at(
          binding - (type == VK_DESCRIPTOR_TYPE_SAMPLER ? kFirstSamplerBinding : 1));
      continue;
    }
    HostSpan span = arguments.buffer.size > 0 ? arguments.buffer : resources.spare_buffer();
    if (binding == kUniformBinding) span.size = std::min<VkDeviceSize>(span.size, kUniformBytes);
    if (binding == kConstantsBinding) {
      span = {arguments.all_constants.buffer,
              arguments.all_constants.offset + arguments.constants_offset, kPushBytes};
    }
    if (type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
        type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC) {
      // Constants keep a part of their offset in the descriptor, so that both parts count.
      const VkDeviceSize fixed = binding == kConstantsBinding ? arguments.all_constants.offset : 0;
      set.dynamic_offsets.push_back(std::exchange(span.offset, fixed) - fixed);
    }
    descriptor.buffer = {span.buffer, span.offset, span.size};
  }
  return set;
}

std::vector<VkWriteDescriptorSet> writes_of(const Bound::Set& set) {
  std::vector<VkWriteDescriptorSet> writes;
  for (const auto& [binding, type, stages] : set.layout->shape.entries) {
    const Descriptor& own = set.descriptors[writes.size()];
    const bool is_image = Descriptor::takes_image(type);
    writes.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set.handle, binding, 0, 1,
                      type, is_image ? &own.image : nullptr, is_image ? nullptr : &own.buffer});
  }
  return writes;
}

void push_set(const Encoder& encoder, const PipelineLayout& layout, const Bound::Set& set,
              const Bound::Set& last) {
  VkPipelineLayout handle = layout.handle;
  if (VkDescriptorUpdateTemplate pattern = layout.push_template) {
    const VkPushDescriptorSetWithTemplateInfo info{
        VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_WITH_TEMPLATE_INFO,
        nullptr,
        pattern,
        handle,
        0,
        set.descriptors.data()};
    if (has_maintenance6(encoder))
      return encoder.record(&DeviceTable::CmdPushDescriptorSetWithTemplate2, &info);
    return encoder.record(&DeviceTable::CmdPushDescriptorSetWithTemplate, pattern, handle, 0,
                          info.pData);
  }
  std::vector<VkWriteDescriptorSet> writes = writes_of(set);
  const bool pushes_only_changes =
      last.layout == set.layout && encoder.ways().binds == way::Binds::bound_once;
  for (size_t i = writes.size(); pushes_only_changes && i-- > 0;) {
    if (set.descriptors[i] == last.descriptors[i]) writes.erase(writes.begin() + i);
  }
  const VkPushDescriptorSetInfo info{VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_INFO,
                                     nullptr,
                                     layout.bindings.constant_stages(),
                                     handle,
                                     0,
                                     count_of(writes),
                                     writes.data()};
  if (has_maintenance6(encoder)) return encoder.record(&DeviceTable::CmdPushDescriptorSet2, &info);
  encoder.record(&DeviceTable::CmdPushDescriptorSet, layout.bindings.bind_point(), handle, 0,
                 count_of(writes), writes.data());
}

void bind_sets(const Encoder& encoder, const PipelineLayout& layout, uint32_t first,
               std::span<Bound::Set> sets) {
  if (sets.empty()) return;
  std::vector<VkDescriptorSet> handles;
  std::vector<uint32_t> offsets;
  for (Bound::Set& set : sets) {
    if (set.handle == VK_NULL_HANDLE) {
      const Device& device = encoder.device();
      set.handle = encoder.resources().allocate_set(set.layout->handle);
      const std::vector<VkWriteDescriptorSet> writes = writes_of(set);
      device.vk.UpdateDescriptorSets(device, count_of(writes), writes.data(), 0, nullptr);
    }
    handles.push_back(set.handle);
    std::ranges::copy(set.dynamic_offsets, std::back_inserter(offsets));
  }
  const VkBindDescriptorSetsInfo info{VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO,
                                      nullptr,
                                      layout.bindings.constant_stages(),
                                      layout.handle,
                                      first,
                                      count_of(handles),
                                      handles.data(),
                                      count_of(offsets),
                                      offsets.data()};
  if (has_maintenance6(encoder)) return encoder.record(&DeviceTable::CmdBindDescriptorSets2, &info);
  encoder.record(&DeviceTable::CmdBindDescriptorSets, layout.bindings.bind_point(), info.layout,
                 first, count_of(handles), handles.data(), count_of(offsets), offsets.data());
}

// Says whether that changes what has to be bound.
bool replace(Bound::Set& last, Bound::Set wanted) {
  if (wanted.layout == last.layout && wanted.descriptors == last.descriptors) {
    if (wanted.dynamic_offsets == last.dynamic_offsets) return false;
    wanted.handle = last.handle;
  }
  last = std::move(wanted);
  return true;
}

bool is_for_draws(const PipelineLayout& layout) {
  return layout.bindings.bind_point() == VK_PIPELINE_BIND_POINT_GRAPHICS;
}

}  // namespace

// Only the last set's layout differs between programs, so no set disturbs another.
void bind_descriptors(Encoder& encoder, const PipelineLayout& layout, const Arguments& arguments) {
  Bound::Sets of_dispatch;
  Bound::Sets& known = is_for_draws(layout) ? encoder.bound.sets : of_dispatch;
  // Neighbours that change are bound by one command.
  uint32_t first = 0;
  const auto bind_up_to = [&](uint32_t end) {
    bind_sets(encoder, layout, first, std::span(known).subspan(first, end - first));
    first = end + 1;
  };
  for (uint32_t number = 0; number < layout.sets.size(); ++number) {
    const SetLayout& own = *layout.sets[number];
    const Bound::Set last = own.shape.is_pushed ? known[number] : Bound::Set{};
    const bool changes = !own.shape.entries.empty() &&
                         replace(known[number], wanted_in(own, arguments, encoder.resources()));
    if (changes && own.shape.is_pushed) push_set(encoder, layout, known[number], last);
    if (!changes || own.shape.is_pushed) bind_up_to(number);
  }
  bind_up_to(count_of(layout.sets));
}

// Draws and dispatches share these, under layouts that are not compatible.
void push_constants(Encoder& encoder, const PipelineLayout& layout, const ConstantWords& words) {
  if (layout.bindings.constants != way::Constants::pushed) return;
  const std::optional<ConstantWords> known = std::exchange(encoder.bound.constants, std::nullopt);
  uint32_t first = 0;
  uint32_t end = count_of(words);
  if (is_for_draws(layout)) {
    encoder.bound.constants = words;
    while (known && first < end && words[first] == (*known)[first]) ++first;
    while (known && first < end && words[end - 1] == (*known)[end - 1]) --end;
  }
  if (first == end) return;
  const VkPushConstantsInfo info{VK_STRUCTURE_TYPE_PUSH_CONSTANTS_INFO,
                                 nullptr,
                                 layout.handle,
                                 layout.bindings.constant_stages(),
                                 4 * first,
                                 4 * (end - first),
                                 &words[first]};
  if (has_maintenance6(encoder)) return encoder.record(&DeviceTable::CmdPushConstants2, &info);
  encoder.record(&DeviceTable::CmdPushConstants, info.layout, info.stageFlags, info.offset,
                 info.size, info.pValues);
}

}  // namespace tileproof::gpu
