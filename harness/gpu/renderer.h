#pragma once

#include <memory>

#include "gpu/choose_device.h"
#include "gpu/counters.h"
#include "gpu/device_info.h"
#include "gpu/fetching.h"
#include "gpu/merge_feedback.h"
#include "gpu/timed_frame.h"
#include "plan/path.h"
#include "plan/plan.h"
#include "plan/recording.h"
#include "plan/strips.h"

// The whole of the GPU layer, with no Vulkan in sight. Every plan that it is given must be valid.
namespace tileproof::gpu {

// Throws CannotRun. Like a Renderer, it says on standard error which drivers did not load.
std::vector<DeviceInfo> list_devices();
// The validation layer's messages about this thread's calls since the last time it asked.
std::vector<std::string> take_validation_messages();

class Renderer {
 public:
  // `profiling` enables the extensions that only measurements use.
  Renderer(const std::string& device, bool validate, bool profiling = false);
  ~Renderer();

  const DeviceInfo& device() const;

  // Any thread may call these. They throw Unsupported, DriverError and DeviceLost.
  void require_support(const Plan& plan, Path path, const Recording& recording = {}) const;
  Capture render(const Plan& plan, Path path, const Recording& recording = {},
                 Fetching fetching = {});
  // The images go to `reader`, and the result has the rest.
  Capture render_in_strips(const Plan& plan, Path path, const Recording& recording,
                           const StripReader& reader, Fetching fetching = {});
  // What the driver says of the first render pass object of the plan's first pass.
  MergeFeedback merge_feedback(const Plan& plan, Path path, const Recording& recording = {}) const;
  // To a capture tool, what was rendered since the last call is one frame.
  void end_captured_frame();
  // Frees those that no frame is using.
  void forget_pipelines();

  // Each vkCmd… of core Vulkan, and whether it has been recorded, under any of its names.
  std::map<std::string, bool> core_commands() const;

  // The case whose frame is on the GPU, by its thread's activity(), or -1.
  long case_on_gpu() const;

  // For one thread, on a renderer that is open for profiling. The plan must outlive the result.
  TimedFrame timed(const Plan& plan, Path path);
  // VK_KHR_performance_query. There are none where it is not offered.
  std::vector<CounterInfo> list_counters() const;
  std::vector<double> read_counters(const std::vector<CounterInfo>& counters, const Plan& plan,
                                    Path path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tileproof::gpu
