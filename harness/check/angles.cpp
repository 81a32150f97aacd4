#include "check/angles.h"

#include <cmath>

#include "check/rules.h"
#include "model/text.h"

namespace tileproof {
namespace {

// Halfway between rounding to nearest and truncating, which doubles the mean.
constexpr double kNoticeablyWorse = 1.5;

}  // namespace

AngularError angular_error(std::span<const Vec3> directions, const Image& decoded) {
  AngularError error;
  for (size_t i = 0; i < directions.size(); ++i) {
    const Vec4 got = decoded.values(i);
    const double angle = degrees_between(directions[i], normalized({got[0], got[1], got[2]}));
    const double degrees = std::isnan(angle) ? 180 : angle;
    error.mean += degrees / static_cast<double>(directions.size());
    error.worst = std::max(error.worst, degrees);
  }
  return error;
}

Finding is_as_precise(const AngularError& measured, const AngularError& nearest) {
  if (measured.worst > 2 * nearest.worst) {
    return failure(Basis::spec,
                   text("a normal is off by {:.3g} degrees; this encoding allows {:.3g}",
                        measured.worst, 2 * nearest.worst),
                   rules::kOutput);
  }
  if (measured.mean <= kNoticeablyWorse * nearest.mean) return {};
  return warning(
      text("normals are off by {:.3g} degrees on average, where rounding to the nearest "
           "code gives {:.3g}; the device rounds another way, which is legal",
           measured.mean, nearest.mean));
}

}  // namespace tileproof
