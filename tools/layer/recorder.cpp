#include "recorder.h"

#include <cstring>

#include "fault.h"
#include "rects.h"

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
  for (const View& view : views_) device.DestroyImageView(device.handle, view.handle, nullptr);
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

void Recorder::clear_depth(float depth) {
  const VkClearAttachment target{VK_IMAGE_ASPECT_DEPTH_BIT, 0, {.depthStencil = {depth, 0}}};
  const VkClearRect layers{pass.area, 0, 1};
  device.CmdClearAttachments(commands, 1, &target, 1, &layers);
}

bool Recorder::divert(DrawCommand& draw, VkRect2D rect, VkPipeline stand_in) const {
  const VkRect2D struck = overlap(rect, scissor);
  if (!pipeline->dynamic_scissor || is_empty(struck)) return false;
  draw.struck = struck;
  draw.stand_in = stand_in;
  return true;
}

bool Recorder::use_twin(DrawCommand& draw, VkRect2D rect) const {
  const auto twin = pipeline->twins.find(running_fault);
  return twin != pipeline->twins.end() && divert(draw, rect, twin->second);
}

void Recorder::record(const DrawCommand& draw) {
  constexpr auto graphics = VK_PIPELINE_BIND_POINT_GRAPHICS;
  if (device.own_set_layout && next_contents_ != Descriptors{}) {
    VkDescriptorSet set = descriptor_set(next_contents_);
    device.CmdBindDescriptorSets(commands, graphics, pipeline->layout, pipeline->own_set, 1, &set,
                                 0, nullptr);
    next_contents_ = {};
  }
  const auto draw_all = [&] {
    device.CmdDraw(commands, draw.vertices, draw.instances, draw.first_vertex, draw.first_instance);
  };
  if (is_empty(draw.struck)) return draw_all();

  for (const VkRect2D& rest : around(draw.struck, overlap(scissor, pass.area))) {
    device.CmdSetScissor(commands, 0, 1, &rest);
    draw_all();
  }
  if (draw.stand_in) {
    device.CmdBindPipeline(commands, graphics, draw.stand_in);
    device.CmdSetScissor(commands, 0, 1, &draw.struck);
    draw_all();
    device.CmdBindPipeline(commands, graphics, pipeline->handle);
  }
  device.CmdSetScissor(commands, 0, 1, &scissor);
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

Surface Recorder::scratch_like(const Surface& surface, VkExtent2D extent) {
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = surface.format,
      .extent = {extent.width, extent.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = surface.samples,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  Surface saved{.format = surface.format, .samples = surface.samples, .extent = extent};
  must(device.CreateImage(device.handle, &info, nullptr, &saved.image));
  images_.push_back(saved.image);
  VkMemoryRequirements needs;
  device.GetImageMemoryRequirements(device.handle, saved.image, &needs);
  must(device.BindImageMemory(device.handle, saved.image, allocate(needs.size), 0));
  transition(saved, VK_IMAGE_LAYOUT_UNDEFINED, general);
  return saved;
}

Surface Recorder::save(const Surface& surface, VkImageLayout layout) {
  const Surface saved = scratch_like(surface, surface.extent);
  transition(surface, layout, general);
  copy(surface, saved, surface.whole());
  transition(surface, general, layout);
  return saved;
}

void Recorder::copy(const Surface& from, const Surface& to, VkRect2D rect) {
  copy(from, rect.offset, to, rect);
}

void Recorder::copy(const Surface& from, VkOffset2D origin, const Surface& to, VkRect2D rect) {
  const VkImageCopy region{layers_of(from),
                           {origin.x, origin.y, 0},
                           layers_of(to),
                           {rect.offset.x, rect.offset.y, 0},
                           {rect.extent.width, rect.extent.height, 1}};
  device.CmdCopyImage(commands, from.image, general, to.image, general, 1, &region);
  wait_for_all();
}

void Recorder::restore(const Surface& saved, const Surface& surface, VkImageLayout layout,
                       VkRect2D rect) {
  if (is_empty(rect)) return;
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
  paint(surface, layout, rect, aspects, junk_for(surface.format));
}

void Recorder::paint(const Surface& surface, VkImageLayout layout, VkRect2D rect,
                     VkImageAspectFlags aspects, VkClearValue value) {
  transition(surface, layout, general);
  if (around(rect, surface.whole()).empty()) {
    clear(surface, aspects, value);
  } else {
    // Only a whole image can be cleared outside a pass, so the value comes by way of a copy.
    const Surface scratch = scratch_like(surface, rect.extent);
    copy(surface, rect.offset, scratch, scratch.whole());
    clear(scratch, aspects, value);
    copy(scratch, {}, surface, rect);
  }
  transition(surface, general, layout);
}

void Recorder::move(const Surface& surface, VkImageLayout layout, VkOffset2D from, VkRect2D to) {
  const Surface scratch = scratch_like(surface, to.extent);
  transition(surface, layout, general);
  copy(surface, from, scratch, scratch.whole());
  copy(scratch, {}, surface, to);
  transition(surface, general, layout);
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

  Descriptors contents;
  contents[memo_binding].buffer = buffer;
  VkDescriptorSet set = descriptor_set(contents);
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

VkDeviceMemory Recorder::allocate(VkDeviceSize size) {
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size,
                                  device.host_memory_type};
  must(device.AllocateMemory(device.handle, &info, nullptr, &memory_.emplace_back()));
  return memory_.back();
}

}  // namespace tileproof::layer
