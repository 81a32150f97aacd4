#pragma once

#include "reference/fragment.h"

namespace tileproof::reference {

// Runs both tests at a sample's position, and makes the writes that their outcome calls for.
bool passes_depth_and_stencil(const Fragment& fragment, Point position, int stencil_attachment,
                              Expected::Outcome& texels);

}  // namespace tileproof::reference
