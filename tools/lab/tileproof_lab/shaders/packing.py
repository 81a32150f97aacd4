"""Writes the straight-line GLSL that moves fields into attachments and back."""

from collections import defaultdict
from collections.abc import Sequence

from tileproof_lab.layout.formats import CHANNELS, COLOUR_FORMATS
from tileproof_lab.layout.model import Component, Field, Layout, Slice, width

# A parameter's type decides the precision of the arithmetic; a constructor's would not.
_ARITHMETIC = """\
{T} unit_{T}({T} c) {{ return clamp(c, {C}(0.0), {C}(1.0)); }}
{T} to_signed_{T}({T} c) {{ return unit_{T}(c) * {C}(2.0) - {C}(1.0); }}
{T} from_signed_{T}({T} x) {{ return x * {C}(0.5) + {C}(0.5); }}
uint code_{T}({T} x, {T} top) {{ return uint(floor(x * top + {C}(0.5))); }}
{T} ratio_{T}({T} code, {T} top) {{ return code / top; }}
"""
_NORMALS = """\
real2 encode_octahedral(real3 n) {
  real2 p = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
  real2 folded = REAL2(1.0) - abs(p.yx);
  if (n.z < REAL(0.0)) p = mix(-folded, folded, greaterThanEqual(p, REAL2(0.0)));
  return p * REAL(0.5) + REAL(0.5);
}
real3 decode_octahedral(real2 c) {
  real2 p = c * REAL(2.0) - REAL(1.0);
  real z = REAL(1.0) - abs(p.x) - abs(p.y);
  real t = max(-z, REAL(0.0));
  p += mix(REAL2(t), REAL2(-t), greaterThanEqual(p, REAL2(0.0)));
  return normalize(REAL3(p, z));
}
real3 encode_normal(real3 n) { return n * REAL(0.5) + REAL(0.5); }
real3 decode_normal(real3 c) { return normalize(c * REAL(2.0) - REAL(1.0)); }
real2 encode_normal_xy(real3 n) { return n.xy * REAL(0.5) + REAL(0.5); }
real3 decode_normal_xy(real2 c) {
  real2 p = c * REAL(2.0) - REAL(1.0);
  return normalize(REAL3(p, sqrt(max(REAL(1.0) - p.x * p.x - p.y * p.y, REAL(0.0)))));
}
"""
HELPERS = _ARITHMETIC.format(T="real", C="REAL") + _ARITHMETIC.format(T="float", C="float")
HELPERS += _NORMALS


def member(field: Field) -> str:
    """The prefix keeps names such as `class` and `shared` clear of the language's own."""
    return f"field_{field.name}"


def constructor(type_name: str) -> str:
    return type_name.upper() if type_name.startswith("real") else type_name


def texel_type(layout: Layout, attachment: int) -> str:
    return "uvec4" if COLOUR_FORMATS[layout.attachments[attachment].format].is_integer else "vec4"


def _scalar_type(layout: Layout, component: Component) -> str:
    widest = max(width(component), *map(layout.channel_width, component))
    return "real" if widest <= 8 else "float"


def field_type(layout: Layout, field: Field) -> str:
    if field.is_integer:
        return "uint"
    if field.is_normal:
        return "real3"
    count = len(field.components)
    if all(_scalar_type(layout, component) == "real" for component in field.components):
        return "real" if count == 1 else f"real{count}"
    return "float" if count == 1 else f"vec{count}"


def _channel(part: Slice) -> str:
    return f"g.slot{part.attachment + 1}.{CHANNELS[part.channel]}"


def _top(scalar: str, bits: int) -> str:
    return f"{constructor(scalar)}({(1 << bits) - 1}.0)"


def _moved(code: str, source: int, bits: int, destination: int) -> str:
    return f"((({code} >> {source}) & {(1 << bits) - 1:#x}u) << {destination})"


def _ratio(scalar: str, code: str, bits: int) -> str:
    return f"ratio_{scalar}({constructor(scalar)}({code}), {_top(scalar, bits)})"


def pack_statements(layout: Layout, fields: Sequence[Field]) -> list[str]:
    """Fills `GBuffer g` from these members of `Fields f`."""
    lines = [f"g.slot{i + 1} = {texel_type(layout, i)}(0);" for i in range(len(layout.attachments))]
    bit_fields: dict[str, list[tuple[Slice, str, str]]] = defaultdict(list)
    for field in fields:
        value = f"f.{member(field)}"
        if field.is_normal:
            encoded = f"encoded_{field.name}"
            lines.append(
                f"real{len(field.components)} {encoded} = encode_{field.encoding}({value});"
            )
            value = encoded
        for index, component in enumerate(field.components):
            scalar = _scalar_type(layout, component)
            unit = f"{constructor(scalar)}({value}.{'xyzw'[index]})"
            if not layout.is_bit_field(field, component):
                convert = "to_signed" if layout.kind_of(component[0]) == "SNORM" else "unit"
                lines.append(f"{_channel(component[0])} = float({convert}_{scalar}({unit}));")
                continue
            code = value
            if not field.is_integer:
                code = f"code{index}_{field.name}"
                top = _top(scalar, width(component))
                lines.append(f"uint {code} = code_{scalar}(unit_{scalar}({unit}), {top});")
            for place, part in enumerate(component):
                term = _moved(code, width(component[:place]), part.bits, part.shift)
                bit_fields[_channel(part)].append((part, scalar, term))
    for channel, entries in bit_fields.items():
        parts, scalars, terms = zip(*entries, strict=True)
        word = " | ".join(terms)
        if layout.kind_of(parts[0]) != "UINT":
            scalar = "float" if "float" in scalars else "real"
            word = f"float({_ratio(scalar, word, layout.channel_width(parts[0]))})"
        lines.append(f"{channel} = {word};")
    return lines


def _unpacked_component(layout: Layout, field: Field, component: Component) -> str:
    scalar = _scalar_type(layout, component)
    if not layout.is_bit_field(field, component):
        value = f"{constructor(scalar)}({_channel(component[0])})"
        is_signed = layout.kind_of(component[0]) == "SNORM"
        return f"from_signed_{scalar}({value})" if is_signed else value
    terms = []
    for place, part in enumerate(component):
        word = _channel(part)
        if layout.kind_of(part) != "UINT":
            top = _top(scalar, layout.channel_width(part))
            word = f"code_{scalar}({constructor(scalar)}({word}), {top})"
        terms.append(_moved(word, part.shift, part.bits, width(component[:place])))
    code = " | ".join(terms)
    return code if field.is_integer else _ratio(scalar, code, width(component))


def unpack_statements(layout: Layout, fields: Sequence[Field]) -> list[str]:
    """Fills these members of `Fields f` from `GBuffer g`."""
    lines = []
    for field in fields:
        parts = ", ".join(_unpacked_component(layout, field, c) for c in field.components)
        if field.is_normal:
            value = f"decode_{field.encoding}(REAL{len(field.components)}({parts}))"
        else:
            value = f"{constructor(field_type(layout, field))}({parts})"
        lines.append(f"f.{member(field)} = {value};")
    return lines
