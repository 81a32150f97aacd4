#pragma once

#include <memory>

#include "gpu/device_info.h"
#include "gpu/merge_feedback.h"
#include "plan/path.h"
#include "plan/plan.h"

// The whole of the GPU layer, with no Vulkan in sight.
namespace tileproof::gpu {

// Throws CannotRun.
std::vector<DeviceInfo> list_devices();
// An index, part of a name, or nothing for the best device. Throws BadInput.
const DeviceInfo& choose_device(const std::vector<DeviceInfo>& devices, const std::string& wanted);
// The validation layer's messages about this thread's calls since the last time it asked.
std::vector<std::string> take_validation_messages();

class Renderer {
 public:
  // `profiling` enables the extensions that only measurements use.
  Renderer(const std::string& device, bool validate, bool profiling = false);
  ~Renderer();

  const DeviceInfo& device() const;

  // Any thread may call these. They throw Unsupported, DriverError and DeviceLost.
  void require_support(const Plan& plan, Path path) const;
  Capture render(const Plan& plan, Path path, long owner = -1);
  // What the driver says of the plan's first pass, on a path that uses render pass objects.
  MergeFeedback merge_feedback(const Plan& plan, Path path) const;

  // Frees those that no frame is using.
  void forget_pipelines();
  bool can_attach(Format format) const;
  // The owner of the frame that is on the GPU, or -1.
  long owner_on_gpu() const;

  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

}  // namespace tileproof::gpu
