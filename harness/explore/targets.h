#pragma once

#include "explore/sketch.h"

// The images of a random frame.
namespace tileproof::explore {

// What some passes draw to.
struct Targets {
  Size size;
  int samples = 1;  // Of the images.
  uint8_t view_mask = 0;
  std::optional<Rect> area;
  std::vector<int> colours;
  int depth = kUnused;
  int stencil = kUnused;
};

Size random_size(Sketch& sketch);
int random_samples(Sketch& sketch);
Format random_colour_format(Sketch& sketch);
Format random_depth_format(Sketch& sketch, bool with_stencil);
Vec4 random_clear_value(Sketch& sketch, int view, bool may_be_rough);

// Returns a view of that size, which may be a level, a layer or a face of a larger image. It has
// at least `wanted.layers` layers from its own on.
int add_random_image(Sketch& sketch, ImageSpec wanted);

Targets add_main_targets(Sketch& sketch);
// One small image of one sample, for later passes to sample.
Targets add_side_target(Sketch& sketch, const std::string& name, Format format);

// Whether every device can filter and blend it.
bool mixes_everywhere(Format format);
// Whether a shader can be sure of each texel's bits.
bool has_plain_bits(Format format);

}  // namespace tileproof::explore
