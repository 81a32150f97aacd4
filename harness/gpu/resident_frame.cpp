#include "gpu/resident_frame.h"

namespace tileproof::gpu {
namespace {

void wait_for_earlier_commands(const Encoder& encoder) {
  encoder.record(&DeviceTable::CmdPipelineBarrier, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0, nullptr);
}

}  // namespace

ResidentFrame::ResidentFrame(Context& context, const FrameJob& job)
    : context_(context), resources_(context.device, 0), frame_(context.device, resources_, job) {
  record([&](Encoder& encoder) { frame_.record_poison(encoder); }).run();
  record([&](Encoder& encoder) { frame_.record_operations(encoder); }).run();
}

const Submission& ResidentFrame::record(const std::function<void(Encoder&)>& body) {
  Recorded& next = recorded_.emplace_back(context_, resources_);
  body(next.encoder);
  next.submission.end();
  resources_.uploads.flush();
  return next.submission;
}

void ResidentFrame::record_frames(Encoder& encoder, int frames) {
  wait_for_earlier_commands(encoder);
  for (int frame = 0; frame < frames; ++frame) frame_.record_operations(encoder);
  wait_for_earlier_commands(encoder);
}

VkFramebuffer ResidentFrame::first_framebuffer() const {
  const auto& framebuffers = recorded_[1].encoder.framebuffers();
  return framebuffers.empty() ? VK_NULL_HANDLE : framebuffers.front().get();
}

}  // namespace tileproof::gpu
