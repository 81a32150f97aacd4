#include "recorder.h"

#include <cstring>

namespace tileproof::layer {
namespace {

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr VkPipelineStageFlags any_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

VkImageSubresourceRange range_of(const Surface& surface, VkImageAspectFlags aspects) {
  return {aspects & aspects_of(surface.format), surface.level, 1, surface.layer, 1};
}

VkImageSubresourceLayers layers_of(const Surface& surface) {
  return {aspects_of(surface.format), surface.level, surface.layer, 1};
}

}  // namespace

VkDescriptorSetLayout create_own_set_layout(const Device& device) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (uint32_t binding = 0; binding <= stamp_binding; ++binding) {
    if (binding < memo_binding) {
      bindings.push_back(
          {binding, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, 1, VK_SHADER_STAGE_FRAGMENT_BIT});
    } else {
      bindings.push_back({binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                          VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT});
    }
  }
  const VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  must(device.CreateDescriptorSetLayout(device.handle, &info, nullptr, &layout));
  return layout;
}

VkWriteDescriptorSet buffer_write(uint32_t binding, const VkDescriptorBufferInfo& buffer) {
  return {.dstBinding = binding,
          .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
          .pBufferInfo = &buffer};
}

VkClearValue junk_for(VkFormat format) {
  switch (describe(format).numeric) {
    case Numeric::depth_stencil: return {.depthStencil = {0.3711F, 0xA7}};
    case Numeric::integer: return {.color = {.uint32 = {0x6B, 0x1D, 0x57, 0x2}}};
    default: return {.color = {{0.83F, 0.11F, 0.67F, 0.42F}}};
  }
}

Recorder::~Recorder() {
  for (auto handle : pipelines_) device.DestroyPipeline(device.handle, handle, nullptr);
  for (auto handle : layouts_) device.DestroyPipelineLayout(device.handle, handle, nullptr);
  for (auto handle : pools_) device.DestroyDescriptorPool(device.handle, handle, nullptr);
  for (auto handle : views_) device.DestroyImageView(device.handle, handle, nullptr);
  for (auto handle : images_) device.DestroyImage(device.handle, handle, nullptr);
  for (auto handle : buffers_) device.DestroyBuffer(device.handle, handle, nullptr);
  for (auto handle : memory_) device.FreeMemory(device.handle, handle, nullptr);
}

void Recorder::fill(uint32_t colour, const std::vector<VkRect2D>& rects, VkClearColorValue value) {
  const VkClearAttachment target{VK_IMAGE_ASPECT_COLOR_BIT, colour, {value}};
  for (const VkRect2D& rect : rects) {
    const VkClearRect layers{rect, 0, 1};
    device.CmdClearAttachments(commands, 1, &target, 1, &layers);
  }
}

void Recorder::release_held_clear() {
  if (held_clear.attachments.empty()) return;
  device.CmdClearAttachments(commands, held_clear.attachments.size(), held_clear.attachments.data(),
                             held_clear.rects.size(), held_clear.rects.data());
  held_clear = {};
}

void Recorder::bind_own_set(std::vector<VkWriteDescriptorSet> writes) {
  VkDescriptorSet set = descriptor_set(device.own_set_layout, writes);
  device.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline.layout,
                               pipeline.own_set, 1, &set, 0, nullptr);
}

void Recorder::transition(const Surface& surface, VkImageLayout from, VkImageLayout to) {
  const VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .srcAccessMask = any_access,
                                     .dstAccessMask = any_access,
                                     .oldLayout = from,
                                     .newLayout = to == VK_IMAGE_LAYOUT_UNDEFINED ? from : to,
                                     .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                     .image = surface.image,
                                     .subresourceRange = range_of(surface, ~0U)};
  device.CmdPipelineBarrier(commands, any_stage, any_stage, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

void Recorder::wait_for_all() {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, any_access, any_access};
  device.CmdPipelineBarrier(commands, any_stage, any_stage, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

Surface Recorder::save(const Surface& surface, VkImageLayout layout) {
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = surface.format,
      .extent = {surface.extent.width, surface.extent.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = surface.samples,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  Surface saved{.format = surface.format, .samples = surface.samples, .extent = surface.extent};
  must(device.CreateImage(device.handle, &info, nullptr, &saved.image));
  images_.push_back(saved.image);
  VkMemoryRequirements needs;
  device.GetImageMemoryRequirements(device.handle, saved.image, &needs);
  must(device.BindImageMemory(device.handle, saved.image, allocate(needs.size), 0));

  transition(saved, VK_IMAGE_LAYOUT_UNDEFINED, general);
  transition(surface, layout, general);
  copy(surface, saved, surface.whole());
  transition(surface, general, layout);
  return saved;
}

void Recorder::copy(const Surface& from, const Surface& to, VkRect2D rect) {
  const VkOffset3D offset{rect.offset.x, rect.offset.y, 0};
  const VkImageCopy region{
      layers_of(from), offset, layers_of(to), offset, {rect.extent.width, rect.extent.height, 1}};
  device.CmdCopyImage(commands, from.image, general, to.image, general, 1, &region);
  wait_for_all();
}

void Recorder::restore(const Surface& saved, const Surface& surface, VkImageLayout layout,
                       VkRect2D rect) {
  if (rect.extent.width == 0 || rect.extent.height == 0) return;
  transition(surface, layout, general);
  copy(saved, surface, rect);
  transition(surface, general, layout);
}

void Recorder::clear(const Surface& saved, VkImageAspectFlags aspects, VkClearValue value) {
  const VkImageSubresourceRange range = range_of(saved, aspects);
  if (is_colour(saved.format)) {
    device.CmdClearColorImage(commands, saved.image, general, &value.color, 1, &range);
  } else {
    device.CmdClearDepthStencilImage(commands, saved.image, general, &value.depthStencil, 1,
                                     &range);
  }
  wait_for_all();
}

void Recorder::scribble(const Surface& surface, VkImageLayout layout, VkRect2D rect,
                        VkImageAspectFlags aspects) {
  // Only a whole image can be cleared outside a pass, so the junk comes by way of a copy.
  const Surface scratch = save(surface, layout);
  clear(scratch, aspects, junk_for(surface.format));
  restore(scratch, surface, layout, rect);
}

void Recorder::dispatch(const std::vector<uint32_t>& spirv, VkBuffer buffer, VkExtent2D groups) {
  const VkPipelineLayoutCreateInfo layout_info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &device.own_set_layout};
  must(device.CreatePipelineLayout(device.handle, &layout_info, nullptr, &layouts_.emplace_back()));
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = spirv.size() * sizeof(uint32_t),
                                      .pCode = spirv.data()};
  VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .pName = "main"},
      .layout = layouts_.back()};
  must(device.CreateShaderModule(device.handle, &code, nullptr, &info.stage.module));
  must(device.CreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr,
                                     &pipelines_.emplace_back()));
  device.DestroyShaderModule(device.handle, info.stage.module, nullptr);

  const VkDescriptorBufferInfo whole{buffer, 0, VK_WHOLE_SIZE};
  std::vector writes{buffer_write(memo_binding, whole)};
  VkDescriptorSet set = descriptor_set(device.own_set_layout, writes);
  wait_for_all();
  device.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.back());
  device.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layouts_.back(), 0, 1,
                               &set, 0, nullptr);
  device.CmdDispatch(commands, groups.width, groups.height, 1);
  wait_for_all();
}

HostBuffer Recorder::host_buffer(VkDeviceSize size) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = size,
                                .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                         VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  must(device.CreateBuffer(device.handle, &info, nullptr, &buffers_.emplace_back()));
  VkMemoryRequirements needs;
  device.GetBufferMemoryRequirements(device.handle, buffers_.back(), &needs);
  VkDeviceMemory memory = allocate(needs.size);
  must(device.BindBufferMemory(device.handle, buffers_.back(), memory, 0));
  void* mapped = nullptr;
  must(device.MapMemory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  std::memset(mapped, 0, size);
  return {buffers_.back(), static_cast<uint32_t*>(mapped)};
}

VkImageView Recorder::view(const Surface& surface, VkImageAspectFlags aspect) {
  const VkImageViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = surface.image,
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                   .format = surface.format,
                                   .subresourceRange = range_of(surface, aspect)};
  must(device.CreateImageView(device.handle, &info, nullptr, &views_.emplace_back()));
  return views_.back();
}

VkDeviceMemory Recorder::allocate(VkDeviceSize size) {
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size,
                                  device.host_memory_type};
  must(device.AllocateMemory(device.handle, &info, nullptr, &memory_.emplace_back()));
  return memory_.back();
}

VkDescriptorSet Recorder::descriptor_set(VkDescriptorSetLayout layout,
                                         std::vector<VkWriteDescriptorSet>& writes) {
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT, memo_binding},
                                        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2}};
  const VkDescriptorPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                        .maxSets = 1,
                                        .poolSizeCount = 2,
                                        .pPoolSizes = sizes};
  must(device.CreateDescriptorPool(device.handle, &pool, nullptr, &pools_.emplace_back()));
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         pools_.back(), 1, &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  must(device.AllocateDescriptorSets(device.handle, &info, &set));
  for (VkWriteDescriptorSet& write : writes) {
    write.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET;
    write.dstSet = set;
    write.descriptorCount = 1;
  }
  device.UpdateDescriptorSets(device.handle, writes.size(), writes.data(), 0, nullptr);
  return set;
}

}  // namespace tileproof::layer
