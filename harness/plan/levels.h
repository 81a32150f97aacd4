#pragma once

#include "plan/plan.h"

// Probes write one of eight levels to each channel, which legal rounding cannot confuse.
namespace tileproof {

inline constexpr uint32_t kTopLevel = 7;

// The channels too narrow for eight levels, which take only the two end points.
uint8_t narrow_channels(Format format);
// The same for a step's outputs, with four bits for each location.
uint32_t narrow_channels(const Plan& plan, const Step& step);
// The distance between levels in an integer format: the widest that fits.
uint32_t integer_step(Format format);
// The same as a value of one channel. Where no step fits them all, each spreads over its own width.
double level_step(Format format, int channel);
Vec4 level_value(Format format, const Codes& levels);

// Whether an image starts with a pattern of levels. Otherwise a clear gives it one value.
bool has_poison_pattern(const ImageSpec& image);
Vec4 poison_value(Format format);
// What the plane with that index holds before the first operation.
Image first_contents(const Plan& plan, int index);
// The same for the top of an image's plane. The rows below repeat these.
Image first_rows(const Plan& plan, int index);

}  // namespace tileproof
