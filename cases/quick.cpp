// What --quick runs: each kind of check on `subpass`, where a tiler differs most from other GPUs,
// and on every other path a whole frame and what is particular to that path.
#include <fnmatch.h>

#include "judge/case.h"

namespace tileproof {
namespace {

constexpr const char* kQuick[]{
    "RoundTrip.class_by_mask/subpass",
    "RoundTrip.every_field/subpass_*p",
    "RoundTrip.packed_byte/subpass_r8_uint_highp",
    "RoundTrip.packed_byte/subpass_r8_float16",
    "Parity.scene/*_overlap",
    "Banding.highlight/subpass_fold_10bit",
    "Decal.blend*/subpass_*",
    "Decal.control_plain_alpha/subpass",
    "Decal.depth_tested/subpass_write_mask",
    "Decal.stacked/*_fetch",
    "Decal.write_masks/subpass_*",
    "Merge.disallowed_*/subpass*",
    "Merge.gbuffer_pass/subpass_1x",
    "Merge.single_subpass/*",
    "Normal.angular_error/subpass_1[06]bit",
    "Reuse.shared_channel/subpass_mediump",
    "Filter.keeps_byte/subpass_*_blit",
    "Filter.keeps_byte/subpass_point_sampling",
    "Filter.neighbourhood/subpass",
    "Filter.srgb_albedo/subpass_write_mask",
    "Precision.fetched_equals_stored/subpass_*",
    "Precision.fetched_depth/subpass_d32",
    "Precision.half_float_range/subpass",
    "Precision.highp_varyings/subpass",
    "Precision.narrow_channels/subpass_rgb565",
    "Precision.unpacking/subpass_*",
    "Precision.varyings/subpass_relaxed_*",
    "Msaa.alpha_to_coverage/subpass_4x",
    "Msaa.centroid/subpass_4x",
    "Msaa.decals/subpass_4x_write_mask",
    "Msaa.depth_resolve/subpass_4x_*",
    "Msaa.empty_pass_resolves/subpass_4x",
    "Msaa.integer_resolve/subpass_4x_*",
    "Msaa.lighting/subpass_4x_in_pass",
    "Msaa.post_process_subpass/subpass_4x",
    "Msaa.render_to_single_sampled/subpass_4x",
    "Msaa.resolve/subpass_4x_srgb",
    "Msaa.transient/*_4x",
    "LoadStore.clear_between_draws/subpass_*_1x",
    "LoadStore.clear_is_even/subpass_*",
    "LoadStore.clear_without_draws/subpass_d32*_1x",
    "LoadStore.ops/subpass_*",
    "LoadStore.preserved/subpass",
    "LoadStore.split/subpass_submits",
    "Tile.attachments/subpass_1x_[48]_*",
    "Tile.empty_tiles/subpass_*",
    "Tile.generated/subpass_seed_10",
    "Tile.generated/subpass_seed_1923",
    "Tile.render_area/subpass_*_unaligned",
    "Tile.resolved_area/subpass_unaligned",
    "Tile.size/subpass_1x1",
    "Tile.size/subpass_15x17",
    "Tile.size/subpass_65x63",
    "Visibility.depth_bias/subpass_*",
    "Visibility.depth_input/subpass_1x_d16",
    "Visibility.depth_ties/subpass",
    "Visibility.discard/subpass_*",
    "Visibility.light_volume/subpass_*",
    "Visibility.location_map_with_gaps/*",
    "Visibility.remapped_attachments/subpass",
    "Visibility.reversed_depth/subpass",
    "Visibility.self_read/*_1x_rgba8",
    "Visibility.self_read_within_a_draw/*_1x",
    "Visibility.stencil_operations/subpass",
};

}  // namespace

bool is_quick(const std::string& name) {
  return std::ranges::any_of(kQuick,
                             [&](const char* glob) { return fnmatch(glob, name.c_str(), 0) == 0; });
}

}  // namespace tileproof
