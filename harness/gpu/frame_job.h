#pragma once

#include <map>

#include "gpu/recorder.h"

namespace tileproof::gpu {

// A plan made ready for one path: split into render pass instances, with its pipelines compiled.
class FrameJob {
 public:
  // Throws Unsupported.
  FrameJob(const Device& device, PassCache& passes, Pipelines& pipelines, const Plan& plan,
           Path path);

  // The three parts of a frame, in order. Measurements repeat and time the second.
  void create_targets(Recorder& recorder);
  void record_passes(Recorder& recorder);
  Capture finish(Recorder& recorder);

 private:
  std::vector<int> inputs_of(const Step& step, const Draw& draw) const;
  void compile(const Device& device, PassCache& passes, const Scope& scope, size_t subpass);
  DeviceImage& image_read_for(Recorder& recorder, const Scope& scope, int attachment);
  void prepare_textures(Recorder& recorder, const Scope& scope);
  void bind_inputs(Recorder& recorder, const Scope& scope, const Step& step, const Draw& draw);
  void record_subpass(Recorder& recorder, const Scope& scope, const Scope::Subpass& subpass);

  const Plan& plan_;
  const RenderPath& path_;
  Pipelines& pipelines_;
  std::vector<Scope> scopes_;
  std::map<const Draw*, std::pair<Pipeline, const PipelineLayout*>> compiled_;
  std::vector<Image> poison_;
  std::map<int, DeviceImage*> copies_;
  HostSpan materials_;
};

}  // namespace tileproof::gpu
