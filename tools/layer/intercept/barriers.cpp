// Barriers and waits for events, of both generations.
#include "intercept/intercept.h"

namespace tileproof::layer {
namespace {

// Calls the hooks for each level and layer. `barrier` comes with the image's first surface.
void follow_image(Recorder& recorder, ImageBarrier barrier, const VkImageSubresourceRange& range) {
  if (recorder.in_pass || !wanted(&Hooks::discarded, &Hooks::after_barrier)) return;
  const Surface first = barrier.surface;
  barrier.first_level = range.baseMipLevel;
  // Either count may be VK_REMAINING_*, the largest number.
  const uint32_t levels = std::min(range.levelCount, first.levels_in_image - range.baseMipLevel);
  const uint32_t layers = std::min(range.layerCount, first.layers_in_image - range.baseArrayLayer);
  for (uint32_t level = range.baseMipLevel; level < range.baseMipLevel + levels; ++level) {
    for (uint32_t layer = range.baseArrayLayer; layer < range.baseArrayLayer + layers; ++layer) {
      barrier.surface = first.at(level, layer);
      barrier.surface.aspects = range.aspectMask;
      if (barrier.from == VK_IMAGE_LAYOUT_UNDEFINED) {
        fire(&Hooks::discarded, recorder, barrier.surface, barrier.to);
      }
      fire(&Hooks::after_barrier, recorder, barrier);
    }
  }
}

Recorder& count_barrier(VkCommandBuffer commands) {
  Recorder& recorder = recorder_of(commands);
  ++recorder.of_subpass.barriers;
  ++recorder.totals.barriers;
  return recorder;
}

void follow(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
            std::span<const VkImageMemoryBarrier> images, bool by_event) {
  Recorder& recorder = count_barrier(commands);
  for (const VkImageMemoryBarrier& given : images) {
    follow_image(recorder,
                 {surface_of(given.image), given.oldLayout, given.newLayout, from, to, by_event},
                 given.subresourceRange);
  }
}

void follow(VkCommandBuffer commands, const VkDependencyInfo& info, bool by_event) {
  Recorder& recorder = count_barrier(commands);
  for (const auto& given : std::span(info.pImageMemoryBarriers, info.imageMemoryBarrierCount)) {
    follow_image(recorder,
                 {surface_of(given.image), given.oldLayout, given.newLayout, given.srcStageMask,
                  given.dstStageMask, by_event},
                 given.subresourceRange);
  }
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
             VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier* memory,
             uint32_t buffer_count, const VkBufferMemoryBarrier* buffers, uint32_t image_count,
             const VkImageMemoryBarrier* images) {
  device_of(commands).CmdPipelineBarrier(commands, from, to, flags, memory_count, memory,
                                         buffer_count, buffers, image_count, images);
  follow(commands, from, to, {images, image_count}, false);
}

void barrier2(VkCommandBuffer commands, const VkDependencyInfo* info) {
  device_of(commands).CmdPipelineBarrier2(commands, info);
  follow(commands, *info, false);
}

void wait_for_events(VkCommandBuffer commands, uint32_t count, const VkEvent* events,
                     VkPipelineStageFlags from, VkPipelineStageFlags to, uint32_t memory_count,
                     const VkMemoryBarrier* memory, uint32_t buffer_count,
                     const VkBufferMemoryBarrier* buffers, uint32_t image_count,
                     const VkImageMemoryBarrier* images) {
  device_of(commands).CmdWaitEvents(commands, count, events, from, to, memory_count, memory,
                                    buffer_count, buffers, image_count, images);
  follow(commands, from, to, {images, image_count}, true);
}

void wait_for_events2(VkCommandBuffer commands, uint32_t count, const VkEvent* events,
                      const VkDependencyInfo* infos) {
  device_of(commands).CmdWaitEvents2(commands, count, events, infos);
  for (uint32_t i = 0; i < count; ++i) follow(commands, infos[i], true);
}

const Intercepts intercepts{
    {"vkCmdPipelineBarrier", barrier},
    {"vkCmdPipelineBarrier2", barrier2},
    {"vkCmdWaitEvents", wait_for_events},
    {"vkCmdWaitEvents2", wait_for_events2},
};

}  // namespace
}  // namespace tileproof::layer
