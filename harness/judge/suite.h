#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/device_info.h"
#include "judge/case_result.h"

// All that the runner knows of the cases and of Vulkan.
namespace tileproof {

struct CaseInfo {
  std::string name;                           // Group.case/variant
  std::map<std::string, std::string> traits;  // The variant's options, `path` among them.
  bool quick = false;
};

struct LayoutIdentity {
  std::string name;
  std::string hash;
};

// The cases of one run, in a stable order that keeps each group together. Touches no driver.
class Suite {
 public:
  // The built-in cases, or those that apply to the layout in a bundle file. Throws BadInput.
  explicit Suite(const std::optional<std::string>& bundle_file = {});
  ~Suite();

  const std::vector<CaseInfo>& cases() const;
  LayoutIdentity layout() const;

  struct State;
  const State& state() const { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

// An open device.
class Session {
 public:
  // `device` is an index, part of a name in any letter case, or empty for the best device.
  // Throws BadInput if it names none or several, and CannotRun.
  Session(const std::string& device, bool validate);
  ~Session();

  const DeviceInfo& device() const;

  // Gives pass, warn, skip or fail, and throws DeviceLost. Several threads may call it at once:
  // they compile and check side by side, and take turns on the GPU.
  CaseResult run(const Suite& suite, size_t case_index);

  // The case whose frame is on the GPU, or -1. Safe in a signal handler.
  long case_on_gpu() const;

  struct State;
  State& state() { return *state_; }

 private:
  std::unique_ptr<State> state_;
};

// Throws CannotRun where there is no loader or no device.
std::vector<DeviceInfo> list_devices();

// The reference's picture of each fixed scene, by name. Needs no device.
std::map<std::string, Picture> render_goldens();

}  // namespace tileproof
