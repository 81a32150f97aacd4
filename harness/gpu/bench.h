#pragma once

#include <memory>

#include "gpu/scope.h"
#include "model/device_info.h"
#include "model/merge_feedback.h"
#include "model/path.h"

// The GPU layer as a measurement sees it: one thread, and no Vulkan in sight. Everything here may
// throw Unsupported, DriverError and DeviceLost.
namespace tileproof::gpu {

// The render pass instances that a path makes of a plan. Needs no device.
std::vector<Scope> scopes_on(Path path, const Plan& plan);
bool reads_textures(Path path);

// A device that is open for profiling.
class Bench {
 public:
  // Throws BadInput and CannotRun, as a Renderer does.
  Bench(const std::string& device, bool validate);
  ~Bench();

  const DeviceInfo& device() const;
  Capture render(const Plan& plan, Path path);
  // What the driver says of the plan's last subpass on the subpass path, if it says anything.
  std::optional<MergeFeedback::Subpass> merge_feedback(const Plan& plan) const;

  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

struct Elapsed {
  double wall_ms = 0;            // From submitting to the end of the wait.
  std::optional<double> gpu_ms;  // Between timestamps, where the queue has them.
};

struct TileShape {
  Size size;
  Size apron;
};

// A frame with its pipelines compiled, to be submitted again and again. The plan must outlive it,
// and all its passes must fit one command buffer.
class TimedFrame {
 public:
  TimedFrame(Bench& bench, const Plan& plan, Path path);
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

struct CounterInfo {
  std::string name;
  std::string description;
  std::string unit;
  uint32_t index = 0;
  int storage = 0;  // A VkPerformanceCounterStorageKHR.
};

// VK_KHR_performance_query's counters; none where it is not offered.
std::vector<CounterInfo> list_counters(Bench& bench);
// Their values over one frame.
std::vector<double> read_counters(Bench& bench, const std::vector<CounterInfo>& counters,
                                  const Plan& plan, Path path);

}  // namespace tileproof::gpu
