"""The techniques that an engine can do without, and the cases that use each.

The IDs are part of the fleet's JSON. A failure that none of these explains counts against its
whole path, and so does one in a test that this table does not know.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

from tileproof_report.text import listed


@dataclass(frozen=True)
class Feature:
    id: str
    title: str
    # Globs of the tests that are about it.
    tests: str = ""
    # For each trait, a glob or several for the values that mean it.
    traits: Mapping[str, str] = field(default_factory=dict, compare=False)
    # What happens and what to do, where the title does not say.
    remedy: str = ""


# The first match counts, so the narrow ones come first.
FEATURES = (
    Feature(
        "location_map_gaps",
        "VK_ATTACHMENT_UNUSED in a location map",
        "Visibility.location_map_with_gaps",
    ),
    Feature("attachment_remapping", "remapped attachments", "Visibility.remapped_attachments"),
    Feature(
        "overlapping_self_read",
        "overlapping self-reads within one draw",
        "Visibility.self_read_within_a_draw",
    ),
    Feature("depth_resolve", "depth resolves", "Msaa.depth_resolve"),
    Feature("alpha_to_coverage", "alpha to coverage", "Msaa.alpha_to_coverage"),
    Feature("centroid", "centroid varyings", "Msaa.centroid"),
    Feature("depth_bias", "depth bias", "Visibility.depth_bias"),
    Feature("reversed_depth", "reversed depth", "Visibility.reversed_depth"),
    Feature("integer_resolve", "resolves of integer attachments", "Msaa.integer_resolve"),
    Feature("render_to_single_sampled", "render-to-single-sampled", "Msaa.render_to_single_*"),
    Feature("subpass_after_resolve", "a subpass that reads a resolve", "Msaa.post_process_subpass"),
    Feature(
        "empty_pass",
        "passes with no draws",
        "Msaa.empty_pass_resolves LoadStore.clear_without_draws",
    ),
    Feature("clear_attachments", "vkCmdClearAttachments", "LoadStore.clear_between_draws"),
    Feature("inexact_clear", "clears to a value between two codes", "LoadStore.clear_is_even"),
    Feature("preserved_attachments", "preserved attachments", "LoadStore.preserved"),
    Feature("load_store_none", "the load and store operation NONE", "", {"ops": "*none"}),
    Feature("render_area", "partial render areas", "Tile.*_area", {"render_area": "yes"}),
    Feature("unorm16_positions", "UNORM16 positions", "Tile.unorm16_positions"),
    Feature("mixed_precision_varyings", "varyings of mixed precision", "Precision.varyings"),
    Feature("pack_builtins", "the 4x8 pack built-ins", "", {"unpacking": "builtin"}),
    Feature("vector_bit_operations", "bit operations on vectors", "", {"unpacking": "vector"}),
    Feature("bitfield_builtins", "the bit field built-ins", "", {"unpacking": "bitfield"}),
    Feature("float_unpacking", "unpacking by float arithmetic", "", {"unpacking": "float"}),
    Feature("blit", "blits of the G-buffer", "", {"read": "*_blit"}),
    Feature(
        "write_masks",
        "partial write masks",
        "Decal.write_masks",
        {"decal": "write_mask", "write_mask": "yes"},
    ),
    Feature("blended_decals", "blended decals", "Decal.blend*", {"decal": "zero_one"}),
    Feature("decals", "decals", "Decal.*", {"decal": "*", "scene": "decals"}),
    Feature("srgb", "sRGB attachments", "Filter.srgb_albedo", {"format": "srgb"}),
    Feature(
        "colour_format",
        "colour formats",
        "",
        # All but RGBA8, which no G-buffer does without.
        {"format": "r[0-9]* rg[0-9]* rgb[0-9]* rgba[14]* *_uint a1* bgra8 snorm", "storage": "r8*"},
    ),
    Feature("depth_format", "depth formats", "", {"depth": "*", "depth_format": "*"}),
    Feature("wide_normals", "normals of more than 8 bits", "", {"normals": "1* *16"}),
    Feature("msaa", "MSAA", "Msaa.*", {"msaa": "yes", "samples": "[2-9]x", "resolve": "*"}),
    Feature("half_precision", "half precision", "", {"precision": "mediump float16"}),
    Feature("transient", "transient attachments", "LoadStore.transient", {"transient": "yes"}),
    Feature(
        "depth_read",
        "reading depth in the pass",
        "Visibility.depth_input Visibility.position_from_depth Precision.fetched_depth",
        {"depth_read": "yes"},
    ),
    Feature("depth_output", "depth written by a shader", "", {"obstacle": "depth_output"}),
    Feature("discard", "discard", "Visibility.discard", {"discard": "yes", "obstacle": "discard"}),
    Feature(
        "stencil",
        "stencil",
        "Visibility.light_volume Visibility.stencil_operations",
        {"stencil": "yes", "aspect": "stencil", "obstacle": "stencil_masked"},
    ),
    Feature(
        "self_read",
        "draws that read their own target",
        "Visibility.self_read*",
        {"self_read": "yes"},
    ),
    Feature(
        "merge_feedback",
        "relying on merge feedback",
        "Merge.gbuffer_pass Merge.single_subpass Merge.disallowed_*",
    ),
)

_FLAGS = {
    "msaa": "MSAA",
    "self_read": "draws that read their own target",
    "transient": "transient attachments",
    "depth_read": "depth read in the pass",
    "render_area": "a partial render area",
    "write_mask": "a partial write mask",
}
_AXES = {
    "samples": "{} samples",
    "precision": "{} precision",
    "decal": "{} decals",
    "normals": "{} normals",
    "depth": "depth format {}",
    "scene": "the {} scene",
}


def _matches(text: str, globs: str) -> bool:
    return any(fnmatchcase(text, glob) for glob in globs.split())


@cache
def feature_of_test(test: str) -> Feature | None:
    return next((each for each in FEATURES if _matches(test, each.tests)), None)


@cache
def feature_of_trait(trait: str, values: frozenset[str]) -> Feature | None:
    for feature in FEATURES:
        if all(_matches(value, feature.traits.get(trait, "")) for value in values):
            return feature
    return None


def phrase(trait: str, values: frozenset[str]) -> str:
    if values == {"yes"}:
        return _FLAGS.get(trait, trait.replace("_", " "))
    choices = listed(sorted(values), "or")
    return (
        _AXES[trait].format(choices) if trait in _AXES else f"{trait.replace('_', ' ')} {choices}"
    )
