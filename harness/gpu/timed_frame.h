#pragma once

#include "plan/path.h"
#include "plan/plan.h"
#include "plan/strips.h"

// Everything here may throw Unsupported, DriverError and DeviceLost, and is for one thread.
namespace tileproof::gpu {

struct Context;

struct Elapsed {
  double wall_ms = 0;  // From submitting to the end of the wait.
  double gpu_ms = 0;   // Between timestamps; 0 where the queue has none.
};

struct TileShape {
  Size size;
  Size apron;
};

// A frame with its pipelines compiled, to be submitted again and again. Its plans must outlive it.
class TimedFrame {
 public:
  TimedFrame(Context& context, const Plan& plan, Path path);
  ~TimedFrame();

  // Allocates its images, renders each picture once, and records samples of so many frames. `other`
  // has the same images, and the two alternate within and between samples, starting with its own.
  void load(const Plan& other, int frames);

  // The rest are for when it is loaded. This is one sample: the mean time of its frames.
  Elapsed run();
  // VK_QCOM_tile_properties on its first framebuffer.
  std::optional<TileShape> tile_shape() const;
  // What samples leave when they are submitted again, over its own picture: `other`, if they draw
  // and alternate. It is given as by Renderer::render_in_strips. No sample may precede or follow.
  Capture outcome_of_samples(const StripReader& reader);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tileproof::gpu
