#pragma once

#include "gpu/arguments.h"
#include "gpu/queries.h"
#include "gpu/supplies.h"
#include "plan/strips.h"

namespace tileproof::gpu {

// A job's images and buffers on the device, and the commands that work on them.
class DeviceFrame {
 public:
  DeviceFrame(const Device& device, FrameResources& resources, const FrameJob& job);
  // On the images of another, whose plan has the same ones.
  DeviceFrame(const FrameJob& job, const DeviceFrame& other);

  // The three parts of a frame, in order. Measurements repeat and time the second.
  void record_poison(Encoder& encoder);
  void record_operations(Encoder& encoder);
  // Submits what `work` records, and then reads back. The images go to `reader`, and the result
  // has the rest.
  Capture run_and_read_back(PassCache& passes, Turn& turn, const StripReader& reader,
                            const std::function<void(Encoder&)>& work);

  // In place of the first part, for another run that something else orders after the last.
  void record_fresh_start(Encoder& encoder);

 private:
  friend class PassRecorder;

  void add_buffers();
  void record(Encoder& encoder, const Copy& copy);
  void record(Encoder& encoder, const Blit& blit);
  void record(Encoder& encoder, const Resolve& resolve);
  void record(Encoder& encoder, const Dispatch& dispatch);
  std::pair<Surface, Surface> ends_of(const ViewTransfer& transfer);
  void prepare_textures(Encoder& encoder, const Invocation& invocation, VkPipelineStageFlags stage);
  // Without the attachments that it reads.
  Arguments arguments_of(const Invocation& invocation);

  const Device& device_;
  FrameResources& resources_;
  const FrameJob& job_;
  const Plan& plan_;
  std::unique_ptr<FrameImages> own_images_;
  FrameImages& images_;
  Supplies supplies_;
  Queries queries_;
  std::vector<HostSpan> buffers_;
};

}  // namespace tileproof::gpu
