#pragma once

#include "judge/finding.h"
#include "reference/expected.h"

// Checks of whole pictures, which come after the staged comparison and never replace it.
namespace tileproof {

// A device's lighting, with the range that the reference allows for the device's own codes.
struct Lit {
  const Image& image;
  const ExpectedImage& allowed;
};

// The picture may differ from its golden only by what the device's legal codes explain: the gap
// between the reference's lighting of those codes and of the ideal ones.
Finding matches_golden(const Lit& lit, const Picture& golden, const Image& ideal);

// Two renderings of one frame. Different pipelines need not round alike, so a few pixels may differ
// by more than the lighting's own tolerance; a visible share of them may not.
Finding same_picture(const Lit& first, const Lit& second, const std::string& what);

// Bit for bit, where the same pipelines ran on the same data.
Finding identical(const Image& first, const Image& second, const std::string& what);
Finding is_one_colour(const Image& image, const std::string& what);

// The largest difference of any channel within an area, in display levels.
int worst_difference(const Picture& first, const Picture& second, Rect area);

}  // namespace tileproof
