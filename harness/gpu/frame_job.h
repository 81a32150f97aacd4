#pragma once

#include "gpu/encoder.h"
#include "gpu/fetching.h"
#include "gpu/render_path.h"
#include "gpu/turns.h"

namespace tileproof::gpu {

// A device, and what all frames on it share.
struct Context {
  Context(const Instance& instance, VkPhysicalDevice physical, bool profiling,
          Scribe* scribe = nullptr)
      : device(instance, physical, profiling, scribe),
        passes(device),
        pipelines(device),
        queue(device) {}

  Device device;
  PassCache passes;
  Pipelines pipelines;
  SharedQueue queue;
};

// A plan made ready for one path: cut into render pass instances, with its pipelines compiled. None
// of that needs a turn on the GPU. The plan must outlive it.
class FrameJob {
 public:
  // A dispatch has only the pipeline.
  struct Prepared {
    Pipeline pipeline;
    DrawState state;
    way::State level{};  // How much of that its pipeline leaves to commands.
    VertexLayout vertices;
    int samples = 1;
  };

  // Throws Unsupported.
  FrameJob(Context& context, const Plan& plan, Path path, Recording recording,
           Fetching fetching = {});
  FrameJob(const FrameJob&) = delete;
  FrameJob& operator=(const FrameJob&) = delete;

  const Plan& plan() const { return plan_; }
  const RenderPath& path() const { return path_; }
  const Recording& recording() const { return recording_; }
  const Ways& ways() const { return recording_.ways; }
  const std::vector<Plane>& planes() const { return planes_; }
  const std::vector<Scope>& scopes_of(const Pass& pass) const { return scopes_.at(&pass); }
  const Prepared& of(const Invocation& invocation) const { return prepared_.at(&invocation); }
  const Pipeline& pipeline_of(const Blit& blit) const { return blitters_.at(&blit); }
  bool is_written(size_t buffer) const { return is_written_[buffer]; }
  bool draws_store() const { return draws_store_; }
  // Its first rows. Empty unless the plane starts with a pattern.
  const Image& poison_pattern(size_t plane) const { return patterns_[plane]; }
  bool is_fetched(int plane) const;
  bool is_fetched_plainly(int plane) const;
  // Null unless a shader reads the plane back.
  const Pipeline& reader(size_t plane) const { return readers_[plane]; }

 private:
  struct Wanted {
    std::vector<PipelineKey> keys;
    std::vector<Pipeline*> places;
  };

  PipelineKey key_of(const Invocation& invocation, Read read) const;
  void prepare(Context& context, const Scope& scope, size_t subpass, Wanted& wanted);
  void prepare_planes(Wanted& wanted);

  const Plan& plan_;
  const RenderPath& path_;
  const Recording recording_;
  const Fetching fetching_;
  std::vector<Plane> planes_;
  std::map<const Pass*, std::vector<Scope>> scopes_;
  std::map<const Invocation*, Prepared> prepared_;
  std::map<const Blit*, Pipeline> blitters_;
  std::vector<Image> patterns_;
  std::vector<Pipeline> readers_;
  std::vector<bool> is_written_;  // For each buffer.
  bool draws_store_ = false;
};

}  // namespace tileproof::gpu
