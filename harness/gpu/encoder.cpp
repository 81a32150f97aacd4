#include "gpu/encoder.h"

#include <bit>
#include <cmath>

#include "gpu/translate.h"

namespace tileproof::gpu {
namespace {

struct LayoutUse {
  VkPipelineStageFlags stages;
  VkAccessFlags reads;
  VkAccessFlags writes;
};

LayoutUse use_in(VkImageLayout layout) {
  switch (layout) {
    case VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL:
      return {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, 0};
    case VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL:
      return {VK_PIPELINE_STAGE_TRANSFER_BIT, 0, VK_ACCESS_TRANSFER_WRITE_BIT};
    // An input attachment in a read-only layout is still loaded and stored by its render pass.
    default:
      return {kFragmentStages | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
              kAttachmentAccesses | VK_ACCESS_SHADER_READ_BIT, kAttachmentWrites};
  }
}

HostSpan upload_positions(HostArena& uploads, const Mesh& mesh) {
  const size_t stride = mesh.unorm16_positions ? 8 : 12;
  const HostSpan span = uploads.take(mesh.vertices.size() * stride);
  uint8_t* to = span.data;
  for (const Vertex& vertex : mesh.vertices) {
    if (mesh.unorm16_positions) {
      std::array<uint16_t, 4> codes{};
      for (int c = 0; c < 3; ++c) codes[c] = std::lround(vertex.position[c] * 65535.0);
      std::memcpy(to, codes.data(), sizeof codes);
    } else {
      std::memcpy(to, vertex.position.data(), sizeof vertex.position);
    }
    to += stride;
  }
  return span;
}

}  // namespace

void Encoder::transition(Surface surface, VkImageLayout layout) const {
  const LayoutUse next = use_in(layout);
  DeviceImage::Access& last = surface.last_access();
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = last.writes,
                                     .dstAccessMask = next.reads | next.writes,
                                     .oldLayout = last.layout,
                                     .newLayout = layout,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = surface.image->handle(),
                                     .subresourceRange = surface.range()};
  record(&DeviceTable::CmdPipelineBarrier, last.stages, next.stages, 0, 0, nullptr, 0, nullptr, 1,
         &barrier);
  last = {layout, next.stages, next.writes};
}

void Encoder::memory_barrier(VkPipelineStageFlags from_stages, VkAccessFlags writes,
                             VkPipelineStageFlags to_stages, VkAccessFlags accesses,
                             VkDependencyFlags flags) const {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, accesses};
  record(&DeviceTable::CmdPipelineBarrier, from_stages, to_stages, flags, 1, &barrier, 0, nullptr,
         0, nullptr);
}

void Encoder::by_region_barrier() const {
  memory_barrier(kFragmentStages, kAttachmentWrites, kFragmentStages, kAttachmentAccesses,
                 VK_DEPENDENCY_BY_REGION_BIT);
}

void Encoder::begin_render_pass(const PassShape& shape, const std::vector<Surface>& surfaces,
                                const std::vector<VkClearValue>& clears, Rect area) {
  std::vector<VkImageView> views;
  for (size_t i = 0; i < surfaces.size(); ++i) {
    transition(surfaces[i], shape.attachments[i].first_layout);
    surfaces[i].last_access().layout = shape.attachments[i].last_layout;
    views.push_back(surfaces[i].view());
  }
  const VkExtent3D extent = extent_of(surfaces[0].size());
  const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                            .renderPass = passes_.get(shape.compatible()),
                                            .attachmentCount = count_of(views),
                                            .pAttachments = views.data(),
                                            .width = extent.width,
                                            .height = extent.height,
                                            .layers = 1};
  framebuffers_.push_back(TILEPROOF_CREATE(device_, Framebuffer, framebuffer));
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = passes_.get(shape),
                                    .framebuffer = framebuffers_.back(),
                                    .renderArea = to_vulkan(area),
                                    .clearValueCount = count_of(clears),
                                    .pClearValues = clears.data()};
  record(&DeviceTable::CmdBeginRenderPass, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void Encoder::bind_descriptors(const PipelineLayout& layout, HostSpan buffer,
                               const std::vector<BoundImage>& images) const {
  VkDescriptorSet set = resources_.allocate_set(layout.set);
  const auto update = [&](uint32_t binding, VkDescriptorType type,
                          const VkDescriptorImageInfo* image, const VkDescriptorBufferInfo* range) {
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, image, range};
    device_.vk.UpdateDescriptorSets(device_, 1, &write, 0, nullptr);
  };
  // lavapipe 22 crashes on a descriptor that was not written, even if nothing uses it.
  if (buffer.size == 0) buffer = resources_.uploads.take(sizeof(Codes));
  const VkDescriptorBufferInfo range{buffer.buffer, buffer.offset, buffer.size};
  update(0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, nullptr, &range);
  for (const BoundImage& each : images) {
    const VkDescriptorImageInfo image{resources_.sampler(each.filter), each.view, each.layout};
    update(1 + each.index, layout.bindings.type_of(each.index), &image, nullptr);
  }
  const bool is_compute = layout.bindings.stage == VK_SHADER_STAGE_COMPUTE_BIT;
  record(&DeviceTable::CmdBindDescriptorSets,
         is_compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS,
         layout.layout.get(), 0, 1, &set, 0, nullptr);
}

void Encoder::set_viewport(Size size, Rect scissor) const {
  const VkViewport viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height),
                            0, 1};
  const VkRect2D rect = to_vulkan(scissor);
  record(&DeviceTable::CmdSetViewport, 0, 1, &viewport);
  record(&DeviceTable::CmdSetScissor, 0, 1, &rect);
}

void Encoder::push_constants(const Pipeline& pipeline, const Invocation& invocation,
                             const Matrix& transform) const {
  std::array<uint32_t, kPushBytes / 4> words{};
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
  record(&DeviceTable::CmdPushConstants, pipeline->layout->layout.get(),
         pipeline->layout->bindings.push_stages(), 0, kPushBytes, words.data());
}

void Encoder::draw(const Pipeline& pipeline, const Draw& draw) {
  in_use_.push_back(pipeline);
  const Mesh& mesh = *draw.mesh;
  auto& [positions, attributes] = resources_.meshes[&mesh];
  if (positions.size == 0) {
    positions = upload_positions(resources_.uploads, mesh);
    attributes =
        resources_.uploads.copy_of(mesh.vertices.data(), mesh.vertices.size() * sizeof(Vertex));
  }
  const std::array buffers{positions.buffer, attributes.buffer};
  const std::array offsets{positions.offset, attributes.offset};
  record(&DeviceTable::CmdBindPipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle.get());
  record(&DeviceTable::CmdBindVertexBuffers, 0, 2, buffers.data(), offsets.data());
  push_constants(pipeline, draw, mesh.transform);
  record(&DeviceTable::CmdDraw, count_of(mesh.vertices), 1, 0, 0);
}

void Encoder::dispatch(const Pipeline& pipeline, const Invocation& invocation,
                       std::array<uint32_t, 3> groups) {
  in_use_.push_back(pipeline);
  record(&DeviceTable::CmdBindPipeline, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle.get());
  if (!invocation.constants.empty()) push_constants(pipeline, invocation, kIdentity);
  record(&DeviceTable::CmdDispatch, groups[0], groups[1], groups[2]);
}

}  // namespace tileproof::gpu
