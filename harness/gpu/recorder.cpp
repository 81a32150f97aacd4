#include "gpu/recorder.h"

#include <cmath>

namespace tileproof::gpu {
namespace {

constexpr uint32_t kMaxSets = 256;

Handle<VkSampler> make_sampler(VkDevice device, VkFilter filter) {
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = filter,
                                 .minFilter = filter,
                                 .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                 .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                 .addressModeW = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
  return TILEPROOF_CREATE(device, Sampler, info);
}

struct Use {
  VkPipelineStageFlags stages;
  VkAccessFlags reads;
  VkAccessFlags writes;
};

Use use_of(VkImageLayout layout) {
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

FrameResources::FrameResources(const Device& device)
    : images(device, device.capabilities),
      uploads(device, device.capabilities, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT),
      downloads(device, device.capabilities, VK_MEMORY_PROPERTY_HOST_CACHED_BIT),
      nearest(make_sampler(device, VK_FILTER_NEAREST)),
      linear(make_sampler(device, VK_FILTER_LINEAR)) {
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, device.queue_family};
  commands = TILEPROOF_CREATE(device, CommandPool, pool);
  const std::array<VkDescriptorPoolSize, 3> sizes{
      {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, kMaxSets},
       {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 8 * kMaxSets},
       {VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 8 * kMaxSets}}};
  const VkDescriptorPoolCreateInfo sets{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        nullptr,
                                        0,
                                        kMaxSets,
                                        count_of(sizes),
                                        sizes.data()};
  descriptors = TILEPROOF_CREATE(device, DescriptorPool, sets);
  fence = TILEPROOF_CREATE(device, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

Recorder::Recorder(const Device& owner, FrameResources& frame_resources, PassCache& pass_cache,
                   Pipelines& pipeline_cache)
    : device(owner), resources(frame_resources), passes(pass_cache), pipelines(pipeline_cache) {
  resources.images.reset();
  resources.uploads.reset();
  resources.downloads.reset();
  check(vkResetDescriptorPool(device, resources.descriptors, 0), "vkResetDescriptorPool");
  check(vkResetFences(device, 1, resources.fence.address()), "vkResetFences");
  begin_command_buffer();
}

Recorder::~Recorder() {
  // Only after an error, whose exception already says more than this result could.
  if (in_flight_) static_cast<void>(vkQueueWaitIdle(device.queue));
  for (const auto& buffers : submits_) {
    if (buffers.empty()) continue;
    vkFreeCommandBuffers(device, resources.commands, count_of(buffers), buffers.data());
  }
}

void Recorder::begin_command_buffer() {
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, resources.commands,
                                               VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(vkAllocateCommandBuffers(device, &allocation, &commands), "vkAllocateCommandBuffers");
  submits_.back().push_back(commands);
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                       VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
}

DeviceImage& Recorder::create_image(const ImageSpec& spec) {
  return images_.emplace_back(device, device.capabilities, resources.images, spec);
}

void Recorder::transition(DeviceImage& image, VkImageLayout layout) {
  const Use next = use_of(layout);
  const VkImageMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .srcAccessMask = image.last_writes,
      .dstAccessMask = next.reads | next.writes,
      .oldLayout = image.layout,
      .newLayout = layout,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = image.image(),
      .subresourceRange = {aspects_of(image.spec.format), 0, 1, 0, 1}};
  vkCmdPipelineBarrier(commands, image.last_stages, next.stages, 0, 0, nullptr, 0, nullptr, 1,
                       &barrier);
  image.layout = layout;
  image.last_stages = next.stages;
  image.last_writes = next.writes;
}

void Recorder::by_region_barrier() const {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAttachmentWrites,
                                kAttachmentAccesses};
  vkCmdPipelineBarrier(commands, kFragmentStages, kFragmentStages, VK_DEPENDENCY_BY_REGION_BIT, 1,
                       &barrier, 0, nullptr, 0, nullptr);
}

void Recorder::begin_render_pass(const PassShape& shape, const std::vector<DeviceImage*>& images,
                                 const std::vector<VkClearValue>& clears, Rect area) {
  std::vector<VkImageView> views;
  for (size_t i = 0; i < images.size(); ++i) {
    transition(*images[i], shape.attachments[i].first_layout);
    images[i]->layout = shape.attachments[i].last_layout;
    views.push_back(images[i]->view());
  }
  const VkExtent2D extent = vulkan_rect(whole(images[0]->spec.size)).extent;
  const VkFramebufferCreateInfo framebuffer{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                            .renderPass = passes.get(shape.compatible()),
                                            .attachmentCount = count_of(views),
                                            .pAttachments = views.data(),
                                            .width = extent.width,
                                            .height = extent.height,
                                            .layers = 1};
  framebuffers_.push_back(TILEPROOF_CREATE(device, Framebuffer, framebuffer));
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = passes.get(shape),
                                    .framebuffer = framebuffers_.back(),
                                    .renderArea = vulkan_rect(area),
                                    .clearValueCount = count_of(clears),
                                    .pClearValues = clears.data()};
  vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
}

void Recorder::bind_descriptors(const PipelineLayout& layout, const HostSpan& buffer,
                                const std::vector<BoundInput>& inputs) const {
  const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                               nullptr, resources.descriptors, 1,
                                               layout.set.address()};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &allocation, &set), "vkAllocateDescriptorSets");
  const auto update = [&](uint32_t binding, VkDescriptorType type,
                          const VkDescriptorImageInfo* image, const VkDescriptorBufferInfo* range) {
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, binding, 0, 1, type, image, range};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  };
  const VkDescriptorBufferInfo range{buffer.buffer, buffer.offset, buffer.size};
  update(0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, nullptr, &range);
  for (const BoundInput& input : inputs) {
    const VkDescriptorImageInfo image{input.sampler, input.view, input.layout};
    update(1 + input.index, layout.bindings.input_type, &image, nullptr);
  }
  const bool is_compute = layout.bindings.stage == VK_SHADER_STAGE_COMPUTE_BIT;
  vkCmdBindDescriptorSets(
      commands, is_compute ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_GRAPHICS,
      layout.layout, 0, 1, &set, 0, nullptr);
}

void Recorder::set_viewport(Size size, Rect scissor) const {
  const VkViewport viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height),
                            0, 1};
  const VkRect2D rect = vulkan_rect(scissor);
  vkCmdSetViewport(commands, 0, 1, &viewport);
  vkCmdSetScissor(commands, 0, 1, &rect);
}

void Recorder::draw(const Pipeline& pipeline, const PipelineLayout& layout, const Mesh& mesh,
                    const Constants& constants) {
  in_use_.push_back(pipeline);
  const HostSpan positions = upload_positions(resources.uploads, mesh);
  const HostSpan attributes =
      resources.uploads.copy_of(mesh.vertices.data(), mesh.vertices.size() * sizeof(Vertex));
  const std::array buffers{positions.buffer, attributes.buffer};
  const std::array offsets{positions.offset, attributes.offset};
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, *pipeline);
  vkCmdBindVertexBuffers(commands, 0, 2, buffers.data(), offsets.data());
  const struct {
    Matrix transform;
    Constants rest;
  } pushed{mesh.transform, constants};
  vkCmdPushConstants(commands, layout.layout, kPushStages, 0, sizeof pushed, &pushed);
  vkCmdDraw(commands, count_of(mesh.vertices), 1, 0, 0);
}

void Recorder::split(Split kind) {
  if (kind == Split::pass) return;
  check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
  if (kind == Split::submit) submits_.emplace_back();
  begin_command_buffer();
}

void Recorder::finish() {
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT,
                                VK_ACCESS_HOST_READ_BIT};
  vkCmdPipelineBarrier(commands,
                       VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, nullptr, 0, nullptr);
  check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
  resources.uploads.flush();
  in_flight_ = true;
  for (const auto& buffers : submits_) {
    const VkSubmitInfo submit{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                              .commandBufferCount = count_of(buffers),
                              .pCommandBuffers = buffers.data()};
    const bool is_last = &buffers == &submits_.back();
    check(vkQueueSubmit(device.queue, 1, &submit, is_last ? *resources.fence.address() : VkFence{}),
          "vkQueueSubmit");
  }
  // The supervisor keeps the time: a hung driver cannot be trusted with a timeout.
  check(vkWaitForFences(device, 1, resources.fence.address(), VK_TRUE, UINT64_MAX),
        "vkWaitForFences");
  in_flight_ = false;
  resources.downloads.invalidate();
}

}  // namespace tileproof::gpu
