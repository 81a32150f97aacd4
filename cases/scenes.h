#pragma once

#include "deferred/deferred_frame.h"

namespace tileproof {

// The view in which `compact` keeps albedo and the packed byte, and the one for its normals.
inline constexpr int kPackedBytes = 1;
inline constexpr int kNormals = 2;

// For DeferredFrame::decoded_field. The layout must have a field with that role.
inline size_t index_of(const Layout& layout, Role role) {
  return layout.field_with(role) - layout.fields.data();
}

// One that every surface has.
inline bool has_plain_normal(const Layout& layout) {
  const Field* field = layout.field_with(Role::normal);
  return field && field->when.empty();
}

}  // namespace tileproof

namespace tileproof::scenes {

// A sphere of each of the six classes on a floor, in perspective.
Scene gallery(Size size = {96, 60});
// Spheres and panels that cut through one another.
Scene overlap();
// Sixteen by sixteen cells: the 8 classes by the 32 masks.
Scene every_packed_byte();
// Flat triangles of all classes, so that many pixels hold samples of several.
Scene class_edges();
// Opaque triangles at distinct depths, each an object of its own, from far to near.
Scene layers();

// Three decals that overlap one another, by the given methods in turn.
std::vector<Decal> stacked_decals(Size size, const std::vector<DecalMethod>& methods);

}  // namespace tileproof::scenes
