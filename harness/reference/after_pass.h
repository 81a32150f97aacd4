#pragma once

#include "plan/plan.h"
#include "reference/expected.h"

// What resolves and later passes may make of an image that a device stored.
namespace tileproof::reference {

// The result of a resolve in the given mode.
ExpectedImage resolve(const Image& samples, ResolveMode mode);
Expected any_one_sample(const Image& samples);
// The result of a resolve whose mode is the driver's choice: any one sample of an integer format,
// and otherwise anything between the samples.
Expected resolve_in_any_mode(const Image& samples);

// A resolve leaves the poison outside its area, and is undefined where one of its samples is.
void confine_resolve(ExpectedImage& resolved, Rect area, const Expected& samples, int attachment);

// `packed` lists the channels that hold packed bits.
ExpectedImage post_process(const Image& source, PostKind kind, uint8_t packed);

}  // namespace tileproof::reference
