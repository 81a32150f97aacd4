"""What each key of a workaround's `when` means. The keys are the traits that the runner gives."""

from tileproof_report.features import COLOUR_FORMAT, COLOUR_FORMATS, DEPTH_FORMATS, FEATURES
from tileproof_report.ways import WAY, WAYS


def _spelt_out(names: dict[str, str]) -> str:
    return ", ".join(f"`{label}` is {name}" for label, name in names.items())


# Their only value is `yes`.
FLAGS = {each.id: each.meaning for each in FEATURES if each.traits.get(each.id) == {"yes"}} | {
    "before_storage": "The layout's pack and unpack functions, judged before anything is stored.",
    "blending": "A pipeline with blendEnable.",
    "copy": "A transfer command that copies an image.",
    "culling": "A pipeline that culls front or back faces.",
    "dispatch": "A compute dispatch in the frame.",
    "storage_image": "A compute shader that writes a storage image.",
    "early_tests": "A fragment shader with early fragment tests that discards.",
    "large_target": "An image of a million pixels or more, as large as a phone's screen.",
    "load_contents": "VK_ATTACHMENT_LOAD_OP_LOAD.",
    "load_dont_care": "VK_ATTACHMENT_LOAD_OP_DONT_CARE.",
    "many_draws": "A pass of 200 draws or more.",
    "merging_disallowed": "disallowMerging on a pass or a subpass.",
    "other_format_view": "An image view with another format than its image's.",
    "resolve_command": "A resolve by vkCmdResolveImage.",
    "resolve_in_pass": "A resolve into a resolve attachment.",
    "split_recording": "A frame in several command buffers or submissions.",
    "store_dont_care": "VK_ATTACHMENT_STORE_OP_DONT_CARE.",
    "texture": "A shader that samples an image.",
    "write_mask": "A colorWriteMask with some channels and not all.",
}

# Their values follow a pattern.
PATTERNS = {
    COLOUR_FORMAT: "The format of any colour image in the frame, as VkFormat without VK_FORMAT_.",
    "depth_format": "The format of the depth image, as VkFormat without VK_FORMAT_.",
    "samples": "The highest sample count in the frame, such as `1x` or `4x`.",
    "size": "The framebuffer's width and height in pixels, such as `15x17`.",
    "attachments": "The number of colour attachments and their bits in all, as `2_of_96_bits`.",
}

# Each names all its values.
CHOICES = {
    "area": "The render area: `offset` by multiples of 32 pixels, `unaligned` to any tile, "
    "reaching `to_the_corner` of the framebuffer, or `one_pixel`.",
    "aspect": "What is loaded, stored or cleared: `color`, `depth` or `stencil`.",
    "aspects": "The aspectMask of a subpass's attachments that are no inputs: the format's "
    "`first_aspect`, or `no_aspect`.",
    "block": "The kind of buffer that a shader reads a block from: `uniform` or `storage`.",
    "decal": "How a decal keeps the packed bits: by a `write_mask`, by blending alpha with the "
    "factors ZERO and ONE (`zero_one`), or by a `fetch` of its own target.",
    "depth": f"The depth attachment's format: {_spelt_out(DEPTH_FORMATS)}.",
    "depth_direction": "Where the near plane lies: at depth 0 (`forward`), or at 1 (`reversed`).",
    "depth_order": "How the draws of a long pass meet early depth culling: near ones first "
    "(`front_to_back`), the same with depth `reversed`, or with a `direction_change` in mid-pass.",
    "depth_state": "The draws' use of depth: `no_test`, a test alone (`test`, `no_depth_write`), "
    "a test and a write (`test_and_write`, `depth_write`), or a test that comes "
    "`after_depth_only`, a subpass with no colour.",
    "discard_by": "How a shader discards: by OpKill (`kill`), OpTerminateInvocation (`terminate`) "
    "or OpDemoteToHelperInvocation (`demote`).",
    "faces": "How a light volume marks the stencil: in a `two_sided` draw, or in two `culled`.",
    "filtering": "A sampler's filter: `nearest`, linear within a level (`bilinear`), or also "
    "between levels (`trilinear`).",
    "float_bits": "The width of the floats under test: `f32` or `f16`.",
    "float_control": "A shader's mode for floats: SignedZeroInfNanPreserve (`specials`), an "
    "FPFastMathDefault with no flag (`strict`), DenormPreserve (`denormals`), DenormFlushToZero "
    "(`flushing`), RoundingModeRTE (`to_even`) or RoundingModeRTZ (`to_zero`).",
    "format": f"The format of the colour attachment under test: {_spelt_out(COLOUR_FORMATS)}.",
    "interpolation": "A varying's decoration: `centroid` or `sample`.",
    "its_draws": "Whether the subpass that resolves has draws (`drawn`) or none (`empty`).",
    "load": "The load operation: `clear`, `load` or `dont_care`.",
    "memory": "Where a compute shader's loads and stores go: a `storage` buffer, or `workgroup` or "
    "`private` variables.",
    "mode": "The mode of a depth resolve: `sample_zero`, `min` or `max`.",
    "normals": "Each component of a stored normal: unsigned as `8bit`, `10bit`, `12bit` or "
    "`16bit`, or as `snorm16` or `fp16`.",
    "numbers": "The numbers that a shader computes with: `highp`, `mediump` (RelaxedPrecision), "
    "`float16` or `int16`.",
    "obstacle": "What some of the objects do that hinders hidden surface removal: nothing "
    "(`opaque`), `discard`, write depth (`depth_output`), or test the stencil (`stencil_masked`).",
    "only": "The one aspect that a pass without colour attaches: `depth`, the `stencil` of a "
    "format with both, or that of S8_UINT (`s8`).",
    "operations": "A family of a shader's operations: `integer`, `bits`, `comparison`, "
    "`conversion`, `arithmetic`, `rounding`, `exponential`, `trigonometry`, `geometry` or "
    "`matrix`; or expressions of several, which are listed `idioms`, seeded `chains`, or `pairs` "
    "of a value's source and a modifier.",
    "ops": "The load operation and then the store operation: `load_store`, `clear_store`, "
    "`dont_care_store`, `load_dont_care`, `load_none` or `none_none`.",
    "place": "Where in its image an attachment or an end of a transfer lies: at a later mip "
    "`level`, in a later array `layer`, at both (`level_and_layer`), or on a cube's `face`.",
    "pre_pass": "What the depth pre-pass is: a `subpass` of the G-buffer's pass, or its "
    "`own_pass`.",
    "precision": "The shaders' arithmetic: `highp`, `mediump` (RelaxedPrecision) or `float16`.",
    "query": "An occlusion query with VK_QUERY_CONTROL_PRECISE_BIT (`precise`), or without it "
    "(`boolean`).",
    "read": "How the G-buffer is read after its pass: by a `copy`, a `nearest_blit`, a "
    "`mirrored_blit`, `point_sampling` that enlarges it, or a `post_process` pass.",
    "resolve": "How samples are resolved: `in_pass`, or by the `command` vkCmdResolveImage.",
    "resolving_subpass": "Which of three subpasses resolves: the `first`, the `middle` one or the "
    "`last`.",
    "scene": "The suite's fixed scene: `gallery`, `overlap` or `decals`.",
    "shading_rate": "Whether a shader that reads several samples runs `per_pixel` or `per_sample`.",
    "shape": "How SPIR-V is written: with variables and calls (`plain`), or inlined and with "
    "phis (`ssa`).",
    "slot": "Which of four colour attachments is loaded, not cleared: the `first` or the `last`.",
    "spirv": "The version of SPIR-V: `v1_0`, `v1_1`, `v1_2`, `v1_3`, `v1_4`, `v1_5` or `v1_6`.",
    "split": "What each stage of the frame has to itself: `passes`, `command_buffers` or "
    "`submits`.",
    "stage": "The stage of the shader under test: `vertex`, `fragment` or `compute`.",
    "storage": "The attachment that holds the packed byte: R8_UNORM (`r8`), a channel of "
    "R8G8B8A8_UNORM (`rgba8`), or R8_UINT (`r8_uint`).",
    "structure": "What a shader is built from: `branches`, `switches`, `loops`, `functions`, "
    "`aggregates` or `specialization` constants.",
    "subpass": "The subpass that has disallowMerging: the `second` or the `last`.",
    "targets": "What the draws write: depth `with_colour`, or `depth_only`.",
    "tests": "When the fragment tests of a shader that discards take place: `late` or `early`.",
    "topology": "The primitives: a `strip` or a `fan` of triangles, `lines`, a `line_strip` or "
    "`points`. With primitive restart they are `strip_restart`, `fan_restart` and "
    "`line_strip_restart`.",
    "unpacking": "How a shader takes packed bits apart: by shifts of a `scalar` or of a `vector`, "
    "by a pack `builtin`, by a `bitfield` function, or by `float` arithmetic.",
    "varying_types": "What passes between the stages: scalars and `vectors`, `aggregates`, "
    "varyings that share a location by `components`, `mediump` ones, `float16` or `int16`.",
    "varyings": "Where a varying is RelaxedPrecision: in the vertex shader (`relaxed_output`), "
    "the fragment shader (`relaxed_input`), or both (`both_relaxed`).",
    "view": "Where the normals under a highlight point: into the `upper` or the `lower` "
    "hemisphere, or across the `fold` of the octahedral encoding.",
    "view_mask": "A multiview pass's viewMask: 0b11 (`two`), 0b10 (`second`), 0b101 (`gap`) or "
    "0b1111 (`four`).",
    "viewport_kind": "The viewport: `offset` within the framebuffer, `oversize`, `flipped` by a "
    "negative height, or `flipped_offset`. Or its depths: a narrower `depth_range`, `reversed`, or "
    "all at `one_depth`.",
    WAY: f"The frame's one unusual way of recording: {_spelt_out(WAYS)}. "
    "Two usual ones are options too: `pushed` constants and a `dynamic_viewport`.",
}
