#pragma once

#include "reference/shader.h"

namespace tileproof::reference {

// Whether a comparison of any two values in these ranges holds, unless that depends on which.
std::optional<bool> settled(Compare test, const Real& incoming, const Real& stored);
bool holds(Compare test, double incoming, double stored);

// Runs the bounds, stencil and depth tests at a sample's position, and makes the writes that their
// outcome calls for.
bool passes_depth_and_stencil(const Draw& draw, const FragmentShader& shader,
                              const Fragment& fragment, Point position, Expected::Outcome& texels);

}  // namespace tileproof::reference
