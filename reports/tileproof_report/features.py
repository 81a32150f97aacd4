"""The techniques that an engine can do without, and the traits that show each in a case.

The IDs are part of the fleet's JSON, and a case names one as its `topic`. A failure that none of
these explains counts against its whole path.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from functools import cache

from tileproof_report.text import listed
from tileproof_report.ways import RECORDED, WAY, WAYS

# Stands for a case's colour formats, and so is the one trait of which it has several values.
COLOUR_FORMAT = "colour_format"


@dataclass(frozen=True)
class Feature:
    id: str
    title: str
    # Its definition in fleet.json's schema.
    meaning: str = ""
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
# Vulkan's name for each value of the trait `format`, and then of `depth`.
COLOUR_FORMATS = {"rgba8": "R8G8B8A8_UNORM", "srgb": "R8G8B8A8_SRGB", **_OPTIONAL_FORMATS}
DEPTH_FORMATS = {
    "d16": "D16_UNORM",
    "d24": "X8_D24_UNORM_PACK32",
    "d32": "D32_SFLOAT",
    "d24s8": "D24_UNORM_S8_UINT",
    "d32s8": "D32_SFLOAT_S8_UINT",
}


def _flag(trait: str, title: str, meaning: str, **others: Set[str]) -> Feature:
    """A feature that has a trait of the same name."""
    return Feature(trait, title, meaning, {trait: _YES, **others})


def _way(word: str, title: str) -> Feature:
    meaning = f"The way of recording `{word}`: {title}."
    return Feature(RECORDED + word, title, meaning, {RECORDED + word: _YES, WAY: {word}})


_RESTARTING = {"strip_restart", "fan_restart", "line_strip_restart"}

# The first match counts, so the narrow ones come first.
SHADER_CONSTRUCTS = Feature(
    "shader_constructs",
    "miscompiled shader constructs",
    "Operations, control flow, storage or interfaces of a shader that the driver's compiler "
    "gets wrong. Each failure names its own.",
    remedy="The driver's compiler gets some shaders wrong, on whichever path they are drawn. "
    "Each failure names the operation and its operands: write that another way.",
)
FEATURES = (
    *(_way(word, title) for word, title in WAYS.items()),
    SHADER_CONSTRUCTS,
    _flag(
        "occlusion_query",
        "occlusion queries",
        "A query of the samples that pass the fragment tests.",
        query={"boolean", "precise"},
    ),
    _flag(
        "multiview",
        "multiview",
        "A pass with a view mask.",
        view_mask={"two", "second", "gap", "four"},
    ),
    _flag("depth_bounds", "the depth bounds test", "A draw with depthBoundsTestEnable."),
    _flag("depth_clamp", "depth clamping", "A draw with depthClampEnable."),
    _flag("sample_mask", "sample masks", "A draw whose pSampleMask leaves samples out."),
    _flag("rasterizer_discard", "rasterizer discard", "A draw with rasterizerDiscardEnable."),
    _flag(
        "primitive_restart",
        "primitive restart",
        "A strip or a fan that begins again at a restart index.",
        topology=_RESTARTING,
    ),
    _flag("points", "points", "A draw of a point list.", topology={"points"}),
    _flag(
        "lines",
        "lines",
        "A draw of a line list or a line strip.",
        topology={"lines", "line_strip", "line_strip_restart"},
    ),
    _flag(
        "strips",
        "strips and fans",
        "A draw of a triangle strip, a triangle fan or a line strip.",
        topology={"strip", "fan", "line_strip", *_RESTARTING},
    ),
    _flag(
        "flipped_viewport",
        "flipped viewports",
        "A viewport with a negative height.",
        viewport_kind={"flipped", "flipped_offset"},
    ),
    _flag(
        "reversed_viewport",
        "reversed depth ranges",
        "A viewport whose minDepth is above its maxDepth.",
        viewport_kind={"reversed"},
    ),
    _flag(
        "viewport",
        "custom viewports",
        "A viewport that is not the whole framebuffer with depths from 0 to 1.",
        viewport_kind={
            *("offset", "oversize", "flipped", "flipped_offset"),
            *("depth_range", "reversed", "one_depth"),
        },
    ),
    _flag("scissor", "scissors", "A draw with a scissor that is smaller than the render area."),
    _flag("shadow_compare", "comparison samplers", "A sampler with compareEnable."),
    _flag("mipmapped_texture", "mipmapped textures", "A shader that samples several mip levels."),
    _flag(
        "invariant_position",
        "a depth pre-pass",
        "Two pipelines that rely on an Invariant position to give the same depths.",
        pre_pass={"subpass", "own_pass"},
    ),
    _flag(
        "stencil_only",
        "passes with stencil and no depth",
        "A pass with a stencil attachment and no depth attachment.",
        only={"stencil", "s8"},
    ),
    _flag("cube", "cube images", "An image with CUBE_COMPATIBLE.", place={"face"}),
    _flag(
        "mip_levels",
        "images with mip levels",
        "An image with more than one mip level.",
        place={"level", "level_and_layer", "face"},
    ),
    _flag(
        "array_layers",
        "images with array layers",
        "An image with more than one array layer.",
        place={"layer", "level_and_layer", "face"},
    ),
    _flag(
        "location_map_gaps",
        "VK_ATTACHMENT_UNUSED in a location map",
        "Under dynamic rendering, a map of attachment locations that has VK_ATTACHMENT_UNUSED "
        "in it.",
    ),
    _flag(
        "attachment_remapping",
        "remapped attachments",
        "A subpass whose outputs or inputs are in another order than the pass's attachments.",
    ),
    _flag(
        "overlapping_self_read",
        "overlapping self-reads within one draw",
        "One draw that reads its own target, and whose triangles overlap.",
    ),
    _flag("depth_resolve", "depth resolves", "A resolve of a multisampled depth attachment."),
    _flag("alpha_to_coverage", "alpha to coverage", "A pipeline with alphaToCoverageEnable."),
    _flag("centroid", "centroid varyings", "A fragment input with the Centroid decoration."),
    _flag("depth_bias", "depth bias", "A pipeline with a depth bias, by slope or constant."),
    _flag(
        "depth_direction_change",
        "changes of depth direction within a pass",
        "A pass that writes depth both under LESS or LESS_OR_EQUAL and under GREATER or "
        "GREATER_OR_EQUAL.",
    ),
    _flag(
        "reversed_depth",
        "reversed depth",
        "Depth written under the test GREATER or GREATER_OR_EQUAL.",
        depth_direction={"reversed"},
    ),
    _flag(
        "integer_resolve",
        "resolves of integer attachments",
        "A resolve of an attachment with an integer format.",
    ),
    _flag(
        "render_to_single_sampled",
        "render-to-single-sampled",
        "A multisampled pass over single-sampled images, by "
        "VK_EXT_multisampled_render_to_single_sampled.",
    ),
    _flag(
        "subpass_after_resolve",
        "a subpass that reads a resolve",
        "A subpass that reads an attachment into which the same pass resolves.",
    ),
    _flag(
        "empty_pass",
        "passes with no draws",
        "A render pass with no draw, as one that only clears or resolves.",
    ),
    _flag(
        "clear_attachments",
        "vkCmdClearAttachments",
        "A clear within a pass, by vkCmdClearAttachments.",
    ),
    Feature(
        "inexact_clear",
        "clears to a value between two codes",
        "A clear colour that the attachment's format cannot hold exactly.",
    ),
    _flag(
        "preserved_attachments",
        "preserved attachments",
        "An attachment that a subpass leaves unused between two that use it.",
    ),
    _flag(
        "load_store_none",
        "the load and store operation NONE",
        "VK_ATTACHMENT_LOAD_OP_NONE or VK_ATTACHMENT_STORE_OP_NONE.",
        ops={"load_none", "none_none"},
    ),
    _flag(
        "render_area", "partial render areas", "A render area that is smaller than the framebuffer."
    ),
    _flag("unorm16_positions", "UNORM16 positions", "Vertex positions in a 16-bit UNORM format."),
    Feature(
        "clipping",
        "triangles that cross the near or far plane",
        "Geometry in perspective that is clipped, and may reach behind the eye.",
    ),
    Feature(
        "depth_copy",
        "copies of depth or stencil",
        "vkCmdCopyImage of one aspect of a depth-stencil image.",
    ),
    Feature(
        "dispatch_base",
        "dispatches from a base workgroup",
        "vkCmdDispatchBase with a base that is not zero.",
    ),
    Feature(
        "storage_image",
        "attachments that a compute shader writes",
        "An image that a dispatch writes as a storage image, and a pass then draws over.",
    ),
    Feature(
        "ignored_aspects",
        "aspect masks that leave out part of an attachment",
        "A VkAttachmentReference2 that is no input, and names fewer aspects than its format has.",
    ),
    Feature(
        "mixed_precision_varyings",
        "varyings of mixed precision",
        "A varying that is RelaxedPrecision in the vertex shader, the fragment shader or both.",
    ),
    Feature(
        "pack_builtins",
        "the 4x8 pack built-ins",
        "Taking packed bits apart with GLSL's packUnorm4x8 family.",
        {"unpacking": {"builtin"}},
    ),
    Feature(
        "vector_bit_operations",
        "bit operations on vectors",
        "Taking packed bits apart with shifts and masks on whole vectors.",
        {"unpacking": {"vector"}},
    ),
    Feature(
        "bitfield_builtins",
        "the bit field built-ins",
        "Taking packed bits apart with GLSL's bit field functions.",
        {"unpacking": {"bitfield"}},
    ),
    Feature(
        "float_unpacking",
        "unpacking by float arithmetic",
        "Taking packed bits apart with arithmetic on floats.",
        {"unpacking": {"float"}},
    ),
    _flag(
        "blit",
        "blits of the G-buffer",
        "vkCmdBlitImage from an attachment.",
        read={"nearest_blit", "mirrored_blit"},
    ),
    Feature(
        "write_masks",
        "partial write masks",
        "A colorWriteMask with some channels and not all.",
        {"decal": {"write_mask"}, "write_mask": _YES},
    ),
    Feature(
        "blended_decals",
        "blended decals",
        "Decals that are blended into the G-buffer.",
        {"decal": {"zero_one"}},
    ),
    Feature(
        "decals",
        "decals",
        "Draws that change some fields of a finished G-buffer, by any method.",
        {"decal": {"write_mask", "zero_one", "fetch"}, "scene": {"decals"}},
    ),
    Feature(
        "srgb",
        "sRGB attachments",
        "A colour attachment with an sRGB format.",
        {"format": {"srgb"}, COLOUR_FORMAT: {"R8G8B8A8_SRGB"}},
    ),
    Feature(
        "colour_format",
        "colour formats",
        "The colour formats that `when` names. With none named, all but R8G8B8A8_UNORM and "
        "R8G8B8A8_SRGB.",
        {
            "format": _OPTIONAL_FORMATS.keys(),
            "storage": _OPTIONAL_FORMATS.keys(),
            COLOUR_FORMAT: {*_OPTIONAL_FORMATS.values(), "R8G8_UNORM", "R16G16_SNORM"},
        },
    ),
    Feature(
        "depth_format",
        "depth formats",
        "The depth formats that `when` names.",
        {"depth": DEPTH_FORMATS.keys(), "depth_format": {*DEPTH_FORMATS.values()}},
    ),
    Feature(
        "wide_normals",
        "normals of more than 8 bits",
        "Normals that are stored with more than 8 bits in each component.",
        {"normals": {"10bit", "12bit", "16bit", "snorm16", "fp16"}},
    ),
    Feature(
        "msaa",
        "MSAA",
        "An attachment with more than one sample, and its resolve.",
        {"msaa": _YES, "samples": {"2x", "4x", "8x", "16x"}},
        {"resolve": {"in_pass", "command"}, "resolve_in_pass": _YES, "resolve_command": _YES},
    ),
    Feature(
        "half_precision",
        "half precision",
        "Shader arithmetic in mediump (RelaxedPrecision) or in 16-bit floats.",
        {"precision": {"mediump", "float16"}},
    ),
    _flag(
        "transient",
        "transient attachments",
        "An image with VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT.",
    ),
    _flag(
        "depth_read",
        "reading depth in the pass",
        "A shader that reads the depth attachment which earlier draws of the frame wrote.",
    ),
    _flag(
        "depth_output",
        "depth written by a shader",
        "A fragment shader that writes gl_FragDepth.",
        obstacle={"depth_output"},
    ),
    _flag("discard", "discard", "A fragment shader that discards.", obstacle={"discard"}),
    _flag(
        "stencil",
        "stencil",
        "An attachment with a stencil aspect, and the stencil test.",
        aspect={"stencil"},
        obstacle={"stencil_masked"},
    ),
    _flag(
        "self_read",
        "draws that read their own target",
        "A draw that reads the attachment to which it writes.",
    ),
    Feature(
        "merge_feedback",
        "relying on merge feedback",
        "Trusting the statuses of VK_EXT_subpass_merge_feedback, or its disallowMerging.",
    ),
)
FEATURE_OF_TOPIC = {feature.id: feature for feature in FEATURES}

# No topic or trait names these. Advice finds them by the rule that a case cites.
SAMPLED_PATH = Feature(
    "sampled_path",
    "mixing in the sampled path",
    "Rendering some frames on the path `sampled` while shipping another. Its pictures are wrong.",
)
UNMERGED = Feature(
    "subpass_merging",
    "counting on merged subpasses",
    "Counting on the G-buffer to stay on chip. The driver says that it did not merge the "
    "subpasses.",
)
SMOOTH_HIGHLIGHTS = Feature(
    "smooth_highlights",
    "very smooth highlights",
    "Highlights of a very low roughness, which leave the range of half precision.",
)
NORMAL_ROUNDING = Feature(
    "normal_rounding",
    "counting on nearest rounding",
    "Counting on a normal to be stored as the nearest code. The device may take its neighbour.",
)
ENCODED_AVERAGE = Feature(
    "srgb_resolve_in_linear",
    "counting on sRGB resolves in linear light",
    "Counting on an sRGB resolve to average linear values. The device averages the encoded ones.",
)
UNORM_BITS = Feature(
    "unorm_packed_bits",
    "packed bits in UNORM channels",
    "Bit fields in a UNORM channel, which the device may round to a neighbouring code.",
    remedy="The device can store a value as the neighbouring code. That is legal, but it changes "
    "the bits. Keep them in a UINT attachment, which is exact.",
)
OTHER = Feature("other", "other warnings", "A warning about no feature. Its `text` names the test.")
EVERY_FEATURE = (
    *FEATURES,
    SAMPLED_PATH,
    UNORM_BITS,
    UNMERGED,
    SMOOTH_HIGHLIGHTS,
    NORMAL_ROUNDING,
    ENCODED_AVERAGE,
    OTHER,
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
    "cube": "a cube image",
    "mipmapped_texture": "a mipmapped texture",
    "shadow_compare": "a comparison sampler",
    "occlusion_query": "an occlusion query",
    "stencil_only": "stencil and no depth",
    "scissor": "a scissor",
    "sample_mask": "a sample mask",
    "invariant_position": "an invariant position",
    "viewport": "a custom viewport",
    "flipped_viewport": "a flipped viewport",
    "reversed_viewport": "a reversed depth range",
    "strips": "strips or fans",
} | {RECORDED + word: title for word, title in WAYS.items()}
_AXES = {
    "samples": "{} samples",
    "precision": "{} precision",
    "decal": "{} decals",
    "normals": "{} normals",
    "depth": "depth format {}",
    "scene": "the {} scene",
    "depth_direction": "{} depth",
    "filtering": "{} filtering",
    "its_draws": "a resolving subpass that is {}",
    "only": "{} alone",
    "place": "an image's later {}",
    "query": "{} queries",
    "resolving_subpass": "a resolve in the {} subpass",
    "viewport_kind": "a viewport of the kind {}",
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
    if trait == WAY:
        return listed((WAYS.get(word, word) for word in sorted(values)), "or")
    choices = listed(sorted(values), "or")
    return (
        _AXES[trait].format(choices) if trait in _AXES else f"{trait.replace('_', ' ')} {choices}"
    )
