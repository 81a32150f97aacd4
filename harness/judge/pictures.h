#pragma once

#include <span>

#include "base/picture.h"
#include "judge/finding.h"
#include "judge/lanes.h"

namespace tileproof {

// Light as an 8-bit display level: Reinhard's curve, then gamma 2.2.
uint8_t display_level(double light);
Picture display(const Image& lighting, int sample = 0);
// An attachment's first three channels as they are stored, or its one channel in grey.
Picture raw_view(const Image& image, int sample = 0);
// The lanes of one field: a colour for each integer, a ramp for one number, RGB for several.
Picture false_colour(std::span<const Lane> lanes, const Images& images, int sample);

// Wrong pixels in red and unchecked ones in yellow, over a dim copy of the picture.
Picture difference_view(const Picture& picture, const std::vector<Mark>& marks);

}  // namespace tileproof
