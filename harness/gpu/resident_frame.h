#pragma once

#include <functional>

#include "gpu/frame_job.h"
#include "gpu/renderer_state.h"

namespace tileproof::gpu {

// A frame's images and buffers, kept so that commands which draw it can be submitted many times.
class ResidentFrame {
 public:
  // Renders it once, which leaves each image in the layout that every later frame leaves it in.
  ResidentFrame(Renderer::State& renderer, FrameJob& job);

  // A command buffer that lives as long as this object, of whatever `body` records.
  VkCommandBuffer record(const std::function<void(VkCommandBuffer)>& body);
  // Inside `body`: frames in a row, which overlap nothing that is recorded before or after them.
  void record_frames(int frames);
  // Waits until it has run. `next` extends the VkSubmitInfo.
  void submit(VkCommandBuffer commands, const void* next = nullptr);

  const Recorder& recorder() const { return recorder_; }

 private:
  const Device& device_;
  FrameJob& job_;
  FrameResources resources_;
  Recorder recorder_;
  Handle<VkCommandPool> pool_;
  Handle<VkFence> fence_;
};

}  // namespace tileproof::gpu
