#include "gpu/arguments.h"

#include <bit>
#include <cstring>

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
      descriptor.image = arguments.images.at(binding - 1);
    } else if (binding == kConstantsBinding) {
      const bool is_dynamic = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
      set.dynamic_offset = is_dynamic ? arguments.constants_offset : 0;
      descriptor.buffer = {
          arguments.all_constants.buffer,
          arguments.all_constants.offset + arguments.constants_offset - set.dynamic_offset,
          kPushBytes};
    } else {
      const HostSpan span = arguments.buffer.size > 0 ? arguments.buffer : resources.spare_buffer();
      descriptor.buffer = {span.buffer, span.offset, span.size};
    }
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

void push_set(const Encoder& encoder, const PipelineLayout& layout, const Bound::Set& set) {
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
  const std::vector<VkWriteDescriptorSet> writes = writes_of(set);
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

void bind_set(const Encoder& encoder, const PipelineLayout& layout, uint32_t number,
              Bound::Set& set) {
  if (set.handle == VK_NULL_HANDLE) {
    const Device& device = encoder.device();
    set.handle = encoder.resources().allocate_set(set.layout->handle);
    const std::vector<VkWriteDescriptorSet> writes = writes_of(set);
    device.vk.UpdateDescriptorSets(device, count_of(writes), writes.data(), 0, nullptr);
  }
  const uint32_t offsets =
      set.layout->shape.entries.back().type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
  const VkBindDescriptorSetsInfo info{VK_STRUCTURE_TYPE_BIND_DESCRIPTOR_SETS_INFO,
                                      nullptr,
                                      layout.bindings.constant_stages(),
                                      layout.handle,
                                      number,
                                      1,
                                      &set.handle,
                                      offsets,
                                      &set.dynamic_offset};
  if (has_maintenance6(encoder)) return encoder.record(&DeviceTable::CmdBindDescriptorSets2, &info);
  encoder.record(&DeviceTable::CmdBindDescriptorSets, layout.bindings.bind_point(), info.layout,
                 number, 1, &set.handle, offsets, &set.dynamic_offset);
}

bool is_for_draws(const PipelineLayout& layout) {
  return layout.bindings.bind_point() == VK_PIPELINE_BIND_POINT_GRAPHICS;
}

}  // namespace

ConstantWords constants_of(const Invocation& invocation, const Matrix& transform) {
  ConstantWords words{};
  static_assert(sizeof transform == kFirstConstantOffset);
  std::memcpy(words.data(), transform.data(), sizeof transform);
  for (const Constant& constant : invocation.program.interface().constants) {
    size_t at = constant.offset / 4;
    for (const double value : invocation.constants.at(constant.name)) {
      words[at++] = constant.type == Scalar::integer
                        ? static_cast<uint32_t>(value)
                        : std::bit_cast<uint32_t>(static_cast<float>(value));
    }
  }
  return words;
}

// Only the last set's layout differs between programs, so no set disturbs another.
void bind_descriptors(Encoder& encoder, const PipelineLayout& layout, const Arguments& arguments) {
  Bound::Sets of_dispatch;
  Bound::Sets& known = is_for_draws(layout) ? encoder.bound.sets : of_dispatch;
  for (uint32_t number = 0; number < layout.sets.size(); ++number) {
    if (layout.sets[number]->shape.entries.empty()) continue;
    Bound::Set wanted = wanted_in(*layout.sets[number], arguments, encoder.resources());
    Bound::Set& last = known[number];
    if (wanted.layout == last.layout && wanted.descriptors == last.descriptors) {
      if (wanted.dynamic_offset == last.dynamic_offset) continue;
      wanted.handle = last.handle;
    }
    last = std::move(wanted);
    last.layout->shape.is_pushed ? push_set(encoder, layout, last)
                                 : bind_set(encoder, layout, number, last);
  }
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
