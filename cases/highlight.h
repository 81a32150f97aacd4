#pragma once

#include "deferred/frame.h"

// A close-up of the highlight on a metal sphere, which shows every step of a quantised normal.
namespace tileproof::highlight {

inline constexpr int kPanel = 48;

// One square panel for each roughness, side by side. `centre` is the normal at the highlight.
Scene scene(const Vec3& centre, const std::vector<double>& roughnesses);
inline Rect panel(size_t index) { return {static_cast<int>(index) * kPanel, 0, kPanel, kPanel}; }

}  // namespace tileproof::highlight
