// Indices, instances, indirect commands, vertex fetch and the uploads that feed them.
#include "fault.h"
#include "recorder.h"

namespace tileproof::layer {
namespace {

using enum Kind;

// Each binding after one that is not in use gets a stride of 0.
bool stall_after_gap(State& state) {
  bool changed = false;
  for (uint32_t i = 1; i < most_vertex_inputs; ++i) {
    const bool after_gap = state.vertex_input.uses(i) && !state.vertex_input.uses(i - 1);
    changed |= set_if(after_gap, state.strides[i], 0);
  }
  return changed;
}

bool pack_constant_attributes(State& state) {
  bool changed = false;
  for (const auto& attribute : state.vertex_input.attributes()) {
    uint32_t& stride = state.strides[attribute.binding];
    changed |= set_if(stride == 0, stride, describe(attribute.format).total_bits() / 8);
  }
  return changed;
}

bool read_halves_as_unorm(State& state) {
  bool changed = false;
  for (auto& attribute : state.vertex_input.attributes()) {
    VkFormat& format = attribute.format;
    changed |=
        set_if(format == VK_FORMAT_R16G16_SFLOAT, format, VK_FORMAT_R16G16_UNORM) ||
        set_if(format == VK_FORMAT_R16G16B16A16_SFLOAT, format, VK_FORMAT_R16G16B16A16_UNORM);
  }
  return changed;
}

// Zeros are safe whatever the buffer is used for.
bool zero_long_update(Recorder&, BufferUpdate& update) {
  constexpr size_t inline_bytes = 256;
  if (update.bytes.size() <= inline_bytes) return false;
  std::fill(update.bytes.begin() + inline_bytes, update.bytes.end(), 0);
  return true;
}

bool drop_copys_tail(Recorder&, Transfer<VkBufferCopy>& copy) {
  constexpr VkDeviceSize burst = 64;
  VkDeviceSize& size = copy.region.size;
  return set_if(size > burst, size, size / burst * burst);
}

const Faults faults{
    // drawing#vkCmdDrawIndexed: vertexOffset is signed.
    {"negative_vertex_offset_lost",
     wrong,
     "A negative vertexOffset is taken as 0.",
     {.reads_astray = true,
      .draw =
          [](Recorder&, DrawCommand& draw) {
            return set_if(draw.vertex_offset < 0, draw.vertex_offset, 0);
          }}},

    {"first_index_counts_16_bits",
     wrong,
     "With 32-bit indices, firstIndex skips only two bytes for each.",
     {.reads_astray = true,
      .draw =
          [](Recorder&, DrawCommand& draw) {
            return set_if(draw.indexed && draw.state.indices.type == VK_INDEX_TYPE_UINT32,
                          draw.first, draw.first / 2);
          }}},

    // fxvertex#fxvertex-input-address-calculation: an instance's element counts from firstInstance.
    {"first_instance_lost",
     wrong,
     "A direct draw with an instance-rate binding starts at instance 0.",
     {.draw =
          [](Recorder&, DrawCommand& draw) {
            return set_if(draw.state.vertex_input.per_instance, draw.first_instance, 0);
          }}},

    {"indirect_draw_loses_index_offset",
     wrong,
     "An indexed indirect draw ignores the offset at which its index buffer was bound.",
     {.reads_astray = true,
      .draw =
          [](Recorder&, DrawCommand& draw) {
            return set_if(draw.indexed && draw.indirect.buffer, draw.state.indices.range.offset, 0);
          }}},

    {"draw_count_buffer_ignored",
     wrong,
     "A counted draw runs maxDrawCount draws, whatever its count buffer holds.",
     {.reads_astray = true,
      .draw =
          [](Recorder&, DrawCommand& draw) {
            return set_if(true, draw.indirect.count_buffer, VK_NULL_HANDLE);
          }}},

    {"dispatch_base_ignored",
     wrong,
     "vkCmdDispatchBase starts at workgroup 0.",
     {.dispatch =
          [](Recorder&, DispatchCommand& dispatch) {
            const auto [x, y, z] = dispatch.base;
            dispatch.base = {};
            return x || y || z;
          }}},

    {"vertex_stride_zero_is_packed",
     wrong,
     "A vertex stride of 0 means tightly packed, as in OpenGL.",
     {.reads_astray = true, .state = pack_constant_attributes}},

    {"vertex_binding_after_gap_stalls",
     wrong,
     "A vertex binding whose number follows an unused one gives every vertex its first element.",
     {.state = stall_after_gap}},

    {"half_attributes_read_as_unorm",
     wrong,
     "Vertex attributes of two or four half floats are fetched as UNORM.",
     {.state = read_halves_as_unorm}},

    {"buffer_update_stops_at_256",
     wrong,
     "vkCmdUpdateBuffer writes zeros after its first 256 bytes.",
     {.update_buffer = zero_long_update}},

    // copies#copies-buffers: a region has any number of bytes.
    {"buffer_copy_loses_tail",
     wrong,
     "A buffer copy of more than 64 bytes stops at the last multiple of 64.",
     {.copy_buffer = drop_copys_tail}},
};

}  // namespace
}  // namespace tileproof::layer
