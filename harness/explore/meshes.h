#pragma once

#include "explore/sketch.h"
#include "plan/shapes.h"

// Random geometry for a target of some size. Few edges meet in a sample and depths seldom tie, so
// that a sample has few legal outcomes.
namespace tileproof::explore {

struct MeshLimits {
  bool has_only_triangles = false;
  bool covers_once = false;  // No two of its primitives overlap.
  bool is_flat = false;      // It has no perspective.
};

Mesh random_mesh(Sketch& sketch, Size target, MeshLimits limits);

// Well within one of the sixteen bins that a draw tells apart when it reads depth.
double random_depth(Dice& dice);
// Across much of the target, and within it by half a pixel.
void add_random_triangle(Dice& dice, Size target, FlatMesh& mesh, uint32_t material);
Mesh random_triangles(Sketch& sketch, Size target, bool covers_once);
Mesh covering_mesh(Sketch& sketch, Size target);
// A quad whose depth runs through the middle of the range, by up to `rise` along each axis.
Mesh random_ramp(Dice& dice, Size target, double rise);
// Small quads side by side, with edges that no viewport may move off those of the pixels.
Mesh many_triangles(Dice& dice, Size target);
// One triangle whose normals are barycentric weights.
Mesh weighted_triangle(Dice& dice, Size target);
// Panels in perspective. They stay between the near and far planes unless they may be clipped.
Mesh random_panels(Dice& dice, const Camera& camera, int count, bool may_be_clipped);

}  // namespace tileproof::explore
