#pragma once

#include "base/names.h"

namespace tileproof {

// How later draws read what earlier ones wrote.
TILEPROOF_ENUM(Path, sampled, subpass, dynamic, local_read, raster_order, tile_image)

}  // namespace tileproof
