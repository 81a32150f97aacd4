"""How generated GLSL names and holds fields and attachments."""

from tileproof_lab.layout.formats import CHANNELS
from tileproof_lab.layout.model import Component, Field, Layout, Slice, width


def member(field: Field) -> str:
    """The prefix keeps names such as `class` and `shared` clear of the language's own."""
    return f"field_{field.name}"


def own_member(field: Field) -> str:
    """The value that the engine's functions see of a custom field."""
    return f"own_{field.name}"


def constructor(type_name: str) -> str:
    return type_name.upper() if type_name.startswith("real") else type_name


def vector_type(size: int) -> str:
    return "float" if size == 1 else f"vec{size}"


def texel(layout: Layout, attachment: int) -> str:
    """Its member of GBuffer."""
    return f"slot{layout.slot_of(attachment)}"


def texel_type(layout: Layout, attachment: int) -> str:
    return "uvec4" if layout.format_of(Slice(attachment, 0, 0, 0)).is_integer else "vec4"


def channel(layout: Layout, part: Slice) -> str:
    return f"{texel(layout, part.attachment)}.{CHANNELS[part.channel]}"


def scalar_type(layout: Layout, field: Field, component: Component) -> str:
    widest = max(width(component), *map(layout.channel_width, component))
    return "real" if widest <= 8 and not field.is_wide else "float"


def field_type(layout: Layout, field: Field) -> str:
    if field.is_integer:
        return "uint"
    if field.is_normal:
        return "real3"
    if all(scalar_type(layout, field, component) == "real" for component in field.components):
        return "real" if field.size == 1 else f"real{field.size}"
    return vector_type(field.size)


def is_held(layout: Layout, field: Field) -> str:
    """The test of its conditions on `Fields f`; empty if it has none."""
    tests = []
    for condition in field.when:
        bits = f"(f.{member(layout.fields[condition.field])} & {condition.mask:#x}u)"
        matches = " || ".join(f"{bits} == {value:#x}u" for value in condition.values)
        tests.append(f"{'!' * condition.excludes}({matches})")
    return " && ".join(tests)


def only_if(test: str, statement: str) -> str:
    return f"if ({test}) {statement}" if test else statement
