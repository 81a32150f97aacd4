"""Finds the Vulkan format that a name from DXGI, Unity, OpenGL, WebGPU or Metal stands for."""

import re
from collections.abc import Collection
from typing import NamedTuple

from tileproof_lab.layout.words import suggestion

_PREFIX = re.compile(r"^(GL_|PF_|.*FORMAT)")
# In turn, these bring every spelling to channels with widths, and numeric types.
_REWRITES = (
    (r"PACK\d+$|PLUS|COMPONENT|[\W_]", ""),
    (r"^SRGB(.*)", r"RGB\1SRGB"),
    (r"(DEPTH|STENCIL|ALPHA)", lambda word: word[0][0]),
    (r"S8(X24)?(UINT)?$", "S8"),
    (r"^X8", ""),
    (r"RGB565", "R5G6B5"),
    (r"UNORMSRGB", "SRGB"),
    (r"[SU]?FLOAT|(?<=\d)F", "FLOAT"),
    (r"(?<=\d)UI$", "UINT"),
    (r"(?<=\d)I$", "SINT"),
)
_NUMERIC = re.compile(r"SRGB|[US]NORM|[US]INT|FLOAT|TYPELESS")
_CHANNELS = re.compile(r"([RGBAEXDS]{1,4})(\d+)")


class _Meaning(NamedTuple):
    widths: dict[str, str]  # By channel, in the order of the name.
    numeric: str


def _meaning(name: str) -> _Meaning | None:
    name = _PREFIX.sub("", name.upper())
    for pattern, replacement in _REWRITES:
        name = re.sub(pattern, replacement, name)
    numeric, channels = _NUMERIC.search(name), _NUMERIC.sub("", name)
    if not channels or _CHANNELS.sub("", channels):
        return None
    widths = {each: bits for run, bits in _CHANNELS.findall(channels) for each in run}
    return _Meaning(widths, numeric[0] if numeric else "UNORM")


def format_suggestion(word: str, known: Collection[str]) -> str:
    """Never a format with other widths or another numeric type, however alike the names are."""
    if meant := _meaning(word):
        order = list(meant.widths)
        alike = {name: list(it.widths) for name in known if (it := _meaning(name)) and it == meant}
        # DXGI names the channels of a packed format from the other end.
        fitting = sorted(alike, key=lambda name: (alike[name] != order, alike[name] != order[::-1]))
        if fitting:
            return f"did you mean '{fitting[0]}'?"
    else:
        numbers = re.findall(r"\d+", word)
        misspelt = suggestion(word, [name for name in known if re.findall(r"\d+", name) == numbers])
        if misspelt.startswith("did you mean"):
            return misspelt
    return f"choose from {', '.join(known)}"
