#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/device_info.h"
#include "judge/case_result.h"
#include "plan/path.h"

// All that the runner knows of the cases and of Vulkan.
namespace tileproof {

struct CaseInfo {
  std::string name;   // Group.case/variant
  Traits options;     // The variant's, `path` among them. They outrank the traits of its frames.
  std::string topic;  // The technique that the case is about, if an engine can do without it.
  bool quick = false;
  bool takes_any_layout = false;
  bool repeats_with_engine_functions = false;  // Its frames, after those with generated ones.
  std::string plain_name = name;               // Without the ways of recording that a run asks for.
};

struct LayoutIdentity {
  std::string name;
  std::string hash;
};

// What a user's layout renders with, by which reports tell the failures that touch it.
struct UsersLayout {
  std::vector<int> samples;
  std::vector<std::string> precisions;
  std::vector<std::string> formats;        // Of colour.
  std::vector<std::string> depth_formats;  // Empty if it leaves that open.
  std::map<std::string, std::string> functions;

  bool operator==(const UsersLayout&) const = default;
};

// Where a run's cases come from: the built-in suite if nothing is given.
struct SuiteSource {
  std::optional<std::string> bundle_file;  // Its layout, for the cases that take any.
  std::optional<std::string> frame_file;   // One case, Frame.file/<path>.
  std::optional<Path> path;                // In place of the one that the frame file names.
  std::vector<std::string> ways;  // Of recording, in place of each frame's own of their kinds.
  std::vector<uint32_t> seeds;    // A random frame for each, Explore.frame/<path>_seed_N.
};

struct Trial;

// The cases of one run, in a stable order that keeps each group together. Touches no driver.
class Suite {
 public:
  // Throws BadInput.
  explicit Suite(const SuiteSource& source = {});
  ~Suite();

  const std::vector<CaseInfo>& cases() const;
  // For a frame file: the name "frame", and a hash of what the file holds.
  LayoutIdentity layout() const;
  std::optional<UsersLayout> users_layout() const;

  // A case's frames are made before any of them runs, and depend only on the case and the device's
  // description. So these also serve a case that crashed, in a process with no driver.
  Traits traits(size_t case_index, const DeviceInfo& device) const;
  // A case has passed the same frame with generated functions before it gets to such a one.
  bool runs_engine_functions(size_t case_index, size_t frame, const DeviceInfo& device) const;
  size_t frame_count(size_t case_index, const DeviceInfo& device) const;
  std::string frame_file(size_t case_index, size_t frame, const DeviceInfo& device) const;

  Trial trial(size_t case_index, const DeviceInfo& device) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// A frame that belongs to no case.
struct Experiment {
  std::string frame;  // As a frame file has it.
  bool compiles_anew = false;
  bool may_be_slow = false;  // On a healthy device, so that it needs the whole timeout.
  bool is_dry = false;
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
  // they compile and check side by side, and take turns on the GPU. It keeps the case, the frame
  // and the call of the thread's activity() up to date.
  CaseResult run(const Suite& suite, size_t case_index);
  // The same with every rendering made and none judged. `pass` then only means that it ran.
  CaseResult rehearse(const Suite& suite, size_t case_index);

  // The same for a frame that a program has changed. The reference must find it free of undefined
  // behaviour before the device gets it. `number` stands for the case in activity().
  CaseResult run(const Experiment& experiment, size_t number);

  // Each command of core Vulkan, and whether a case has recorded it so far.
  std::map<std::string, bool> core_commands() const;

  // The case whose frame is on the GPU, or -1. Safe in a signal handler.
  long case_on_gpu() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws CannotRun where there is no loader or no device.
std::vector<DeviceInfo> list_devices();

// The JSON Schema of a frame file.
std::string frame_file_schema();

// The reference's picture of each fixed scene, by name. Needs no device.
std::map<std::string, Picture> render_goldens();

}  // namespace tileproof
