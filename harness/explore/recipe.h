#pragma once

#include <bitset>

#include "plan/path.h"
#include "plan/ways.h"

// What a seed's frame may have in it. Each turns on a few features and leaves the rest off, since
// one that is always there would hide the others' faults. It is far cheaper than the frame.
namespace tileproof::explore {

// Passes and other operations put together freely, a G-buffer with its lighting, a table of a
// shader's operations, routines in the place of a deferred frame's stages, a program of
// specimens, what passes between two stages, or a long run of draws.
TILEPROOF_ENUM(Genre, composed, deferred, table, in_place, specimens, varyings, walk)

// A feature comes after those that it depends on.
// clang-format off
TILEPROOF_ENUM(Feature,
  phone_sized, tiny, long_sides, odd_size, msaa, rare_samples, on_chip, multiview,
  attachments, many_attachments, formats, rare_formats, levels, layers, cube, other_format_view,
  depth, stencil, one_aspect, rare_depth_format, depth_only,
  passes, side_pass, subpasses, remapping, self_read, depth_read, relay, empty_steps, render_area,
  clears, load_contents, load_dont_care, store_dont_care, load_store_none, transient,
  resolve_in_pass, depth_resolve, after_resolve, resolve_command,
  copies, blits, dispatches, overdrawn, regions, textures, shadow_map, queries,
  many_draws, many_primitives,
  strips, lines, points, wide_strokes, perspective, slopes, unorm16, viewport, scissor, culling,
  reversed_depth, depth_tests, bias, clamp, bounds, stencil_masks, two_sided, invariant,
  sample_mask, alpha_to_coverage, rasterizer_discard, blending, write_masks,
  discard, early_tests, depth_output, centroid, noise, programs, other_samples, mediump,
  split, unmerged, location_gaps, dispatch_parts, named_aspects)
// clang-format on

struct Recipe {
  Genre genre = Genre::composed;
  Path path = Path::subpass;
  bool is_portable = true;  // It keeps to what nearly every device of Vulkan 1.1 has.
  std::bitset<128> features;
  Ways ways;

  bool has(Feature feature) const { return features[static_cast<size_t>(feature)]; }
  // A number below kChoices for its genre, its path, each feature and each unusual way.
  std::vector<int> choices() const;
  static constexpr int kChoices = 256;
};

Recipe recipe_of(uint32_t seed);

// Seeds that differ only in their top two bits have the same genre and path, and cost about the
// same. So choosing among them leaves the mix of frames as it is.
inline constexpr uint32_t kSiblings = 4;
inline constexpr uint32_t kSiblingStep = uint32_t{1} << 30;

}  // namespace tileproof::explore
