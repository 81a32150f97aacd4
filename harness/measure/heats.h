#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

// Frames that take turns are in memory together. A family too large for that sits in several heats.
namespace tileproof::measure {

// Of the images of one heat, unless it is a single frame. Each comparison of two frames of the
// default layout fits at the default size.
inline constexpr int64_t kHeatBytes = int64_t{512} << 20;

struct HeatSteps {
  std::function<void(size_t frame)> load;  // Throws DriverError.
  std::function<void()> time_and_unload;   // All that are loaded.
  std::function<void(size_t frame, const std::string& why)> skip;
};

// Takes the frames in order, by the bytes of their images. A heat also ends where memory runs out,
// and a frame that does not fit even alone is skipped.
void in_heats(std::span<const int64_t> bytes, const HeatSteps& steps);

std::string does_not_fit(const std::exception& refusal);

}  // namespace tileproof::measure
