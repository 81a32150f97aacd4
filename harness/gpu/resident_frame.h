#pragma once

#include <functional>

#include "gpu/device_frame.h"

namespace tileproof::gpu {

// A frame's images and buffers, kept so that commands which draw it can be submitted many times.
class ResidentFrame {
 public:
  // The jobs are pictures that take turns in the same images. Each is rendered once, which leaves
  // each image in the layout that every later frame leaves it in. Turnip also needs two submissions
  // before it chooses between tiled and direct rendering by what a pass has drawn.
  ResidentFrame(Context& context, const std::vector<const FrameJob*>& jobs);

  // Whatever `body` records. It lives as long as this object.
  const Submission& record(const std::function<void(Encoder&)>& body);
  // Inside `body`: frames in a row, which overlap nothing that is recorded before or after them.
  // They go on from the last picture that was recorded.
  void record_frames(Encoder& encoder, int frames);
  // Renders the first picture once more, in commands that have never been submitted.
  void render_first_picture() { render_once(pictures_[0]); }
  void record_poison(Encoder& encoder) { pictures_[0].record_poison(encoder); }
  // What the images hold. No recorded frame may run after it.
  Capture read_back(const StripReader& reader);

  // Null under dynamic rendering.
  VkFramebuffer first_framebuffer() const;

 private:
  void render_once(DeviceFrame& picture);

  Context& context_;
  FrameResources resources_;
  std::deque<DeviceFrame> pictures_;
  size_t frames_recorded_ = 0;
  std::deque<Recorded> recorded_;
};

}  // namespace tileproof::gpu
