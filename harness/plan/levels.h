#pragma once

#include "plan/plan.h"

// Probes write one of eight levels to each channel, which legal rounding cannot confuse.
namespace tileproof {

inline constexpr uint32_t kTopLevel = 7;

// The channels too narrow for eight levels, which take only the two end points.
uint8_t narrow_channels(Format format);
// The distance between levels in an integer format: the widest that fits.
uint32_t integer_step(Format format);
Vec4 level_value(Format format, const Codes& levels);

// What an attachment holds before its first pass, so that stale or unwritten texels show. Colour
// with one sample holds a pattern of levels; what only a clear can fill holds one value.
bool has_poison_pattern(const Plan& plan, int attachment);
Vec4 poison_value(Format format);
Image poison(const Plan& plan, int attachment);

}  // namespace tileproof
