"""What an engine's pack, unpack and repack functions take and give."""

from dataclasses import dataclass

from tileproof_lab.layout.model import LIGHTING, STENCIL, Field, Layout
from tileproof_lab.shaders.field_types import (
    field_type,
    member,
    own_member,
    texel,
    texel_type,
    vector_type,
)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # In GLSL.
    place: str  # Where layout.glsl keeps the value,
    place_type: str  # and as what.
    is_output: bool


def _field_parameter(layout: Layout, field: Field, is_output: bool) -> Parameter:
    if field.own:
        kind = vector_type(field.own.size)
        return Parameter(field.name, kind, f"f.{own_member(field)}", kind, is_output)
    held_as = field_type(layout, field)
    passed_as = "float" if held_as == "real" else held_as.replace("real", "vec")
    if field.is_integer and field.signed:
        passed_as = "int"
    return Parameter(field.name, passed_as, f"f.{member(field)}", held_as, is_output)


def _texel_parameter(layout: Layout, attachment: int, is_output: bool) -> Parameter:
    name = "lighting" if attachment == LIGHTING else layout.attachments[attachment].name
    kind = texel_type(layout, attachment)
    return Parameter(name, kind, f"g.{texel(layout, attachment)}", kind, is_output)


def parameters_of(layout: Layout, key: str) -> list[Parameter]:
    """The inputs, and then the outputs."""
    attachments = list(range(len(layout.attachments)))
    if key == "unpack":
        given = [field for field in layout.fields if STENCIL in field.attachments]
        return [
            *(_texel_parameter(layout, each, False) for each in attachments),
            *(_field_parameter(layout, field, False) for field in given),
            *(_field_parameter(layout, f, True) for f in layout.fields if f.is_in_gbuffer),
        ]
    if key == "pack" and layout.field_in(LIGHTING):
        attachments.insert(layout.lighting_location, LIGHTING)
    fields = layout.geometry_fields if key == "pack" else layout.lighting_fields
    return [
        *(_field_parameter(layout, field, False) for field in fields),
        *(_texel_parameter(layout, each, True) for each in attachments),
    ]
