#include "gpu/resident_frame.h"

namespace tileproof::gpu {
namespace {

void wait_for_earlier_commands(VkCommandBuffer commands) {
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0, nullptr);
}

}  // namespace

ResidentFrame::ResidentFrame(Renderer::State& renderer, FrameJob& job)
    : device_(renderer.device),
      job_(job),
      resources_(device_),
      recorder_(device_, resources_, renderer.passes, renderer.pipelines) {
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0,
                                     device_.queue_family};
  pool_ = TILEPROOF_CREATE(device_, CommandPool, pool);
  fence_ = TILEPROOF_CREATE(device_, Fence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  job.create_targets(recorder_);
  job.record_passes(recorder_);
  recorder_.finish();
}

VkCommandBuffer ResidentFrame::record(const std::function<void(VkCommandBuffer)>& body) {
  VkCommandBuffer& commands = recorder_.commands;
  const VkCommandBufferAllocateInfo allocation{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               nullptr, pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(vkAllocateCommandBuffers(device_, &allocation, &commands), "vkAllocateCommandBuffers");
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
  body(commands);
  check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
  resources_.uploads.flush();
  return commands;
}

void ResidentFrame::record_frames(int frames) {
  wait_for_earlier_commands(recorder_.commands);
  for (int frame = 0; frame < frames; ++frame) job_.record_passes(recorder_);
  wait_for_earlier_commands(recorder_.commands);
}

void ResidentFrame::submit(VkCommandBuffer commands, const void* next) {
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = next,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands};
  check(vkQueueSubmit(device_.queue, 1, &info, fence_), "vkQueueSubmit");
  check(vkWaitForFences(device_, 1, fence_.address(), VK_TRUE, UINT64_MAX), "vkWaitForFences");
  check(vkResetFences(device_, 1, fence_.address()), "vkResetFences");
}

}  // namespace tileproof::gpu
