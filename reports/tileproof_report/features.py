"""The techniques that an engine can do without, and the traits that show each in a case.

The IDs are part of the fleet's JSON, and a case names one as its `topic`. A failure that none of
these explains counts against its whole path.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from functools import cache

from tileproof_report.text import listed

# Stands for a case's colour formats, and so is the one trait of which it has several values.
COLOUR_FORMAT = "colour_format"


@dataclass(frozen=True)
class Feature:
    id: str
    title: str
    # For each trait, the values that mean it.
    traits: Mapping[str, Set[str]] = field(default_factory=dict, compare=False)
    # Likewise, for traits that say how it is used and not which kind of it.
    uses: Mapping[str, Set[str]] = field(default_factory=dict, compare=False)
    # What happens and what to do, where the title does not say.
    remedy: str = ""


_YES = {"yes"}
# All but RGBA8 and sRGB: no G-buffer does without the first, and the second is a feature itself.
_OPTIONAL_FORMATS = {
    "r8": "R8_UNORM",
    "r8_uint": "R8_UINT",
    "r32_uint": "R32_UINT",
    "r32f": "R32_SFLOAT",
    "rg16": "R16G16_UNORM",
    "rg16f": "R16G16_SFLOAT",
    "rg11b10f": "B10G11R11_UFLOAT_PACK32",
    "rgb565": "R5G6B5_UNORM_PACK16",
    "rgb5a1": "R5G5B5A1_UNORM_PACK16",
    "a1rgb5": "A1R5G5B5_UNORM_PACK16",
    "rgba4": "R4G4B4A4_UNORM_PACK16",
    "rgb10a2": "A2B10G10R10_UNORM_PACK32",
    "rgba16f": "R16G16B16A16_SFLOAT",
    "rgba8_uint": "R8G8B8A8_UINT",
    "bgra8": "B8G8R8A8_UNORM",
    "snorm": "R8G8B8A8_SNORM",
}
_DEPTH_FORMATS = {
    "d16": "D16_UNORM",
    "d24": "X8_D24_UNORM_PACK32",
    "d32": "D32_SFLOAT",
    "d24s8": "D24_UNORM_S8_UINT",
    "d32s8": "D32_SFLOAT_S8_UINT",
}


def _flag(trait: str, title: str, **others: Set[str]) -> Feature:
    """A feature that has a trait of the same name."""
    return Feature(trait, title, {trait: _YES, **others})


# The first match counts, so the narrow ones come first.
FEATURES = (
    _flag("location_map_gaps", "VK_ATTACHMENT_UNUSED in a location map"),
    _flag("attachment_remapping", "remapped attachments"),
    _flag("overlapping_self_read", "overlapping self-reads within one draw"),
    _flag("depth_resolve", "depth resolves"),
    _flag("alpha_to_coverage", "alpha to coverage"),
    _flag("centroid", "centroid varyings"),
    _flag("depth_bias", "depth bias"),
    _flag("reversed_depth", "reversed depth"),
    _flag("integer_resolve", "resolves of integer attachments"),
    _flag("render_to_single_sampled", "render-to-single-sampled"),
    _flag("subpass_after_resolve", "a subpass that reads a resolve"),
    _flag("empty_pass", "passes with no draws"),
    _flag("clear_attachments", "vkCmdClearAttachments"),
    Feature("inexact_clear", "clears to a value between two codes"),
    _flag("preserved_attachments", "preserved attachments"),
    _flag("load_store_none", "the load and store operation NONE", ops={"load_none", "none_none"}),
    _flag("render_area", "partial render areas"),
    _flag("unorm16_positions", "UNORM16 positions"),
    Feature("mixed_precision_varyings", "varyings of mixed precision"),
    Feature("pack_builtins", "the 4x8 pack built-ins", {"unpacking": {"builtin"}}),
    Feature("vector_bit_operations", "bit operations on vectors", {"unpacking": {"vector"}}),
    Feature("bitfield_builtins", "the bit field built-ins", {"unpacking": {"bitfield"}}),
    Feature("float_unpacking", "unpacking by float arithmetic", {"unpacking": {"float"}}),
    _flag("blit", "blits of the G-buffer", read={"nearest_blit", "mirrored_blit"}),
    Feature("write_masks", "partial write masks", {"decal": {"write_mask"}, "write_mask": _YES}),
    Feature("blended_decals", "blended decals", {"decal": {"zero_one"}}),
    Feature(
        "decals", "decals", {"decal": {"write_mask", "zero_one", "fetch"}, "scene": {"decals"}}
    ),
    Feature("srgb", "sRGB attachments", {"format": {"srgb"}, COLOUR_FORMAT: {"R8G8B8A8_SRGB"}}),
    Feature(
        "colour_format",
        "colour formats",
        {
            "format": _OPTIONAL_FORMATS.keys(),
            "storage": _OPTIONAL_FORMATS.keys(),
            COLOUR_FORMAT: {*_OPTIONAL_FORMATS.values(), "R8G8_UNORM", "R16G16_SNORM"},
        },
    ),
    Feature(
        "depth_format",
        "depth formats",
        {"depth": _DEPTH_FORMATS.keys(), "depth_format": {*_DEPTH_FORMATS.values()}},
    ),
    Feature(
        "wide_normals",
        "normals of more than 8 bits",
        {"normals": {"10bit", "12bit", "16bit", "snorm16", "fp16"}},
    ),
    Feature(
        "msaa",
        "MSAA",
        {"msaa": _YES, "samples": {"2x", "4x", "8x", "16x"}},
        {"resolve": {"in_pass", "command"}, "resolve_in_pass": _YES, "resolve_command": _YES},
    ),
    Feature("half_precision", "half precision", {"precision": {"mediump", "float16"}}),
    _flag("transient", "transient attachments"),
    _flag("depth_read", "reading depth in the pass"),
    _flag("depth_output", "depth written by a shader", obstacle={"depth_output"}),
    _flag("discard", "discard", obstacle={"discard"}),
    _flag("stencil", "stencil", aspect={"stencil"}, obstacle={"stencil_masked"}),
    _flag("self_read", "draws that read their own target"),
    Feature("merge_feedback", "relying on merge feedback"),
)
FEATURE_OF_TOPIC = {feature.id: feature for feature in FEATURES}

# No topic or trait names these. Advice finds them by the rule that a case cites.
SAMPLED_PATH = Feature("sampled_path", "mixing in the sampled path")
UNMERGED = Feature("subpass_merging", "counting on merged subpasses")
SMOOTH_HIGHLIGHTS = Feature("smooth_highlights", "very smooth highlights")
NORMAL_ROUNDING = Feature("normal_rounding", "counting on nearest rounding")
UNORM_BITS = Feature(
    "unorm_packed_bits",
    "packed bits in UNORM channels",
    remedy="The device can store a value as the neighbouring code. That is legal, but it changes "
    "the bits. Keep them in a UINT attachment, which is exact.",
)

_FLAGS = {
    "msaa": "MSAA",
    "self_read": "draws that read their own target",
    "transient": "transient attachments",
    "depth_read": "depth read in the pass",
    "render_area": "a partial render area",
    "write_mask": "a partial write mask",
    "resolve_in_pass": "a resolve in the pass",
    "resolve_command": "vkCmdResolveImage",
    "clear_attachments": "vkCmdClearAttachments",
    "load_contents": "the load operation LOAD",
    "load_dont_care": "the load operation DONT_CARE",
    "store_dont_care": "the store operation DONT_CARE",
    "load_store_none": "the load or store operation NONE",
    "other_format_view": "a view of another format",
    "before_storage": "values seen before storage",
}
_AXES = {
    "samples": "{} samples",
    "precision": "{} precision",
    "decal": "{} decals",
    "normals": "{} normals",
    "depth": "depth format {}",
    "scene": "the {} scene",
}


@cache
def feature_of_trait(trait: str, values: frozenset[str]) -> Feature | None:
    for feature in FEATURES:
        if values <= (feature.traits.get(trait) or feature.uses.get(trait) or set()):
            return feature
    return None


def phrase(trait: str, values: frozenset[str]) -> str:
    if values == _YES:
        return _FLAGS.get(trait, trait.replace("_", " "))
    choices = listed(sorted(values), "or")
    return (
        _AXES[trait].format(choices) if trait in _AXES else f"{trait.replace('_', ' ')} {choices}"
    )
