#pragma once

#include "reference/contents.h"

// What resolves, copies and blits may make of an image that a device stored.
namespace tileproof::reference {

// The result of a resolve in the given mode.
ExpectedImage resolve(const Image& samples, ResolveMode mode);
Expected any_one_sample(const Image& samples);
// The result of a resolve whose mode is the driver's choice: any one sample of an integer format,
// and otherwise anything between the samples.
Expected resolve_in_any_mode(const Image& samples);
// A resolve leaves what was there outside its area, and is undefined where one of its samples is.
void confine_resolve(Expected& resolved, Rect area, const Contents& samples,
                     const ExpectedImage& before);

ExpectedImage copy(const Contents& source);
ExpectedImage blit(const Contents& source, Size size, bool mirrored);

}  // namespace tileproof::reference
