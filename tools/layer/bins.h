// How a tiler with large bins would divide a pass. The grid starts at the framebuffer's origin.
#pragma once

#include "pass.h"
#include "rects.h"

namespace tileproof::layer {

VkExtent2D bin_size(int bits_per_pixel);  // With every sample counted.
VkExtent2D bin_size(const Pass& pass);

// Whether the render area crosses a seam.
bool is_binned(const Pass& pass);

// These are parts of the render area. The last two are empty unless it crosses a seam.
VkRect2D bin_at(const Pass& pass, VkOffset2D pixel);
VkRect2D last_bin(const Pass& pass);
VkRect2D past_first_seam(const Pass& pass);  // To its right if there is an upright one, else below.

}  // namespace tileproof::layer
