#pragma once

#include "deferred/layout.h"
#include "deferred/scene.h"
#include "plan/additions.h"

// A deferred frame as an engine thinks of it: geometry, decals, ambient light, main light.
namespace tileproof {

enum class DecalMethod {
  write_mask,
  zero_one,     // Alpha is written, with the factors ZERO and ONE.
  fetch,        // The shader reads the G-buffer and mixes by hand.
  plain_alpha,  // The mistake: alpha is blended like colour.
};

struct Decal {
  Rect area;
  Material material{.albedo = {1, 0.1, 0.1}, .normal = {0, 0, 1}, .smoothness = 0.25};
  double opacity = 0.5;
  DecalMethod method = DecalMethod::write_mask;
  double depth = 0.125;
  bool colour_only = true;  // Or every field that the layout lets decals change.
  bool writes_depth = false;
};

struct DeferredFrame {
  const Layout* layout = nullptr;
  Scene scene;
  std::vector<Decal> decals;
  std::optional<Precision> precision;     // The layout's own if not given.
  Precision varyings = Precision::highp;  // As the geometry's vertex program writes them.
  int samples = 1;
  ResolveBy resolve = ResolveBy::none;  // Of the lighting target.
  bool transient = false;               // Everything that the layout does not store.
  std::optional<Format> depth_format;
  bool stencil_masked = false;  // Lighting finds surfaces by stencil instead of depth.
  bool position_from_depth = false;
  std::optional<Split> split;  // Gives each stage a pass of its own.
  // Replaces lighting by a picture of this field, as the lighting shader decodes it.
  std::optional<size_t> decoded_field;
  // Or of what comes back of that field, a custom one, from the function that packs in this stage.
  std::optional<Stage> own_round_trip_from;
  // Lighting has a pass of its own, whose depth attachment takes the class. With `equal` it draws
  // once for each class above 0, and with `less` once for them all.
  std::optional<Compare> class_depth_test;
  std::optional<Repetition> repetition;  // Of the scene, which is then one cell.
};

// The lighting target's view. The G-buffer's follow it, and then depth.
inline constexpr int kLighting = 0;
constexpr int view_of(const Slice& slice) { return slice.attachment + 1; }

// Its plan, with a checkpoint after each stage and the layout's fields as lanes. A program that the
// layout's bundle lacks stays wanted.
Frame lower(const DeferredFrame& frame);

// The claim that its last stage reads the same bits from a transient G-buffer. Its program stays
// wanted if the layout's bundle is older than that.
KeepsBitsOnChip keeps_bits_on_chip(const Plan& lowered, const Layout& layout);

// The channels that the blender may change for a decal, four bits for each slot.
uint32_t blendable_decal_channels(const Packing& packing, bool colour_only);

}  // namespace tileproof
