#pragma once

#include <functional>

#include "gpu/device_frame.h"

namespace tileproof::gpu {

// A frame's images and buffers, kept so that commands which draw it can be submitted many times.
class ResidentFrame {
 public:
  // Renders it once, which leaves each image in the layout that every later frame leaves it in.
  ResidentFrame(Context& context, const FrameJob& job);

  // Whatever `body` records. It lives as long as this object.
  const Submission& record(const std::function<void(Encoder&)>& body);
  // Inside `body`: frames in a row, which overlap nothing that is recorded before or after them.
  void record_frames(Encoder& encoder, int frames);

  // Null under dynamic rendering.
  VkFramebuffer first_framebuffer() const;

 private:
  struct Recorded {
    Recorded(Context& context, FrameResources& resources)
        : submission(resources.commands, 0),
          encoder(context.device, resources, context.passes, submission) {}

    Submission submission;
    Encoder encoder;
  };

  Context& context_;
  FrameResources resources_;
  DeviceFrame frame_;
  std::deque<Recorded> recorded_;
};

}  // namespace tileproof::gpu
