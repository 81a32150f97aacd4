"""What makes one field unsound, whatever lies beside it."""

from collections.abc import Iterator

from tileproof_lab.layout.model import (
    CLASS_ROLES,
    LIGHTING,
    NORMAL_COMPONENTS,
    STAGES,
    STENCIL,
    Component,
    Field,
    Layout,
    width,
)
from tileproof_lab.layout.source import Mistake

Mistakes = Iterator[Mistake]

_LARGEST_FLOAT = {10: 64512.0, 11: 65024.0, 16: 65504.0, 32: 1e30}
_READ_BY_AMBIENT = ("occlusion", "emissive")


def about(field: Field, key: str, message: str) -> Mistake:
    return Mistake(("fields", field.name, key), f"{field.name} {message}")


def _component_count(field: Field) -> Mistakes:
    count = len(field.components)
    needed = 1 if field.is_integer else NORMAL_COMPONENTS.get(field.encoding)
    if needed and count != needed:
        yield about(field, "at", f"has {count} components, and {field.encoding} takes {needed}")
    elif count > 4:
        yield about(field, "at", f"has {count} components; the most is 4")


def _width(field: Field, component: Component) -> Mistakes:
    """Of packed bits."""
    bits, limit = width(component), 32 if field.is_integer else 24
    if field.encoding == "float":
        if bits not in (16, 32):
            yield about(field, "at", f"packs a float into {bits} bits; that takes 16 or 32")
    elif bits > limit:
        advice = "" if field.is_integer else ', all that a float can fill; try encoding = "float"'
        message = f"packs {bits} bits; the most for {field.encoding} is {limit}{advice}"
        yield about(field, "at", message)
    elif field.signed and bits < 2:
        yield about(field, "at", "is signed, and has only the bit for its sign")
    elif field.rounding and field.rounding.scale and not 0 <= 2**bits - field.rounding.scale <= 1:
        message = f"has {bits} bits, so its scale must be from {2**bits - 1} to {2**bits}"
        yield about(field, "rounding", message)


def _storage(layout: Layout, field: Field) -> Mistakes:
    for component in field.components:
        is_packed = layout.is_bit_field(field, component)
        if is_packed:
            yield from _width(field, component)
        for part in component:
            kind, channel = layout.kind_of(part), layout.channel_name(part)
            if kind == "SRGB" and (is_packed or field.is_normal):
                what = "a normal" if field.is_normal else "packed bits"
                message = f"puts {what} in {channel}, which the sRGB curve bends"
                yield about(field, "at", f"{message}; use a UNORM format, or alpha")
                return
            if is_packed and kind not in ("UNORM", "UINT"):
                message = f"puts packed bits in {channel}, which is {kind}"
                message += "; bits need a UNORM or UINT channel"
                advice = 'a number kept there has encoding = "float", and anything else "custom"'
                yield about(field, "at", f'{message}: {advice}, with role = "none"')
                return


def _room(layout: Layout, field: Field, component: Component) -> tuple[float, float]:
    """The values that a component can hold as they are."""
    kind = "SFLOAT" if layout.is_bit_field(field, component) else layout.kind_of(component[0])
    most = _LARGEST_FLOAT.get(width(component), 1e30) if kind.endswith("FLOAT") else 1.0
    return -most if kind in ("SFLOAT", "SNORM") else 0.0, most


def _mapping(layout: Layout, field: Field) -> Mistakes:
    if field.signed and (field.curve or field.rounding):
        yield about(field, "signed", "is signed, so it is linear and rounds to the nearest code")
    if field.encoding == "rgb9e5" and not (field.range[0] >= 0 and field.range[1] <= 65408):
        yield about(field, "range", "has a range beyond the 0 to 65408 of rgb9e5")
    for component in field.components:
        least, most = _room(layout, field, component)
        channel = layout.channel_name(component[0])
        if field.encoding == "float" and not (least <= field.range[0] and field.range[1] <= most):
            message = f"is stored as it is, and {channel} holds only {least:g} to {most:g}"
            yield about(field, "range", f'{message}; encoding = "unorm" maps a range')
            return
        if field.signed and least == 0:
            yield about(field, "signed", f"is signed, and {channel} has no sign")
            return


def _role_shape(field: Field) -> Mistakes:
    size = 0 if field.is_integer or field.is_normal else field.size
    match field.role:
        case None:
            fits, needs = True, ""
        case _ if field.own:
            fits, needs = False, "an encoding that the suite knows, and not custom"
        case "albedo":
            fits, needs = size == 3, "three components of colour"
        case "specular" | "emissive":
            fits, needs = size in (1, 3), "one component, or three of colour"
        case "class":
            fits = field.encoding == "integer" and width(field.components[0]) <= 8
            fits &= not field.signed and not field.when
            needs = "an integer of at most 8 bits, with no sign and no condition"
        case "normal":
            fits, needs = field.is_normal, "the encoding octahedral, normal or normal_xy"
        case "depth":
            fits = size == 1 and not field.when and not field.decals and field.range == (0, 1)
            fits &= field.encoding == "float" or width(field.components[0]) > 16
            needs = "one float, or over 16 bits, from 0 to 1 and with no condition or decals"
        case _:
            fits, needs = size == 1, "one component that is no integer"
    if not fits:
        yield about(field, "role", f"has the role {field.role}, which needs {needs}")
    if field.class_roles and (size != 1 or field.own or field.role not in (None, *CLASS_ROLES)):
        message = f"can vary by class only as one component: {', '.join(CLASS_ROLES)}"
        yield about(field, "class_roles", f"{message}; for anything else, use when")
    if field.copied_to_depth and (field.role != "class" or not field.is_in_gbuffer):
        yield about(field, "copied_to", "is copied to depth, which is for a class in an attachment")


def _lifetime(field: Field) -> Mistakes:
    if field.written == "ambient" and field.role != "shadow":
        yield about(field, "written", "is written by ambient, which writes only the role shadow")
    if field.written == "ambient" and field.decals:
        yield about(field, "decals", "is written by ambient, after the decals that would change it")
    if field.own and field.decals:
        yield about(field, "decals", "is custom, so the suite's decals cannot mix it")
    if role := field.role or next(filter(None, field.class_roles.values()), None):
        reader = "ambient" if role in _READ_BY_AMBIENT else "main_light"
        if STAGES.index(field.last_read) < STAGES.index(reader):
            message = f"is read after its life: that ends with {field.last_read}"
            yield about(field, "last_read", f"{message}, and {reader} needs {role}")


def _place(layout: Layout, field: Field) -> Mistakes:
    if LIGHTING in field.attachments:
        channels = [(part.attachment, part.channel) for part in field.slices]
        is_plain = not (field.role or field.decals or field.when) and field.encoding == "float"
        if channels != [(LIGHTING, channel) for channel in range(3)] or not is_plain:
            message = "is light that geometry writes, so it is all of lighting.rgb, as it is"
            yield about(field, "at", f"{message}, with no other role, condition or decals")
    if STENCIL in field.attachments:
        if field.role != "class" or len(field.slices) > 1 or field.decals:
            message = "is in stencil, which can hold only the class, in one run of bits"
            yield about(field, "at", f"{message} that decals leave alone")
        if layout.depth_format and not layout.depth_format.endswith("S8_UINT"):
            yield about(field, "at", f"is in stencil, and {layout.depth_format} has none")


def _conditions(layout: Layout, field: Field) -> Mistakes:
    for selector in (layout.fields[condition.field] for condition in field.when):
        if selector.when or selector.signed or selector.decals:
            message = "which must have no condition, sign or decals itself"
            yield about(field, "when", f"depends on {selector.name}, {message}")
        elif field.outlives_ambient and not selector.outlives_ambient:
            yield about(
                field, "when", f"depends on {selector.name}, whose life ends before its own"
            )


def mistakes_in(layout: Layout, field: Field) -> Mistakes:
    yield from _component_count(field)
    yield from (misplaced := list(_storage(layout, field)))
    yield from _mapping(layout, field)
    if not misplaced:
        yield from _role_shape(field)
    yield from _lifetime(field)
    yield from _place(layout, field)
    yield from _conditions(layout, field)
