#include "judge/angles.h"

#include <cmath>

#include "base/text.h"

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

Finding is_as_precise(const AngularError& measured, const OctahedralCodes& codes) {
  // The worst is a whole step in both coordinates across the middle of a face, which is 1/√3 from
  // the centre. That moves the point by (1, 1, -2) steps.
  const double half = codes.step / 2;
  const double third = 1.0 / 3;
  const double allowed =
      degrees_between(normalized({third - half, third - half, third + 2 * half}),
                      normalized({third + half, third + half, third - 2 * half}));
  if (measured.worst > allowed) {
    return failure(Basis::spec, Rule::output,
                   text("a normal is off by {:.3g} degrees; this encoding allows {:.3g}",
                        measured.worst, allowed));
  }
  if (measured.mean <= kNoticeablyWorse * codes.nearest_mean) return {};
  return warning(Rule::nearest_code,
                 text("normals are off by {:.3g} degrees on average, where rounding to the nearest "
                      "code gives {:.3g}; the device rounds another way, which is legal",
                      measured.mean, codes.nearest_mean));
}

}  // namespace tileproof
