#pragma once

#include "reference/contents.h"

// What resolves, copies and blits may make of an image that a device stored.
namespace tileproof::reference {

// The result of a resolve in the given mode.
ExpectedImage resolve(const Image& samples, ResolveMode mode);
Expected any_one_sample(const Image& samples);
// Anything between the samples, as a resolve in any mode and of any precision gives.
ExpectedImage between_samples(const Image& samples);
// The average of an sRGB image's codes, with no conversion to linear.
ExpectedImage average_of_encoded(const Image& samples);
// A resolve leaves what was there outside its area, and is undefined where one of its samples is.
void confine_resolve(Expected& resolved, Rect area, const Contents& samples,
                     const ExpectedImage& before);

// An image of this size that holds a region of another, and zeros around it.
Contents moved(const Contents& source, Region region, Size size);

// These two change a region of what their target holds.
ExpectedImage copy(const Contents& source, Region region, ExpectedImage target);
ExpectedImage blit(const Contents& source, Region region, const Blit& how, ExpectedImage target,
                   bool is_lenient = false);

}  // namespace tileproof::reference
