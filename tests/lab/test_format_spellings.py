"""What is suggested for a format's name from another API."""

import pytest
from lab.engine_modules import LAYOUT, refusal
from lab.lab_tools import written
from tileproof_lab.layout.format_spellings import format_suggestion
from tileproof_lab.layout.formats import COLOUR_FORMATS, DEPTH_BITS

KNOWN = [*COLOUR_FORMATS, *DEPTH_BITS]
SPELLINGS = {
    "A2B10G10R10_UNORM_PACK32": "R10G10B10A2_UNORM GL_RGB10_A2 rgb10a2unorm PF_A2B10G10R10",
    "A2B10G10R10_UINT_PACK32": "DXGI_FORMAT_R10G10B10A2_UINT RGB10_A2UI A2B10G10R10_UIntPack32",
    "B10G11R11_UFLOAT_PACK32": "R11G11B10_FLOAT GL_R11F_G11F_B10F rg11b10ufloat "
    "GraphicsFormat.B10G11R11_UFloatPack32 MTLPixelFormatRG11B10Float",
    "R8G8B8A8_SRGB": "R8G8B8A8_UNORM_SRGB GL_SRGB8_ALPHA8 rgba8unorm-srgb Rgba8UnormSrgb",
    "B8G8R8A8_SRGB": "B8G8R8A8_UNORM_SRGB bgra8unorm-srgb",
    "R8G8B8A8_UNORM": "GL_RGBA8 rgba8unorm R8G8B8A8_UNROM",
    "R8G8_SNORM": "GL_RG8_SNORM rg8snorm",
    "R16G16B16A16_SFLOAT": "R16G16B16A16_FLOAT RGBA16F rgba16float",
    "R32_UINT": "GL_R32UI r32uint",
    "R5G6B5_UNORM_PACK16": "B5G6R5_UNORM GL_RGB565",
    "A1R5G5B5_UNORM_PACK16": "B5G5R5A1_UNORM",
    "R5G5B5A1_UNORM_PACK16": "GL_RGB5_A1",
    "D16_UNORM": "GL_DEPTH_COMPONENT16 depth16unorm",
    "X8_D24_UNORM_PACK32": "D24_UNorm depth24plus",
    "D32_SFLOAT": "D32_FLOAT GL_DEPTH_COMPONENT32F depth32float",
    "D24_UNORM_S8_UINT": "GL_DEPTH24_STENCIL8 depth24plus-stencil8",
    "D32_SFLOAT_S8_UINT": "D32_FLOAT_S8X24_UINT DEPTH32F_STENCIL8 depth32float-stencil8",
}
UNSUPPORTED = (
    "R8G8B8A8_SINT R8_SRGB R8_SNORM GL_RGB8 RG16I R9G9B9E5_SHAREDEXP R8G8B8A8_TYPELESS "
    "R10G10B10A2_UNROM R32G32B32_FLOAT A2B10G10R10_SNORM_PACK32"
)


@pytest.mark.parametrize("name", SPELLINGS)
def test_another_apis_name_leads_to_the_same_format(name):
    for word in SPELLINGS[name].split():
        assert format_suggestion(word, KNOWN) == f"did you mean '{name}'?", word


def test_a_format_that_only_looks_alike_is_never_suggested():
    for word in UNSUPPORTED.split():
        assert format_suggestion(word, KNOWN).startswith("choose from"), word


def test_every_format_key_suggests_so(tmp_path):
    keys = "lighting_format = 'R11G11B10_FLOAT'\ndepth_format = 'depth24plus'\n"
    text = keys + LAYOUT.replace("R8G8B8A8_UNORM", "R8G8B8A8_UNORM_SRGB")
    said = refusal(written(tmp_path / "names.toml", text))
    for name in ("B10G11R11_UFLOAT_PACK32", "X8_D24_UNORM_PACK32", "R8G8B8A8_SRGB"):
        assert f"did you mean '{name}'?" in said
