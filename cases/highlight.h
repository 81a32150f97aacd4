#pragma once

#include "deferred/deferred_frame.h"

// A close-up of the highlight on a metal sphere, which shows every step of a quantised normal.
namespace tileproof::highlight {

inline constexpr int kPanel = 48;

// One square panel for each roughness, side by side. `centre` is the normal at the highlight.
Scene scene(const Vec3& centre, const std::vector<double>& roughnesses);

// Whether the layout has a normal, and room for one more attachment to hold it unquantised.
bool can_unquantise(const Layout& layout);
// For the reference alone: it has no programs.
Layout with_float_normals(Layout layout);

}  // namespace tileproof::highlight
