#pragma once

#include "gpu/frame_job.h"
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
  Capture run_and_read_back(PassCache& passes, const StripReader& reader,
                            const std::function<void(Encoder&)>& work);

 private:
  struct Descriptors {
    const PipelineLayout* layout = nullptr;
    int buffer = kUnused;
    std::vector<BoundImage> images;

    bool operator==(const Descriptors&) const = default;
  };

  void add_buffers();
  void record(Encoder& encoder, const Pass& pass);
  void record(Encoder& encoder, const Dispatch& dispatch);
  void prepare_textures(Encoder& encoder, const Scope& scope);
  void record_subpass(Encoder& encoder, const Scope& scope, const Scope::Subpass& subpass);
  void record_clear(Encoder& encoder, const Scope& scope, const Step& step, const ClearRect& clear);
  Descriptors descriptors_of(const Invocation& invocation);
  Descriptors descriptors_of(const Scope& scope, const Step& step, const Draw& draw);
  void bind(Encoder& encoder, const Descriptors& descriptors) const;

  const Device& device_;
  FrameResources& resources_;
  const FrameJob& job_;
  const Plan& plan_;
  const RenderPath& path_;
  std::unique_ptr<FrameImages> own_images_;
  FrameImages& images_;
  std::vector<HostSpan> buffers_;
  std::vector<bool> is_written_;  // For each buffer.
};

}  // namespace tileproof::gpu
