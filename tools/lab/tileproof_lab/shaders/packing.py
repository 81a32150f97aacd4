"""Writes the straight-line GLSL that moves fields into attachments and back."""

import math
from collections import defaultdict
from collections.abc import Sequence

from tileproof_lab.layout.model import (
    LIGHTING,
    STENCIL,
    UNIT_RANGE,
    Component,
    Field,
    Layout,
    Slice,
    width,
)
from tileproof_lab.shaders.field_types import (
    channel,
    constructor,
    field_type,
    is_held,
    member,
    only_if,
    scalar_type,
    texel,
    texel_type,
)


def _call(function: str, scalar: str, value: str, *numbers: float) -> str:
    constants = (f"{constructor(scalar)}({float(number)!r})" for number in numbers)
    return f"{function}_{scalar}({', '.join([value, *constants])})"


def _moved(code: str, source: int, bits: int, destination: int) -> str:
    return f"((({code} >> {source}) & {(1 << bits) - 1:#x}u) << {destination})"


def _ratio(function: str, scalar: str, code: str, bits: int) -> str:
    return _call(function, scalar, f"{constructor(scalar)}({code})", (1 << bits) - 1)


def sign_extended(code: str, bits: int) -> str:
    return f"(int(({code}) << {32 - bits}) >> {32 - bits})"


def _to_share(field: Field, scalar: str, value: str) -> str:
    """A unorm's place in its range, after its curve."""
    least, greatest = field.range
    if field.range != UNIT_RANGE:
        value = _call("share", scalar, value, least, greatest - least)
    if not (curve := field.curve):
        return value
    if curve.kind == "srgb":
        return _call("to_srgb", scalar, value)
    if curve.kind == "gamma":
        return _call("power", scalar, value, 1 / curve.parameter)
    return _call("to_log", scalar, value, curve.parameter, math.log2(1 + curve.parameter))


def _from_share(field: Field, scalar: str, share: str) -> str:
    least, greatest = field.range
    if (curve := field.curve) and curve.kind == "gamma":
        share = _call("power", scalar, share, curve.parameter)
    elif curve and curve.kind == "srgb":
        share = _call("from_srgb", scalar, share)
    elif curve:
        share = _call("from_log", scalar, share, curve.parameter, math.log2(1 + curve.parameter))
    if field.range == UNIT_RANGE:
        return share
    return _call("in_range", scalar, share, least, greatest - least)


def _is_signed(layout: Layout, field: Field, component: Component) -> bool:
    return field.signed or layout.kind_of(component[0]) == "SNORM"


def _whole_channel(layout: Layout, field: Field, component: Component, value: str) -> str:
    if field.encoding == "float":
        return value
    scalar = scalar_type(layout, field, component)
    convert = "to_signed" if _is_signed(layout, field, component) else "unit"
    return _call(convert, scalar, _to_share(field, scalar, value))


def _code(field: Field, scalar: str, bits: int, value: str) -> str:
    if field.encoding == "float":
        return f"packHalf2x16(vec2({value}, 0.0))" if bits == 16 else f"floatBitsToUint({value})"
    share, top = _to_share(field, scalar, value), (1 << bits) - 1
    if field.signed:
        return _call("signed_code", scalar, _call("to_signed", scalar, share), top >> 1)
    share = _call("unit", scalar, share)
    if not field.rounding and bits <= 16:
        return _call("code", scalar, share, top)
    scale, bias = (field.rounding.scale, field.rounding.bias) if field.rounding else (None, 0.5)
    return f"{_call('scaled_code', scalar, share, scale or top, bias).removesuffix(')')}, {top}u)"


def pack_statements(layout: Layout, fields: Sequence[Field]) -> list[str]:
    """Fills `GBuffer g` from these members of `Fields f`."""
    attachments = [*range(len(layout.attachments)), *([LIGHTING] * bool(layout.field_in(LIGHTING)))]
    lines = [f"g.{texel(layout, each)} = {texel_type(layout, each)}(0);" for each in attachments]
    bit_fields: dict[str, list[tuple[Slice, str, str]]] = defaultdict(list)
    last_lines: list[str] = []  # Where a condition gives a whole channel to one field.
    for field in (field for field in fields if STENCIL not in field.attachments):
        value, test = f"f.{member(field)}", is_held(layout, field)
        if field.is_normal or field.encoding == "rgb9e5":
            kind = f"real{len(field.components)}" if field.is_normal else "uvec4"
            lines.append(f"{kind} encoded_{field.name} = encode_{field.encoding}({value});")
            value = f"encoded_{field.name}"
        for index, component in enumerate(field.components):
            scalar = scalar_type(layout, field, component)
            code = f"{value}.{'xyzw'[index]}"
            number = f"{constructor(scalar)}({code})"
            if not layout.is_bit_field(field, component):
                stored = _whole_channel(layout, field, component, number)
                line = only_if(test, f"g.{channel(layout, component[0])} = float({stored});")
                (last_lines if test else lines).append(line)
                continue
            if not field.is_integer and field.encoding != "rgb9e5":
                code = f"code{index}_{field.name}"
                lines.append(f"uint {code} = {_code(field, scalar, width(component), number)};")
            for place, part in enumerate(component):
                term = _moved(code, width(component[:place]), part.bits, part.shift)
                term = f"({test} ? {term} : 0u)" if test else term
                bit_fields[channel(layout, part)].append((part, scalar, term))
    for name, entries in bit_fields.items():
        parts, scalars, terms = zip(*entries, strict=True)
        word = " | ".join(terms)
        if layout.kind_of(parts[0]) != "UINT":
            scalar = "float" if "float" in scalars else "real"
            word = f"float({_ratio('ratio', scalar, word, layout.channel_width(parts[0]))})"
        lines.append(f"g.{name} = {word};")
    return lines + last_lines


def _joined_bits(layout: Layout, field: Field, component: Component) -> str:
    scalar, terms = scalar_type(layout, field, component), []
    for place, part in enumerate(component):
        word = f"g.{channel(layout, part)}"
        if layout.kind_of(part) != "UINT":
            top = (1 << layout.channel_width(part)) - 1
            word = _call("code", scalar, f"{constructor(scalar)}({word})", top)
        terms.append(_moved(word, part.shift, part.bits, width(component[:place])))
    return " | ".join(terms)


def _unpacked_component(layout: Layout, field: Field, component: Component) -> str:
    scalar, bits = scalar_type(layout, field, component), width(component)
    if not layout.is_bit_field(field, component):
        value = f"{constructor(scalar)}(g.{channel(layout, component[0])})"
        if field.encoding == "float":
            return value
    else:
        code = _joined_bits(layout, field, component)
        if field.encoding == "float":
            return f"unpackHalf2x16({code}).x" if bits == 16 else f"uintBitsToFloat({code})"
        code = sign_extended(code, bits) if field.signed else code
        if field.is_integer or field.encoding == "rgb9e5":
            return code
        value = _ratio("of_code", scalar, code, bits - field.signed)
    share = _call("from_signed", scalar, value) if _is_signed(layout, field, component) else value
    return _from_share(field, scalar, share)


def unpack_statements(layout: Layout, fields: Sequence[Field]) -> list[str]:
    """Fills these members of `Fields f` from `GBuffer g`, whatever their conditions say."""
    lines = []
    for field in (field for field in fields if field.is_in_gbuffer):
        parts = ", ".join(_unpacked_component(layout, field, c) for c in field.components)
        if field.is_normal:
            value = f"decode_{field.encoding}(REAL{len(field.components)}({parts}))"
        else:
            parts = f"decode_rgb9e5(uvec4({parts}))" if field.encoding == "rgb9e5" else parts
            value = f"{constructor(field_type(layout, field))}({parts})"
        lines.append(f"f.{member(field)} = {value};")
    return lines
