#include "recorder.h"

#include <bit>
#include <cstring>

#include "rects.h"

namespace tileproof::layer {
namespace {

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr VkPipelineStageFlags any_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;

constexpr VkImageAspectFlags single_aspects[] = {
    VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT};

// One for each layer.
std::vector<VkImageSubresourceRange> ranges_of(const Surface& surface, VkImageAspectFlags aspects) {
  std::vector<VkImageSubresourceRange> ranges;
  for (uint32_t rest = surface.layer_mask; rest; rest &= rest - 1) {
    ranges.push_back({aspects, surface.level, 1, surface.layer + std::countr_zero(rest), 1});
  }
  return ranges;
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

void Totals::add(const Totals& secondary) {
  draws += secondary.draws;
  passes += secondary.passes;
  barriers += secondary.barriers;
  bytes_loaded += secondary.bytes_loaded;
  bytes_stored += secondary.bytes_stored;
  read_own_target |= secondary.read_own_target;
  read_multisampled_input |= secondary.read_multisampled_input;
}

void Recorder::transition(const Surface& surface, Layout from, Layout to) {
  std::vector<VkImageMemoryBarrier> barriers;
  const auto add = [&](VkImageAspectFlags aspects) {
    const VkImageLayout old = from.of(aspects);
    const VkImageLayout next = to.of(aspects) == VK_IMAGE_LAYOUT_UNDEFINED ? old : to.of(aspects);
    for (const VkImageSubresourceRange& range : ranges_of(surface, aspects)) {
      barriers.push_back({VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, nullptr, any_access, any_access,
                          old, next, VK_QUEUE_FAMILY_IGNORED, VK_QUEUE_FAMILY_IGNORED,
                          surface.image, range});
    }
  };
  if (device.separate_layouts) {
    for (const VkImageAspectFlags aspect : single_aspects) {
      if (surface.aspects & aspect) add(aspect);
    }
  } else {
    add(aspects_of(surface.format));
  }
  // The memory barrier covers other images in the same memory.
  const VkMemoryBarrier all{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, any_access, any_access};
  device.CmdPipelineBarrier(commands, any_stage, any_stage, 0, 1, &all, 0, nullptr, barriers.size(),
                            barriers.data());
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
      .arrayLayers = static_cast<uint32_t>(std::bit_width(surface.layer_mask)),
      .samples = surface.samples,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  Surface saved{.format = surface.format,
                .image_format = surface.format,
                .aspects = surface.aspects,
                .samples = surface.samples,
                .extent = extent,
                .layer_mask = surface.layer_mask};
  must(device.CreateImage(device.handle, &info, nullptr, &saved.image));
  images_.push_back(saved.image);
  VkMemoryRequirements needs;
  device.GetImageMemoryRequirements(device.handle, saved.image, &needs);
  must(device.BindImageMemory(device.handle, saved.image, allocate(needs.size), 0));
  transition(saved, VK_IMAGE_LAYOUT_UNDEFINED, general);
  return saved;
}

Surface Recorder::save(const Surface& surface, Layout layout) {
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
  for (uint32_t rest = to.layer_mask; rest; rest &= rest - 1) {
    const uint32_t layer = std::countr_zero(rest);
    const VkImageCopy region{{to.aspects, from.level, from.layer + layer, 1},
                             {origin.x, origin.y, 0},
                             {to.aspects, to.level, to.layer + layer, 1},
                             {rect.offset.x, rect.offset.y, 0},
                             {rect.extent.width, rect.extent.height, 1}};
    device.CmdCopyImage(commands, from.image, general, to.image, general, 1, &region);
  }
  wait_for_all();
}

void Recorder::restore(const Surface& saved, const Surface& surface, Layout layout, VkRect2D rect) {
  if (is_empty(rect)) return;
  transition(surface, layout, general);
  copy(saved, surface, rect);
  transition(surface, general, layout);
}

void Recorder::clear(const Surface& saved, VkImageAspectFlags aspects, VkClearValue value) {
  const std::vector ranges = ranges_of(saved, aspects & saved.aspects);
  if (is_colour(saved.format)) {
    device.CmdClearColorImage(commands, saved.image, general, &value.color, ranges.size(),
                              ranges.data());
  } else {
    device.CmdClearDepthStencilImage(commands, saved.image, general, &value.depthStencil,
                                     ranges.size(), ranges.data());
  }
  wait_for_all();
}

void Recorder::scribble(const Surface& surface, Layout layout, VkRect2D rect,
                        VkImageAspectFlags aspects) {
  paint(surface, layout, rect, aspects, junk_for(surface.format));
}

void Recorder::paint(const Surface& surface, Layout layout, VkRect2D rect,
                     VkImageAspectFlags aspects, VkClearValue value) {
  if (!(aspects & surface.aspects) || is_empty(rect)) return;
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

void Recorder::move(const Surface& surface, Layout layout, VkOffset2D from, VkRect2D to) {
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
  if (compute_pipeline) {
    device.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute_pipeline);
  }
  restore_bindings(VK_PIPELINE_BIND_POINT_COMPUTE, 0);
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

HostBuffer Recorder::pass_buffer(VkDeviceSize size) {
  const HostBuffer buffer = host_buffer(size);
  if (!(usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
    pass_buffers_.push_back(buffer.handle);
  return buffer;
}

// After the pass, for the next submission: the host cannot do it while the last may be running.
void Recorder::rezero_pass_buffers() {
  if (pass_buffers_.empty()) return;
  wait_for_all();
  for (VkBuffer buffer : pass_buffers_) device.CmdFillBuffer(commands, buffer, 0, VK_WHOLE_SIZE, 0);
  wait_for_all();
  pass_buffers_.clear();
}

VkDeviceMemory Recorder::allocate(VkDeviceSize size) {
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size,
                                  device.host_memory_type};
  must(device.AllocateMemory(device.handle, &info, nullptr, &memory_.emplace_back()));
  return memory_.back();
}

}  // namespace tileproof::layer
