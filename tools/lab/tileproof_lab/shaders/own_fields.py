"""The GLSL for custom fields, which are the engine's own business.

Ordinary frames put arbitrary bits in their place, which the device must carry exactly. The engine's
functions are judged apart, by a round trip within one shader.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tileproof_lab.layout.model import Field, Layout, OwnValue, Slice
from tileproof_lab.shaders.field_types import channel, is_held, only_if, own_member, vector_type
from tileproof_lab.shaders.packing import pack_statements

# What an attachment does, rounding to the nearest code on every device.
STORAGE = """\
float held_in_steps(float x, float least, float top) {
  return floor(clamp(x, least, 1.0) * top + 0.5) / top;
}
float held_in_float(float x, int mantissa_bits) {
  float largest = 65536.0 - ldexp(1.0, 15 - mantissa_bits);
  x = clamp(x, -largest, largest);
  int exponent;
  frexp(x, exponent);
  exponent = max(exponent - 1, -14) - mantissa_bits;
  return ldexp(roundEven(ldexp(x, -exponent)), exponent);
}
float held_in_srgb(float x) { return from_srgb_float(held_in_steps(to_srgb_float(x), 0.0, 255.0)); }
"""


def own_value(own: OwnValue, shares: str) -> str:
    """From a vec4 of numbers in [0, 1]."""
    least, greatest = own.range
    if own.is_direction:
        direction = f"normalize({shares}.xyz * 2.0 - 1.0)"
        is_any = own.range == (-1, 1)
        return direction if is_any else f"with_z_in({direction}, {least!r}, {greatest - least!r})"
    return f"{vector_type(own.size)}(clamp({shares}, 0.0, 1.0) * {greatest - least!r} + {least!r})"


def _masks(layout: Layout, fields: Sequence[Field]) -> dict[Slice, int]:
    """By the whole channel, the bits that these fields have in it."""
    masks: dict[Slice, int] = defaultdict(int)
    for part in (part for field in fields for part in field.slices if field.is_in_gbuffer):
        masks[Slice(part.attachment, part.channel, 0, layout.channel_width(part))] |= part.mask
    return masks


def _mixed(layout: Layout, whole: Slice, mask: int, inside: str, outside: str) -> str:
    """A channel with the mask's bits from one value, and the rest from another."""
    if mask == whole.mask:
        return inside
    if layout.kind_of(whole) == "UINT":
        return f"(uint({inside}) & {mask:#x}u) | (uint({outside}) & {whole.mask ^ mask:#x}u)"
    top = f"{whole.mask}.0"
    first, second = (f"code_float(unit_float({value}), {top})" for value in (inside, outside))
    return f"float(({first} & {mask:#x}u) | ({second} & {whole.mask ^ mask:#x}u)) / {top}"


def carry_statements(layout: Layout, fields: Sequence[Field]) -> Iterator[str]:
    """Puts the arbitrary bits of the custom ones over what the engine wrote to `GBuffer g`."""
    if not (custom := [field for field in fields if field.own]):
        return
    yield from ("GBuffer theirs = g;", *pack_statements(layout, custom))
    for field in custom:
        for whole, mask in _masks(layout, [field]).items():
            name = channel(layout, whole)
            merged = _mixed(layout, whole, mask, f"g.{name}", f"theirs.{name}")
            yield only_if(is_held(layout, field), f"theirs.{name} = {merged};")
    yield "g = theirs;"


def storage_statements(layout: Layout) -> Iterator[str]:
    """Fills `GBuffer g` with what attachments keep of the fields in `GBuffer given`."""
    yield from pack_statements(layout, [])
    for whole, mask in _masks(layout, layout.geometry_fields).items():
        name, bits = channel(layout, whole), whole.bits
        value = _mixed(layout, whole, mask, f"given.{name}", "0.0")
        match layout.kind_of(whole):
            case "UINT":
                value = f"({value}) & {whole.mask:#x}u"
            case "UNORM":
                value = f"held_in_steps({value}, 0.0, {whole.mask}.0)"
            case "SNORM":
                value = f"held_in_steps({value}, -1.0, {whole.mask >> 1}.0)"
            case "SRGB":
                value = f"held_in_srgb({value})"
            case "UFLOAT":
                value = f"held_in_float(max({value}, 0.0), {bits - 5})"
            case "SFLOAT" if bits == 16:
                value = f"held_in_float({value}, 10)"
        yield f"g.{name} = {value};"


def outcome_statements(layout: Layout) -> Iterator[str]:
    """Returns what came back in `Fields f` of field `index`, or for a direction the angle lost."""
    for index, field in enumerate(layout.fields):
        if not field.own:
            continue
        value, size = f"f.{own_member(field)}", field.own.size
        if field.own.is_direction:
            value, size = f"degrees(distance({value}, given.{own_member(field)}))", 1
        yield f"if (index == {index}u) return vec4({', '.join([value] + ['0.0'] * (4 - size))});"
