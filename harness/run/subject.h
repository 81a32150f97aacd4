#pragma once

#include "run/results.h"

namespace tileproof {

// What a results.json or measurements.json is about. Reports join files only if these agree.
struct Subject {
  std::string build;
  LayoutIdentity layout;
  std::optional<DeviceInfo> device;
  bool dry_run = false;
};

// Empty if the file is not there, or does not say.
std::optional<Subject> subject_of_file(const std::string& path);

// Such as "another driver (llvmpipe …)", of `theirs`. Empty if the two agree.
std::string what_differs(const Subject& theirs, const Subject& ours);

}  // namespace tileproof
