"""What each key of a workaround's `when` means. Released keys stay for good."""

from tileproof_report.features import FLAG_NEEDS, VALUED_NEEDS, when_key_of

# Their only value is `yes`.
FLAGS = {when_key_of(need): meaning for need, meaning in FLAG_NEEDS.items()}

WITH_VALUES = {need: meaning for need, (_, meaning) in VALUED_NEEDS.items()} | {
    # Released files have these. Of them, only `precision` and `normals` are still written.
    "size": "The framebuffer's width and height in pixels, such as `15x17`.",
    "attachments": "The number of colour attachments and their bits in all, as `2_of_96_bits`.",
    "area": "The render area: `offset` by multiples of 32 pixels, `unaligned` to any tile, "
    "reaching `to_the_corner` of the framebuffer, or `one_pixel`.",
    "aspect": "What is loaded, stored or cleared: `color`, `depth` or `stencil`.",
    "decal": "How a decal keeps the packed bits: by a `write_mask`, by blending alpha with the "
    "factors ZERO and ONE (`zero_one`), or by a `fetch` of its own target.",
    "depth": "The depth attachment's format: `d16` is D16_UNORM, `d24` X8_D24_UNORM_PACK32, `d32` "
    "D32_SFLOAT, `d24s8` D24_UNORM_S8_UINT and `d32s8` D32_SFLOAT_S8_UINT.",
    "depth_state": "The draws' use of depth: `no_test`, a test alone (`test`, `no_depth_write`), "
    "a test and a write (`test_and_write`, `depth_write`), or a test that comes "
    "`after_depth_only`, a subpass with no colour.",
    "faces": "How a light volume marks the stencil: in a `two_sided` draw, or in two `culled`.",
    "format": "The format of the colour attachment under test: `rgba8` is R8G8B8A8_UNORM, `srgb` "
    "R8G8B8A8_SRGB, `snorm` R8G8B8A8_SNORM, `rgba8_uint` R8G8B8A8_UINT, `bgra8` B8G8R8A8_UNORM, "
    "`r8` R8_UNORM, `r8_uint` R8_UINT, `r32_uint` R32_UINT, `r32f` R32_SFLOAT, `rg16` "
    "R16G16_UNORM, `rg16f` R16G16_SFLOAT, `rgba16f` R16G16B16A16_SFLOAT, `rg11b10f` "
    "B10G11R11_UFLOAT_PACK32, `rgb10a2` A2B10G10R10_UNORM_PACK32, `rgb565` R5G6B5_UNORM_PACK16, "
    "`rgb5a1` R5G5B5A1_UNORM_PACK16, `a1rgb5` A1R5G5B5_UNORM_PACK16 and `rgba4` "
    "R4G4B4A4_UNORM_PACK16.",
    "load": "The load operation: `clear`, `load` or `dont_care`.",
    "mode": "The mode of a depth resolve: `sample_zero`, `min` or `max`.",
    "normals": "Each component of a stored normal: unsigned as `8bit`, `10bit`, `12bit` or "
    "`16bit`, or as `snorm16` or `fp16`.",
    "obstacle": "What some of the objects do that hinders hidden surface removal: nothing "
    "(`opaque`), `discard`, write depth (`depth_output`), or test the stencil (`stencil_masked`).",
    "ops": "The load operation and then the store operation: `load_store`, `clear_store`, "
    "`dont_care_store`, `load_dont_care`, `load_none` or `none_none`.",
    "precision": "The shaders' arithmetic: `highp`, `mediump` (RelaxedPrecision) or `float16`.",
    "read": "How the G-buffer is read after its pass: by a `copy`, a `nearest_blit`, a "
    "`mirrored_blit`, `point_sampling` that enlarges it, or a `post_process` pass.",
    "resolve": "How samples are resolved: `in_pass`, or by the `command` vkCmdResolveImage.",
    "scene": "The suite's fixed scene: `gallery`, `overlap` or `decals`.",
    "slot": "Which of four colour attachments is loaded, not cleared: the `first` or the `last`.",
    "split": "What each stage of the frame has to itself: `passes`, `command_buffers` or "
    "`submits`.",
    "storage": "The attachment that holds the packed byte: R8_UNORM (`r8`), a channel of "
    "R8G8B8A8_UNORM (`rgba8`), or R8_UINT (`r8_uint`).",
    "subpass": "The subpass that has disallowMerging: the `second` or the `last`.",
    "targets": "What the draws write: depth `with_colour`, or `depth_only`.",
    "tests": "When the fragment tests of a shader that discards take place: `late` or `early`.",
    "unpacking": "How a shader takes packed bits apart: by shifts of a `scalar` or of a `vector`, "
    "by a pack `builtin`, by a `bitfield` function, or by `float` arithmetic.",
    "varyings": "Where a varying is RelaxedPrecision: in the vertex shader (`relaxed_output`), "
    "the fragment shader (`relaxed_input`), or both (`both_relaxed`).",
    "view": "Where the normals under a highlight point: into the `upper` or the `lower` "
    "hemisphere, or across the `fold` of the octahedral encoding.",
}
