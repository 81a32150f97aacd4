#pragma once

#include "plan/path.h"
#include "plan/plan.h"

// Logical bytes: what a frame's operations name, before any cache or compression.
namespace tileproof::measure {

// Without padding: 24-bit depth has 24.
int bits_of(Format format, int samples = 1);
int tile_count(Size size, Size tile);

// One frame on one path.
struct Traffic {
  int render_passes = 0;
  int colour_bits_per_pixel = 0;  // In the widest pass, over all samples.
  int bits_per_pixel = 0;         // Likewise, with depth and stencil.
  int64_t load_bytes = 0;
  int64_t store_bytes = 0;
  int64_t resolve_bytes = 0;
  int64_t texture_bytes = 0;
  int64_t copy_bytes = 0;

  int64_t total_bytes() const {
    return load_bytes + store_bytes + resolve_bytes + texture_bytes + copy_bytes;
  }
  int64_t bytes_per_tile(Size tile) const {
    return int64_t{bits_per_pixel} * tile.width * tile.height / 8;
  }
  double gb_per_second(double frame_rate) const {
    return static_cast<double>(total_bytes()) * frame_rate / 1e9;
  }
};

Traffic traffic_of(const Plan& plan, Path path);

}  // namespace tileproof::measure
