#pragma once

#include "reference/shader.h"

namespace tileproof::reference {

// Runs both tests at a sample's position, and makes the writes that their outcome calls for.
bool passes_depth_and_stencil(const Draw& draw, const FragmentShader& shader,
                              const Fragment& fragment, Point position, Expected::Outcome& texels);

}  // namespace tileproof::reference
