#pragma once

#include "plan/path.h"
#include "program/program.h"

// What each path is like, whatever the device.
namespace tileproof {

constexpr Read read_on(Path path) {
  if (path == Path::sampled || path == Path::dynamic) return Read::texture;
  return path == Path::tile_image ? Read::tile : Read::input;
}

// Whether the steps of a pass share one dynamic rendering, and so are one subpass to the driver.
constexpr bool joins_steps(Path path) {
  return path == Path::local_read || path == Path::tile_image;
}

// Whether the triangles of one draw see what one another write.
constexpr bool orders_fragments(Path path) {
  return path == Path::raster_order || path == Path::tile_image;
}

}  // namespace tileproof
