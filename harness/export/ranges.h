#pragma once

#include "reference/expected.h"

// Makes one range of codes out of several that the reference gives.
namespace tileproof::exporting {

// Within the format's numbers, unless the range lies beyond them already.
void widen(const Channel& channel, int64_t by, TexelRange& range, int c);
void take_in(const FormatInfo& format, const TexelRange& other, TexelRange& range);
// Each sample gets one range that holds all of its outcomes.
std::vector<ExpectedImage> without_alternatives(const Expected& expected);
// For an image that has taken in a program's results for several inputs.
void allow_for_what_was_not_tried(const ExpectedImage& likeliest, bool has_textures,
                                  ExpectedImage& image);

}  // namespace tileproof::exporting
