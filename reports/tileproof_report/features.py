"""The features of fleet.json, with their definitions in its schema. Released IDs stay for good."""

_KINDS_OF_WAY = (
    *("draws", "vertices", "uploads", "buffers", "submits", "state", "binds", "constants", "sets"),
    *("barriers", "layouts", "commands", "framebuffers", "usage", "formats", "memory", "compiling"),
)

# Each with what it means as a feature, and what its values are as a key of `when`.
VALUED_NEEDS = {
    **{
        f"recorded.{kind}": (
            f"The ways of recording of the kind `{kind}` that `when` names. With none named, all "
            "but the usual one.",
            f"The frame's way of recording of the kind `{kind}`, by its word in docs/recording.md.",
        )
        for kind in _KINDS_OF_WAY
    },
    "shader_code": (
        "The operations or programs that `when` names, which the driver's compiler gets wrong.",
        "An operation that a shader has, or the name of one of the suite's programs.",
    ),
    "colour_format": (
        "The colour formats that `when` names. With none named, all but R8G8B8A8_UNORM and "
        "R8G8B8A8_SRGB.",
        "The format of any colour image in the frame, as VkFormat without VK_FORMAT_.",
    ),
    "depth_format": (
        "The depth formats that `when` names.",
        "The format of the depth image, as VkFormat without VK_FORMAT_.",
    ),
    "samples": ("", "The highest sample count in the frame, such as `1x` or `4x`."),
}

# A frame has each of these or not.
FLAG_NEEDS = {
    "split_recording": "A frame in several command buffers or submissions.",
    "merging_disallowed": "disallowMerging on a pass or a subpass.",
    "location_map_gaps": "Under dynamic rendering, a map of attachment locations that has "
    "VK_ATTACHMENT_UNUSED in it.",
    "dispatch_base": "vkCmdDispatchBase with a base that is not zero.",
    "ignored_aspects": "A VkAttachmentReference2 that is no input, and names fewer aspects than "
    "its format has.",
    "occlusion_query": "A query of the samples that pass the fragment tests.",
    "multiview": "A pass with a view mask.",
    "depth_bounds": "A draw with depthBoundsTestEnable.",
    "depth_clamp": "A draw with depthClampEnable.",
    "depth_bias": "A pipeline with a depth bias, by slope or constant.",
    "sample_mask": "A draw whose pSampleMask leaves samples out.",
    "alpha_to_coverage": "A pipeline with alphaToCoverageEnable.",
    "rasterizer_discard": "A draw with rasterizerDiscardEnable.",
    "culling": "A pipeline that culls front or back faces.",
    "scissor": "A draw whose scissor is smaller than the framebuffer, as is that of every draw in "
    "a partial render area.",
    "primitive_restart": "A strip or a fan that begins again at a restart index.",
    "strips": "A draw of a triangle strip, a triangle fan or a line strip.",
    "lines": "A draw of a line list or a line strip.",
    "points": "A draw of a point list.",
    "viewport": "A viewport that is not the whole framebuffer with depths from 0 to 1.",
    "flipped_viewport": "A viewport with a negative height.",
    "reversed_viewport": "A viewport whose minDepth is above its maxDepth.",
    "unorm16_positions": "Vertex positions in a 16-bit UNORM format.",
    "perspective": "A mesh whose w varies, or that is clipped at a depth plane.",
    "many_draws": "A pass of 200 draws or more.",
    "many_primitives": "A draw of 1,000 primitives or more.",
    "large_target": "An image of a million pixels or more, as large as a phone's screen.",
    "odd_size": "An attachment with a side that is no multiple of 32.",
    "depth_test": "A draw with a depth test other than ALWAYS.",
    "depth_write": "A draw that writes depth.",
    "reversed_depth": "Depth written under the test GREATER or GREATER_OR_EQUAL.",
    "depth_direction_change": "A pass that writes depth both under LESS or LESS_OR_EQUAL and under "
    "GREATER or GREATER_OR_EQUAL.",
    "stencil_test": "A draw with stencilTestEnable.",
    "stencil_masks": "A stencil test whose compare mask or write mask leaves bits out.",
    "two_sided_stencil": "A stencil test with other state for back faces than for front ones.",
    "blending": "A pipeline with blendEnable.",
    "write_mask": "A colorWriteMask with some channels and not all.",
    "masked_attachment": "A colorWriteMask with no channel.",
    "discard": "A fragment shader that discards.",
    "early_tests": "A fragment shader with early fragment tests.",
    "depth_output": "A fragment shader that writes gl_FragDepth.",
    "centroid": "A fragment input with the Centroid decoration.",
    "invariant_position": "A vertex shader whose position is Invariant, as for a depth pre-pass.",
    "texture": "A shader that samples an image.",
    "linear_filter": "A linear filter, in a sampler or a blit.",
    "mipmapped_texture": "A shader that samples an image with several mip levels.",
    "shadow_compare": "A sampler with compareEnable.",
    "sampler_addressing": "A sampler that does not clamp to the edge.",
    "copy": "A transfer command that copies an image.",
    "blit": "vkCmdBlitImage.",
    "resolve_command": "A resolve by vkCmdResolveImage.",
    "dispatch": "A compute dispatch in the frame.",
    "storage_image": "A compute shader that writes a storage image.",
    "transfer_region": "A copy, blit or resolve of a part, of several layers, or mirrored.",
    "resolve_in_pass": "A resolve into a resolve attachment.",
    "several_resolves": "A subpass with more than one resolve attachment.",
    "depth_resolve": "A resolve of a multisampled depth attachment.",
    "subpass_after_resolve": "A subpass that reads an attachment into which the same pass "
    "resolves.",
    "render_to_single_sampled": "A multisampled pass over single-sampled images, by "
    "VK_EXT_multisampled_render_to_single_sampled.",
    "attachment_read": "A draw that reads a colour attachment of its pass.",
    "depth_read": "A shader that reads the depth attachment which earlier draws of the frame "
    "wrote.",
    "self_read": "A draw that reads the attachment to which it writes.",
    "overlapping_self_read": "One draw that reads its own target, and whose triangles overlap.",
    "clear_attachments": "A clear within a pass, by vkCmdClearAttachments.",
    "load_clear": "VK_ATTACHMENT_LOAD_OP_CLEAR.",
    "load_contents": "VK_ATTACHMENT_LOAD_OP_LOAD.",
    "load_dont_care": "VK_ATTACHMENT_LOAD_OP_DONT_CARE.",
    "store_dont_care": "VK_ATTACHMENT_STORE_OP_DONT_CARE.",
    "load_store_none": "VK_ATTACHMENT_LOAD_OP_NONE or VK_ATTACHMENT_STORE_OP_NONE.",
    "transient": "An image with VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT.",
    "render_area": "A render area that is smaller than the framebuffer.",
    "empty_pass": "A render pass with no draw, as one that only clears or resolves.",
    "preserved_attachments": "An attachment that a subpass leaves unused between two that use it.",
    "attachment_remapping": "A subpass whose outputs or inputs are in another order than the "
    "pass's attachments, or whose outputs have a gap.",
    "mip_levels": "An image with more than one mip level.",
    "array_layers": "An image with more than one array layer.",
    "cube": "An image with CUBE_COMPATIBLE.",
    "other_format_view": "An image view with another format than its image's.",
    "stencil_only": "A pass with a stencil attachment and no depth attachment.",
    "stencil": "An attachment with a stencil aspect, and the stencil test.",
    "depth": "An image with a depth aspect.",
    "msaa": "An attachment with more than one sample, and its resolve.",
    "several_attachments": "A pass with more than one colour attachment.",
    "several_subpasses": "A pass with more than one subpass.",
    "several_passes": "A frame with more than one pass.",
}

NEEDS = {
    **{need: meaning for need, (meaning, _) in VALUED_NEEDS.items()},
    **FLAG_NEEDS,
    "precision": "Shader arithmetic in mediump (RelaxedPrecision) or in 16-bit floats.",
}
# No frame has one of these without MSAA.
NEEDS_OF_MSAA = frozenset(
    {"msaa", "samples", "render_to_single_sampled", "resolve_command", "resolve_in_pass"}
    | {"several_resolves", "depth_resolve", "subpass_after_resolve"}
)
_FEATURE_OF_NEED = {
    "write_mask": "write_masks",
    "precision": "half_precision",
    "samples": "msaa",
    "shader_code": "shader_constructs",
}


def when_key_of(need: str) -> str:
    """The released key `depth` names a format."""
    return "depth_attachment" if need == "depth" else need


def feature_of(need: str) -> str:
    return _FEATURE_OF_NEED.get(need) or when_key_of(need)


FEATURES = {feature_of(need): meaning for need, meaning in NEEDS.items() if meaning} | {
    "srgb": "A colour attachment with an sRGB format.",
    "int16": "A shader with 16-bit integers.",
    "by_remedy": "Nothing that can be left out. Apply one of the entry's `remedies`.",
    # Warnings have these.
    "subpass_merging": "Counting on the G-buffer to stay on chip. The driver says that it did not "
    "merge the subpasses.",
    "smooth_highlights": "Highlights of a very low roughness, which leave the range of half "
    "precision.",
    "normal_rounding": "Counting on a normal to be stored as the nearest code. The device may take "
    "its neighbour.",
    "srgb_resolve_in_linear": "Counting on an sRGB resolve to average linear values. The device "
    "averages the encoded ones.",
    "unorm_packed_bits": "Bit fields in a UNORM channel, which the device may round to a "
    "neighbouring code.",
    "other": "A warning about no feature. Its `text` names the test.",
    # These are the topics of cases, which their warnings name, or are in released files.
    "integer_resolve": "A resolve of an attachment with an integer format.",
    "inexact_clear": "A clear colour that the attachment's format cannot hold exactly.",
    "clipping": "Geometry in perspective that is clipped, and may reach behind the eye.",
    "depth_copy": "vkCmdCopyImage of one aspect of a depth-stencil image.",
    "mixed_precision_varyings": "A varying that is RelaxedPrecision in the vertex shader, the "
    "fragment shader or both.",
    "pack_builtins": "Taking packed bits apart with GLSL's packUnorm4x8 family.",
    "vector_bit_operations": "Taking packed bits apart with shifts and masks on whole vectors.",
    "bitfield_builtins": "Taking packed bits apart with GLSL's bit field functions.",
    "float_unpacking": "Taking packed bits apart with arithmetic on floats.",
    "blended_decals": "Decals that are blended into the G-buffer.",
    "decals": "Draws that change some fields of a finished G-buffer, by any method.",
    "wide_normals": "Normals that are stored with more than 8 bits in each component.",
    "merge_feedback": "Trusting the statuses of VK_EXT_subpass_merge_feedback, or its "
    "disallowMerging.",
    "sampled_path": "Rendering some frames on the path `sampled` while shipping another. Its "
    "pictures are wrong.",
}
