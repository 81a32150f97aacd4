#pragma once

#include "plan/path.h"
#include "plan/plan.h"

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

// A frame with its pipelines compiled, to be submitted again and again. The plan must outlive it.
class TimedFrame {
 public:
  TimedFrame(Context& context, const Plan& plan, Path path);
  ~TimedFrame();

  // Allocates its images, renders it once, and records `frames` more of it.
  void load(int frames);
  void unload();
  // While it is loaded: the time of one frame, as the mean of those recorded.
  Elapsed run();
  // While it is loaded: VK_QCOM_tile_properties on its first framebuffer.
  std::optional<TileShape> tile_shape() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tileproof::gpu
