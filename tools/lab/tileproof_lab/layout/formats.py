"""The Vulkan formats that a layout may use. A test holds their sizes to Vulkan's registry."""

import re
from dataclasses import dataclass

CHANNELS = "rgba"


@dataclass(frozen=True)
class Format:
    name: str
    numeric: str
    widths: tuple[int, ...]  # In the order r, g, b, a that a shader sees.

    @property
    def bits(self) -> int:
        return sum(self.widths)

    @property
    def is_integer(self) -> bool:
        return self.numeric == "UINT"

    def kind(self, channel: int) -> str:
        """The numeric type of one channel: sRGB leaves alpha linear."""
        return "UNORM" if self.numeric == "SRGB" and channel == 3 else self.numeric


def _parse(name: str) -> Format:
    channels, numeric, *_ = name.split("_")
    widths = dict(re.findall(r"([RGBA])(\d+)", channels))
    return Format(name, numeric, tuple(int(widths[c]) for c in "RGBA" if c in widths))


_FAMILIES = {
    "R8": "UNORM UINT",
    "R8G8": "UNORM SNORM UINT",
    "R8G8B8A8": "UNORM SNORM SRGB UINT",
    "B8G8R8A8": "UNORM SRGB",
    "R5G6B5": "UNORM_PACK16",
    "A1R5G5B5": "UNORM_PACK16",
    "R5G5B5A1": "UNORM_PACK16",
    "R4G4B4A4": "UNORM_PACK16",
    "A2B10G10R10": "UNORM_PACK32 UINT_PACK32",
    "B10G11R11": "UFLOAT_PACK32",
    "R16": "UNORM UINT SFLOAT",
    "R16G16": "UNORM SNORM UINT SFLOAT",
    "R16G16B16A16": "UNORM SNORM UINT SFLOAT",
    "R32": "UINT SFLOAT",
    "R32G32": "UINT SFLOAT",
    "R32G32B32A32": "UINT SFLOAT",
}
COLOUR_FORMATS = {
    f"{channels}_{numeric}": _parse(f"{channels}_{numeric}")
    for channels, numerics in _FAMILIES.items()
    for numeric in numerics.split()
}
LIGHTING_FORMATS = (
    "R16G16B16A16_SFLOAT",
    "B10G11R11_UFLOAT_PACK32",
    "R32G32B32A32_SFLOAT",
    "R8G8B8A8_UNORM",
    "R8G8B8A8_SRGB",
    "A2B10G10R10_UNORM_PACK32",
)
DEPTH_BITS = {
    "D16_UNORM": 16,
    "X8_D24_UNORM_PACK32": 24,
    "D32_SFLOAT": 32,
    "D24_UNORM_S8_UINT": 32,
    "D32_SFLOAT_S8_UINT": 40,
}
