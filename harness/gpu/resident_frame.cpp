#include "gpu/resident_frame.h"

namespace tileproof::gpu {
namespace {

void wait_for_earlier_commands(const Encoder& encoder) {
  encoder.record(&DeviceTable::CmdPipelineBarrier, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 0, nullptr);
}

}  // namespace

ResidentFrame::ResidentFrame(Context& context, const std::vector<const FrameJob*>& jobs)
    : context_(context), resources_(context.device, 0) {
  for (const FrameJob* job : jobs) {
    DeviceFrame& picture = pictures_.empty()
                               ? pictures_.emplace_back(context.device, resources_, *job)
                               : pictures_.emplace_back(*job, pictures_[0]);
    render_once(picture);
  }
}

const Submission& ResidentFrame::record(const std::function<void(Encoder&)>& body) {
  Recorded& next = recorded_.emplace_back(context_.device, resources_, context_.passes, 0);
  body(next.encoder);
  next.submission.end();
  resources_.uploads.flush();
  return next.submission;
}

void ResidentFrame::record_frames(Encoder& encoder, int frames) {
  wait_for_earlier_commands(encoder);
  for (int frame = 0; frame < frames; ++frame) {
    // As an engine's are. Turnip takes a pass that comes again in one command buffer for a new one.
    if (frame > 0) encoder.split(Split::command_buffer);
    pictures_[frames_recorded_++ % pictures_.size()].record_operations(encoder);
  }
  wait_for_earlier_commands(encoder);
}

void ResidentFrame::render_once(DeviceFrame& picture) {
  record([&](Encoder& encoder) { picture.record_operations(encoder); }).run();
}

Capture ResidentFrame::read_back(const StripReader& reader) {
  Turn turn(context_.queue);
  return pictures_[0].run_and_read_back(context_.passes, turn, reader, [](Encoder&) {});
}

VkFramebuffer ResidentFrame::first_framebuffer() const {
  const auto& framebuffers = recorded_[0].encoder.framebuffers();
  return framebuffers.empty() ? VK_NULL_HANDLE : framebuffers.front();
}

}  // namespace tileproof::gpu
