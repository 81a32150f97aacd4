"""Writes the declaration that an engine's function needs, in a form that compiles when pasted."""

import re
from collections.abc import Sequence

from tileproof_lab.shaders.parameters import Parameter

# Of GLSL and HLSL together, since a name that is changed needlessly does no harm.
_KEYWORDS = """
    active asm attribute auto break buffer case cast catch cbuffer centroid char class coherent
    column_major common compile const continue default delete discard do else enum explicit export
    extern external false filter fixed flat for friend globallycoherent goto groupshared highp if
    in inline inout input interface invariant layout line lineadj linear long lowp matrix mediump
    mutable namespace new noinline nointerpolation noperspective operator out output packoffset
    partition pass patch point precise precision private protected public readonly register
    resource restrict return row_major sample shared short signed sizeof smooth snorm static string
    struct subroutine superp switch tbuffer technique template this throw triangle triangleadj true
    try typedef typename uniform union unorm unsigned using varying vector virtual void volatile
    while writeonly
"""
_TYPES = (
    r"(bool|u?int|dword|half|float|double|min1\d(float|u?int)|[biudhf]?(vec|mat))(\d(x\d)?)?",
    r"[iu]?(sampler|texture|image)([123]D\w*|Cube\w*|Buffer)?|Texture\w*|Sampler\w*State|Buffer",
)
_RESERVED = re.compile("|".join([*_KEYWORDS.split(), *_TYPES]))


def type_in(language: str, glsl_type: str) -> str:
    in_hlsl = glsl_type.replace("uvec", "uint").replace("vec", "float")
    return in_hlsl if language == "hlsl" else glsl_type


def signature(language: str, name: str, parameters: Sequence[Parameter]) -> str:
    """A field may be named as an attachment is, or with a reserved word."""
    declared: dict[str, str] = {}
    for each in parameters:
        free = each.name
        while free in declared or _RESERVED.fullmatch(free):
            free += "_value"
        declared[free] = f"{'out ' * each.is_output}{type_in(language, each.type)} {free}"
    return f"void {name}({', '.join(declared.values())})"
