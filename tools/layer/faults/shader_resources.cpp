// Descriptors and push constants, on their way to a shader.
#include "fault.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

bool overwrite_constants(Recorder& recorder, ClearCommand&) {
  constexpr uint32_t colour_bytes = sizeof(VkClearColorValue);
  const ConstantPush& last = recorder.last_constant_push;
  const auto [begin, end] = recorder.pushed_bytes;
  if (!(last.stages & VK_SHADER_STAGE_FRAGMENT_BIT) || begin >= colour_bytes) return false;
  constexpr char zeros[colour_bytes] = {};
  recorder.device.CmdPushConstants(recorder.commands, last.layout, last.stages, begin,
                                   std::min(end, colour_bytes) - begin, zeros);
  return true;
}

bool zero_higher_offsets(Recorder& recorder, SetBinding& binding) {
  bool changed = false;
  for (const auto& [number, bound] : recorder.bound_sets) {
    const bool higher = number >= binding.first + binding.sets.size();
    const std::vector<uint32_t> zeros(bound.dynamic_offsets.size());
    if (!higher || bound.layout != binding.layout || bound.dynamic_offsets == zeros) continue;
    recorder.device.CmdBindDescriptorSets(recorder.commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                                          bound.layout, number, 1, bound.sets.data(), zeros.size(),
                                          zeros.data());
    changed = true;
  }
  return changed;
}

bool lose_incremental_push(Recorder& recorder, DescriptorPush& push) {
  const DescriptorPush& last = recorder.last_descriptor_push;
  const bool fewer =
      push.bindings && push.bindings != last.bindings && !(push.bindings & ~last.bindings);
  return set_if(fewer && last.layout == push.layout && recorder.last.pipeline < recorder.last.draw,
                push.happens, false);
}

const Faults faults{
    // clears#clears-inside: a driver that clears by drawing must put back what it borrowed.
    {"clear_overwrites_constants",
     wrong,
     "vkCmdClearAttachments zeroes the first 16 bytes of a fragment shader's push constants.",
     {.clear = overwrite_constants}},

    // descriptorsets#descriptors-compatibility: with the same layout, higher sets are undisturbed.
    {"lower_set_zeroes_dynamic_offsets",
     wrong,
     "Binding a lower descriptor set zeroes the dynamic offsets of higher sets that stay bound.",
     {.bind_sets = zero_higher_offsets}},

    // descriptorsets#descriptors-binding-dynamicoffsets: the two offsets are added.
    {"dynamic_descriptor_loses_base",
     wrong,
     "A dynamic uniform buffer's dynamic offset replaces the offset in its descriptor.",
     {.buffer_descriptor =
          [](VkDescriptorType type, VkDescriptorBufferInfo& buffer) {
            return set_if(type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, buffer.offset, 0);
          }}},

    // descriptorsets#descriptors-push-descriptors: they can be updated incrementally.
    {"incremental_descriptor_push_lost",
     wrong,
     "Between draws with one pipeline, a push of only some of the last push's bindings is lost.",
     {.push_descriptors = lose_incremental_push}},

    // descriptors#descriptors-storagebuffer: a driver may preload a small one, as it does
    // constants.
    {"small_storage_buffer_loses_offset",
     wrong,
     "A storage buffer descriptor of at most 256 bytes starts at its buffer's first byte.",
     {.buffer_descriptor =
          [](VkDescriptorType type, VkDescriptorBufferInfo& buffer) {
            return set_if(type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER && buffer.range <= 256,
                          buffer.offset, 0);
          }}},
};

}  // namespace
}  // namespace tileproof::layer
