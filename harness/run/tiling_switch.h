#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/names.h"
#include "gpu/device_info.h"

// Some drivers choose for each pass between rendering in tiles and straight to memory, and document
// a variable that forces the choice. They read it once, so each mode needs a process of its own.
namespace tileproof {

// In the order of a run. Each process begins a driver's trace file anew, so tiled comes last.
TILEPROOF_ENUM(Mode, direct, tiled)

using Variables = std::map<std::string, std::string>;

// How a run uses its driver's switch.
struct Rendering {
  // Both, or the one that the user chose, or none if the user's settings leave it to the driver.
  std::vector<Mode> modes;
  Variables user_settings;

  bool operator==(const Rendering&) const = default;
};

// Empty if the driver has no switch.
std::optional<Rendering> rendering_on(const DeviceInfo& device);

// What puts a process into this mode, on every driver whose mode the user has left open.
Variables variables_for(Mode mode);

// The user's settings, or "no setting".
std::string settings_in_words(const Rendering& rendering);

}  // namespace tileproof
