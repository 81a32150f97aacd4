// Command buffers, the commands that faults watch, submission and waits.
#include <optional>

#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

// Never destroyed: as the process exits, the layers below may be gone before this one.
auto& recorders = *new Registry<std::optional<Recorder>>;
Registry<std::vector<VkCommandBuffer>> pools;

VkResult allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo* info,
                          VkCommandBuffer* out) {
  const VkResult result = device_of(handle).AllocateCommandBuffers(handle, info, out);
  for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; ++i) {
    pools[info->commandPool].push_back(out[i]);
  }
  return result;
}

void free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                  const VkCommandBuffer* buffers) {
  for (uint32_t i = 0; i < count; ++i) {
    recorders.erase(buffers[i]);
    std::erase(pools[pool], buffers[i]);
  }
  device_of(handle).FreeCommandBuffers(handle, pool, count, buffers);
}

void destroy_pool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks* allocator) {
  for (VkCommandBuffer commands : pools[pool]) recorders.erase(commands);
  pools.erase(pool);
  device_of(handle).DestroyCommandPool(handle, pool, allocator);
}

VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
  Device& device = device_of(commands);
  recorders[commands].emplace(device, commands).began_with_profiling_lock = device.profiling_lock;
  forget_counter_commands(commands);
  return device.BeginCommandBuffer(commands, info);
}

void bind_pipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline) {
  Recorder& recorder = recorder_of(commands);
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    recorder.pipeline = &pipeline_of(pipeline);
    ++recorder.of_pass.binds;
  }
  recorder.device.CmdBindPipeline(commands, point, pipeline);
}

void set_viewport(VkCommandBuffer commands, uint32_t first, uint32_t count,
                  const VkViewport* viewports) {
  Recorder& recorder = recorder_of(commands);
  if (first == 0) recorder.viewport = viewports[0];
  recorder.device.CmdSetViewport(commands, first, count, viewports);
}

void set_scissor(VkCommandBuffer commands, uint32_t first, uint32_t count, const VkRect2D* rects) {
  Recorder& recorder = recorder_of(commands);
  if (first == 0) recorder.scissor = rects[0];
  recorder.device.CmdSetScissor(commands, first, count, rects);
}

void push_constants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                    uint32_t offset, uint32_t size, const void* values) {
  Recorder& recorder = recorder_of(commands);
  ++recorder.of_pass.pushes;
  bool happens = true;
  if (recorder.in_pass) fire(&Hooks::push_constants, recorder, happens);
  if (happens) recorder.device.CmdPushConstants(commands, layout, stages, offset, size, values);
}

void draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
          uint32_t first_instance) {
  Recorder& recorder = recorder_of(commands);
  const BoundPipeline& pipeline = *recorder.pipeline;
  DrawCommand command{vertices, instances, first_vertex, first_instance};
  fire(&Hooks::draw, recorder, command);
  recorder.record(command);
  recorder.release_held_clear();
  ++recorder.of_subpass.draws;
  recorder.of_subpass.wrote_depth |= pipeline.writes_depth();
  recorder.of_subpass.last_drawn = &pipeline;
  ++recorder.of_pass.draws;
  recorder.of_pass.vertices += vertices * instances;
  ++recorder.totals.draws;
  recorder.totals.read_own_target |= pipeline.reads_own_target;
  recorder.totals.read_multisampled_input |= pipeline.multisampled && !pipeline.inputs_read.empty();
}

void clear(VkCommandBuffer commands, uint32_t count, const VkClearAttachment* attachments,
           uint32_t rect_count, const VkClearRect* rects) {
  Recorder& recorder = recorder_of(commands);
  recorder.release_held_clear();
  ClearCommand command{{attachments, attachments + count}, {rects, rects + rect_count}};
  fire(&Hooks::clear, recorder, command);
  if (command.attachments.empty()) return;
  recorder.device.CmdClearAttachments(commands, command.attachments.size(),
                                      command.attachments.data(), command.rects.size(),
                                      command.rects.data());
}

void set_locations(VkCommandBuffer commands, const VkRenderingAttachmentLocationInfo* info) {
  Recorder& recorder = recorder_of(commands);
  recorder.release_held_clear();
  VkRenderingAttachmentLocationInfo edited = *info;
  std::vector<uint32_t> locations;
  if (const uint32_t* given = info->pColorAttachmentLocations) {
    locations.assign(given, given + info->colorAttachmentCount);
    fire(&Hooks::locations, locations);
    edited.pColorAttachmentLocations = locations.data();
  }
  recorder.device.CmdSetRenderingAttachmentLocations(commands, &edited);
}

void discard(Recorder& recorder, const Surface& first, const VkImageSubresourceRange& range,
             VkImageLayout layout) {
  if (range.aspectMask != aspects_of(first.format)) return;
  // Either count may be VK_REMAINING_*, the largest number.
  const uint32_t levels = std::min(range.levelCount, first.levels_in_image - range.baseMipLevel);
  const uint32_t layers = std::min(range.layerCount, first.layers_in_image - range.baseArrayLayer);
  for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + levels; ++level) {
    for (uint32_t layer = range.baseArrayLayer; layer < range.baseArrayLayer + layers; ++layer) {
      fire(&Hooks::discarded, recorder, first.at(level, layer), layout);
    }
  }
}

template <class Barrier>
void after_barrier(Recorder& recorder, const Barrier* images, uint32_t count) {
  ++recorder.of_subpass.barriers;
  ++recorder.totals.barriers;
  for (uint32_t i = 0; i < count && !recorder.in_pass; ++i) {
    if (images[i].oldLayout != VK_IMAGE_LAYOUT_UNDEFINED) continue;
    discard(recorder, surface_of(images[i].image), images[i].subresourceRange, images[i].newLayout);
  }
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
             VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier* memory,
             uint32_t buffer_count, const VkBufferMemoryBarrier* buffers, uint32_t image_count,
             const VkImageMemoryBarrier* images) {
  device_of(commands).CmdPipelineBarrier(commands, from, to, flags, memory_count, memory,
                                         buffer_count, buffers, image_count, images);
  after_barrier(recorder_of(commands), images, image_count);
}

void barrier2(VkCommandBuffer commands, const VkDependencyInfo* info) {
  device_of(commands).CmdPipelineBarrier2(commands, info);
  after_barrier(recorder_of(commands), info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
}

void resolve(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
             VkImageLayout to_layout, uint32_t count, const VkImageResolve* regions) {
  std::vector edited(regions, regions + count);
  for (VkImageResolve& region : edited) fire(&Hooks::resolve, region);
  device_of(commands).CmdResolveImage(commands, from, from_layout, to, to_layout, count,
                                      edited.data());
}

void blit(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout, VkImage to,
          VkImageLayout to_layout, uint32_t count, const VkImageBlit* regions, VkFilter filter) {
  const Numeric numeric = describe(surface_of(from).format).numeric;
  if (numeric != Numeric::integer && numeric != Numeric::depth_stencil) fire(&Hooks::blit, filter);
  std::vector edited(regions, regions + count);
  for (VkImageBlit& region : edited) fire(&Hooks::blit_region, region);
  device_of(commands).CmdBlitImage(commands, from, from_layout, to, to_layout, count, edited.data(),
                                   filter);
}

void read_back(VkCommandBuffer commands, VkImage image, VkImageLayout layout, VkBuffer buffer,
               uint32_t count, const VkBufferImageCopy* regions) {
  Recorder& recorder = recorder_of(commands);
  std::vector<VkBufferImageCopy> copied;
  for (uint32_t i = 0; i < count; ++i) {
    bool happens = true;
    fire(&Hooks::before_read_back, regions[i], happens);
    if (happens) copied.push_back(regions[i]);
  }
  if (copied.empty()) return;
  recorder.device.CmdCopyImageToBuffer(commands, image, layout, buffer, copied.size(),
                                       copied.data());
  for (const VkBufferImageCopy& region : copied) {
    const VkImageSubresourceLayers& from = region.imageSubresource;
    fire(&Hooks::read_back, recorder, surface_of(image).at(from.mipLevel, from.baseArrayLayer),
         buffer, region);
  }
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  constexpr auto counter_type = VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR;
  Device& device = device_of(queue);
  if (device.lost) return VK_ERROR_DEVICE_LOST;
  std::vector edited(infos, infos + count);
  ChainEdit edit;
  // A frame's marker has no fence, pass or barrier. No one waits for it, so timing it would add
  // the pause that follows to the next frame.
  bool is_work = fence != VK_NULL_HANDLE;
  for (VkSubmitInfo& info : edited) {
    bool executes = true;
    const auto* counters = find_in_chain<VkPerformanceQuerySubmitInfoKHR>(info.pNext, counter_type);
    for (uint32_t i = 0; i < info.commandBufferCount; ++i) {
      Submission submission{recorder_of(info.pCommandBuffers[i]),
                            counters ? counters->counterPassIndex : 0};
      ++submission.recorded.totals.submissions;
      fire(&Hooks::submit, submission);
      if (submission.result) return submission.result;
      is_work |= submission.recorded.totals.passes > 0 || submission.recorded.totals.barriers > 0;
      executes &= submission.executes;
    }
    if (!executes) info.commandBufferCount = 0;
    edit.unlink(&info, counter_type);
  }
  if (is_work && !device.submitted_at) device.submitted_at = nanoseconds_now();
  return device.QueueSubmit(queue, count, edited.data(), fence);
}

// The driver's work always finishes, so that a "lost" device's objects are safe to destroy.
VkResult after_wait(Device& device, uint64_t timeout, VkResult result) {
  fire(&Hooks::waited, device, timeout, result);
  if (result == VK_SUCCESS) device.submitted_at = 0;
  return device.lost && result == VK_SUCCESS ? VK_ERROR_DEVICE_LOST : result;
}

VkResult wait_for_fences(VkDevice handle, uint32_t count, const VkFence* fences, VkBool32 all,
                         uint64_t timeout) {
  Device& device = device_of(handle);
  // A submission that was refused never signals its fence.
  if (device.lost && !device.submitted_at) return VK_ERROR_DEVICE_LOST;
  return after_wait(device, timeout, device.WaitForFences(handle, count, fences, all, timeout));
}

VkResult fence_status(VkDevice handle, VkFence fence) {
  const VkResult result = wait_for_fences(handle, 1, &fence, VK_TRUE, 0);
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult wait_for_queue(VkQueue queue) {
  return after_wait(device_of(queue), UINT64_MAX, device_of(queue).QueueWaitIdle(queue));
}

VkResult wait_for_device(VkDevice handle) {
  return after_wait(device_of(handle), UINT64_MAX, device_of(handle).DeviceWaitIdle(handle));
}

const Intercepts intercepts{
    {"vkAllocateCommandBuffers", allocate_buffers},
    {"vkFreeCommandBuffers", free_buffers},
    {"vkDestroyCommandPool", destroy_pool},
    {"vkBeginCommandBuffer", begin},
    {"vkCmdBindPipeline", bind_pipeline},
    {"vkCmdSetViewport", set_viewport},
    {"vkCmdSetScissor", set_scissor},
    {"vkCmdPushConstants", push_constants},
    {"vkCmdDraw", draw},
    {"vkCmdClearAttachments", clear},
    {"vkCmdSetRenderingAttachmentLocations", set_locations},
    {"vkCmdPipelineBarrier", barrier},
    {"vkCmdPipelineBarrier2", barrier2},
    {"vkCmdResolveImage", resolve},
    {"vkCmdBlitImage", blit},
    {"vkCmdCopyImageToBuffer", read_back},
    {"vkQueueSubmit", submit},
    {"vkWaitForFences", wait_for_fences},
    {"vkGetFenceStatus", fence_status},
    {"vkQueueWaitIdle", wait_for_queue},
    {"vkDeviceWaitIdle", wait_for_device},
};

}  // namespace

Recorder& recorder_of(VkCommandBuffer commands) { return recorders[commands].value(); }

}  // namespace tileproof::layer
