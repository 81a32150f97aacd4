#pragma once

#include <optional>

#include "reference/contents.h"
#include "reference/texel.h"

// What a sampler or a blit may make of an image, at coordinates that are known only as ranges.
namespace tileproof::reference {

// Coordinates snap to 4 bits of a texel at worst, and levels of detail to 4 bits of a level
// (limits-subTexelPrecisionBits, limits-mipmapPrecisionBits).
inline constexpr double kSubtexel = 1.0 / 16;

struct Sampler {
  Filter filter = Filter::nearest;
  bool repeats = false;
  bool is_lenient = false;
  bool has_border = false;
  Point offset;  // In whole texels of each level.
};

// The least range that holds both, with the first one's value.
Real either(const Real& likely, const Real& other);

// From the change of the coordinates, in texels, along one axis of the picture.
Real scale_factor(const Real& across, const Real& down);
Real level_of_detail(const Real& scale, bool is_lenient);
// Of an array, unless that is open.
std::optional<size_t> layer_at(const Real& coordinate, size_t layers);

// The coordinates count texels, whose centres lie at halves.
Real4 sample(const Image& image, const Real& x, const Real& y, Sampler sampler);
// The coordinates run from 0 to 1 over each of the levels.
Real4 sample_levels(std::span<const Contents> levels, const Real& u, const Real& v, const Real& lod,
                    Filter between_levels, Sampler sampler);
// With the nearest texel of the six faces.
Real4 sample_cube(std::span<const Contents> faces, const Real3& direction);
// From 0 where `incoming` fails against each texel that the filter may take, to 1 where it passes.
Real sample_comparing(const Image& depths, const Real& x, const Real& y, Compare test,
                      const Real& incoming, Sampler sampler);

}  // namespace tileproof::reference
