#include "gpu/drawing.h"

#include "gpu/state_commands.h"

namespace tileproof::gpu {
namespace {

void set_vertex_input(const Encoder& encoder, const VertexLayout& layout) {
  std::vector<VkVertexInputBindingDescription2EXT> bindings;
  bindings.reserve(layout.bindings.size());
  for (const auto& [number, stride, is_per_instance] : layout.bindings) {
    bindings.push_back(
        {VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, nullptr, number, stride,
         is_per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX, 1});
  }
  std::vector<VkVertexInputAttributeDescription2EXT> attributes;
  attributes.reserve(layout.attributes.size());
  for (const VertexLayout::Attribute& each : layout.attributes) {
    attributes.push_back({VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, nullptr,
                          count_of(attributes), bindings[each.binding].binding,
                          vulkan_format(each.format), each.offset});
  }
  encoder.record(&DeviceTable::CmdSetVertexInputEXT, count_of(bindings), bindings.data(),
                 count_of(attributes), attributes.data());
}

// A command for each run of neighbouring numbers.
void bind_vertex_buffers(const Encoder& encoder, const VertexLayout& layout, const DeviceMesh& mesh,
                         bool with_strides) {
  std::vector<VkBuffer> buffers;
  std::vector<VkDeviceSize> offsets;
  std::vector<VkDeviceSize> sizes;
  std::vector<VkDeviceSize> strides;
  for (size_t i = 0; i < layout.bindings.size(); ++i) {
    buffers.push_back(mesh.bindings[i].buffer);
    offsets.push_back(mesh.bindings[i].offset);
    sizes.push_back(mesh.bindings[i].size);
    strides.push_back(layout.bindings[i].stride);
  }
  for (uint32_t first = 0, end = 1; first < buffers.size(); ++end) {
    const uint32_t number = layout.bindings[first].number;
    if (end < buffers.size() && layout.bindings[end].number == number + end - first) continue;
    if (with_strides) {
      encoder.record(&DeviceTable::CmdBindVertexBuffers2, number, end - first, &buffers[first],
                     &offsets[first], &sizes[first], &strides[first]);
    } else {
      encoder.record(&DeviceTable::CmdBindVertexBuffers, number, end - first, &buffers[first],
                     &offsets[first]);
    }
    first = end;
  }
}

void bind_mesh(Encoder& encoder, const VertexLayout& layout, const DeviceMesh& mesh,
               way::State level) {
  if (std::exchange(encoder.bound.vertex_buffers, mesh.bindings) != mesh.bindings) {
    if (level == way::State::extended_state3) set_vertex_input(encoder, layout);
    bind_vertex_buffers(encoder, layout, mesh, level == way::State::extended_state);
  }
  const HostSpan& indices = mesh.indices;
  if (indices.size == 0 || std::exchange(encoder.bound.indices, indices) == indices) return;
  if (encoder.ways().commands == way::Commands::maintenance6) {
    encoder.record(&DeviceTable::CmdBindIndexBuffer2, indices.buffer, indices.offset, indices.size,
                   mesh.index_type);
  } else {
    encoder.record(&DeviceTable::CmdBindIndexBuffer, indices.buffer, indices.offset,
                   mesh.index_type);
  }
}

void draw_indirectly(const Encoder& encoder, const DeviceMesh& mesh) {
  constexpr uint32_t kStride = DeviceMesh::kCommandStride;
  const bool is_indexed = mesh.indices.size > 0;
  VkBuffer buffer = mesh.commands.buffer;
  const VkDeviceSize first = mesh.commands.offset + kStride;
  if (encoder.ways().is_counted()) {
    return encoder.record(
        is_indexed ? &DeviceTable::CmdDrawIndexedIndirectCount : &DeviceTable::CmdDrawIndirectCount,
        buffer, first, buffer, mesh.commands.offset, mesh.most_commands, kStride);
  }
  const uint32_t count = count_of(mesh.ranges);
  const uint32_t at_once =
      encoder.device().capabilities.features.features.multiDrawIndirect ? count : 1;
  for (VkDeviceSize i = 0; i < count; i += at_once) {
    encoder.record(
        is_indexed ? &DeviceTable::CmdDrawIndexedIndirect : &DeviceTable::CmdDrawIndirect, buffer,
        first + i * kStride, at_once, kStride);
  }
}

void draw_directly(const Encoder& encoder, const DeviceMesh& mesh) {
  for (const auto& [count, instances, first, vertex_offset, first_instance] : mesh.ranges) {
    if (mesh.indices.size > 0) {
      encoder.record(&DeviceTable::CmdDrawIndexed, count, instances, first, vertex_offset,
                     first_instance);
    } else {
      encoder.record(&DeviceTable::CmdDraw, count, instances, first, first_instance);
    }
  }
}

// Descriptor sets last for a subpass, and so does a viewport that is all there is to set.
void forget_last_draw(Bound& bound, way::State level) {
  bound = {.sets = std::move(bound.sets),
           .state = level == way::State::dynamic_viewport ? std::move(bound.state) : std::nullopt};
}

}  // namespace

KnownFalseAlarm minding_lost_descriptors(const Ways& ways) {
  return {ways.constants == way::Constants::push_template &&
              ways.commands == way::Commands::maintenance6,
          {"-None-08600"}};
}

void record_draw(Encoder& encoder, const Draw& draw, const FrameJob::Prepared& prepared,
                 const DeviceMesh& mesh, const Arguments& arguments) {
  const auto& [pipeline, state, level, vertices, samples] = prepared;
  if (encoder.ways().binds == way::Binds::each_draw) forget_last_draw(encoder.bound, level);
  encoder.keep(pipeline);
  bind_descriptors(encoder, *pipeline->layout, arguments);
  if (VkPipeline handle = pipeline->handle; std::exchange(encoder.bound.pipeline, handle) != handle)
    encoder.record(&DeviceTable::CmdBindPipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, handle);
  set_state(encoder, state, level, samples);
  bind_mesh(encoder, vertices, mesh, level);
  push_constants(encoder, *pipeline->layout, constants_of(draw, draw.mesh->transform));
  // Layer 1.4.341 forgets the formats, samples and views of a pipeline that makes no fragments.
  const KnownFalseAlarm formats(
      state.discards && !sets_extended_state(level),
      {"-06178", "-06179", "-08914", "-08917", "-07285", "-07286", "-07287"});
  const KnownFalseAlarm descriptors = minding_lost_descriptors(encoder.ways());
  encoder.ways().is_indirect() ? draw_indirectly(encoder, mesh) : draw_directly(encoder, mesh);
}

void bind_for_dispatch(Encoder& encoder, const Pipeline& pipeline, const Invocation& invocation,
                       const Arguments& arguments) {
  encoder.keep(pipeline);
  bind_descriptors(encoder, *pipeline->layout, arguments);
  encoder.record(&DeviceTable::CmdBindPipeline, VK_PIPELINE_BIND_POINT_COMPUTE,
                 pipeline->handle.get());
  if (!invocation.constants.empty())
    push_constants(encoder, *pipeline->layout, constants_of(invocation, kIdentity));
}

}  // namespace tileproof::gpu
