"""What makes a layout unsound, beyond the form of its file."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations, product

from tileproof_lab.layout.model import (
    CLASS_ROLES,
    NORMAL_COMPONENTS,
    ROLES,
    STAGES,
    Field,
    Layout,
    Slice,
    width,
)
from tileproof_lab.layout.schema import LayoutTable
from tileproof_lab.layout.source import Mistake

Mistakes = Iterator[Mistake]

# Takes in one slip in a role of five letters, and leaves out `flags` and `shared`.
_LIKE_A_ROLE = 0.75
# These share a normal's encodings, and their names say that they are not one.
_OTHER_DIRECTIONS = ("tangent", "bitangent")


def _about(field: Field, key: str, message: str) -> Mistake:
    return Mistake(("fields", field.name, key), f"{field.name} {message}")


def _component_count(field: Field) -> Mistakes:
    count = len(field.components)
    needed = 1 if field.is_integer else NORMAL_COMPONENTS.get(field.encoding)
    if needed and count != needed:
        yield _about(field, "at", f"has {count} components, and {field.encoding} takes {needed}")
    elif count > 4:
        yield _about(field, "at", f"has {count} components; the most is 4")


def _storage(layout: Layout, field: Field) -> Mistakes:
    for component in field.components:
        is_packed = layout.is_bit_field(field, component)
        limit = 32 if field.is_integer else 16
        if is_packed and width(component) > limit:
            message = f"packs {width(component)} bits; the most for {field.encoding} is {limit}"
            yield _about(field, "at", message)
    for component in field.components:
        is_packed = layout.is_bit_field(field, component)
        for part in component:
            kind, channel = layout.kind_of(part), layout.channel_name(part)
            if kind == "SRGB" and (is_packed or field.is_normal):
                what = "a normal" if field.is_normal else "packed bits"
                message = f"puts {what} in {channel}, which the sRGB curve bends"
                yield _about(field, "at", f"{message}; use a UNORM format, or alpha")
                return
            if is_packed and kind not in ("UNORM", "UINT"):
                message = f"puts packed bits in {channel}, which is {kind}"
                yield _about(field, "at", f"{message}; bits need a UNORM or UINT channel")
                return


def _role_shape(field: Field) -> Mistakes:
    is_scalar = field.encoding == "unorm" and len(field.components) == 1
    match field.role:
        case None:
            fits, needs = True, ""
        case "albedo":
            fits = field.encoding == "unorm" and len(field.components) == 3
            needs = "three unorm components"
        case "class":
            fits = field.encoding == "integer" and width(field.components[0]) <= 8
            needs = "an integer of at most 8 bits"
        case "normal":
            fits, needs = field.is_normal, "the encoding octahedral, normal or normal_xy"
        case _:
            fits, needs = is_scalar, "one unorm component"
    if not fits:
        yield _about(field, "role", f"has the role {field.role}, which needs {needs}")
    if field.class_roles and not (is_scalar and field.role in (None, *CLASS_ROLES)):
        message = f"can vary by class only as one unorm component: {', '.join(CLASS_ROLES)}"
        yield _about(field, "class_roles", message)


def _missed_roles(layout: Layout, table: LayoutTable) -> Mistakes:
    """A role that no field holds takes its cases out of the run, so it must not be by accident."""
    held = {role for field in layout.fields for role in (field.role, *field.class_roles.values())}
    vacant = [role for role in ROLES if role not in held]
    for field in layout.fields:
        if field.role or table.fields[field.name].role:
            continue
        name = field.name.lower()
        if close := get_close_matches(name, vacant, n=1, cutoff=_LIKE_A_ROLE):
            role, problem = close[0], "has no role"
        elif field.is_normal and "normal" in vacant and name not in _OTHER_DIRECTIONS:
            role, problem = "normal", f"has the encoding {field.encoding} but no role"
        else:
            continue
        message = (
            f"{problem}, and no field has the role {role}; did you mean '{role}'? "
            f'Rename it, or give it role = "{role}" or role = "none"'
        )
        yield _about(field, "role", message)


def _lifetime(field: Field) -> Mistakes:
    if field.written == "ambient" and field.role != "shadow":
        yield _about(field, "written", "is written by ambient, which writes only the role shadow")
    if field.written == "ambient" and field.decals:
        yield _about(
            field, "decals", "is written by ambient, after the decals that would change it"
        )
    if role := field.role or next(filter(None, field.class_roles.values()), None):
        reader = "ambient" if role == "occlusion" else "main_light"
        if STAGES.index(field.last_read) < STAGES.index(reader):
            message = f"is read after its life: that ends with {field.last_read}"
            yield _about(field, "last_read", f"{message}, and {reader} needs {role}")


def _shared_bits(layout: Layout, first: Slice, second: Slice) -> str | None:
    common = first.mask & second.mask
    if (first.attachment, first.channel) != (second.attachment, second.channel) or not common:
        return None
    low = max(first.shift, second.shift)
    return f"{layout.channel_name(first)}[{low}..{common.bit_length() - 1}]"


def _overlaps(layout: Layout) -> Mistakes:
    for field in layout.fields:
        pairs = combinations(field.slices, 2)
        if bits := next(filter(None, (_shared_bits(layout, *pair) for pair in pairs)), None):
            yield _about(field, "at", f"uses {bits} twice")
    for first, second in combinations(layout.fields, 2):
        shared = (_shared_bits(layout, *pair) for pair in product(first.slices, second.slices))
        if not (bits := next(filter(None, shared), None)):
            continue
        early, late = (second, first) if first.written == "ambient" else (first, second)
        if first.written == second.written:
            yield _about(second, "at", f"overlaps {first.name} in {bits}")
        elif early.outlives_ambient:
            message = (
                f"is read after its life: ambient writes {late.name} over {bits}, "
                f"but its last_read is {early.last_read}"
            )
            yield _about(early, "last_read", message)


def _classes(layout: Layout) -> Mistakes:
    class_field = layout.field_with_role("class")
    count = 1 << min(width(class_field.components[0]), 8) if class_field else 1
    room = f"{class_field.name} holds {count}" if class_field else "no field has the role class"
    if len(layout.classes) > count:
        yield Mistake(("classes",), f"there are {len(layout.classes)} classes, but {room}")
    for field in layout.fields:
        if field.class_roles and (not class_field or max(field.class_roles) >= count):
            message = f"has a role for class {max(field.class_roles)}, but {room}"
            yield _about(field, "class_roles", message)
    for first, second in combinations(layout.fields, 2):
        for class_id in range(count):
            if (role := first.role_for(class_id)) and role == second.role_for(class_id):
                where = f" in class {class_id}" if first.class_roles or second.class_roles else ""
                yield _about(second, "role", f"and {first.name} both have the role {role}{where}")
                break


def _packed_fields(layout: Layout) -> Iterator[tuple[Field, Slice]]:
    for field in layout.fields:
        for component in field.components:
            if layout.is_bit_field(field, component):
                yield from ((field, part) for part in component)


def _blending(layout: Layout) -> Mistakes:
    for field in layout.fields:
        channels = {layout.channel_name(part) for part in field.slices}
        damaged = [
            (other.name, layout.channel_name(part))
            for other, part in _packed_fields(layout)
            if layout.channel_name(part) in channels and other.written == "geometry"
        ]
        if field.decals and field.written == "geometry" and damaged:
            names = ", ".join(dict.fromkeys(name for name, _ in damaged))
            message = (
                f"puts {damaged[0][1]} under blending, which destroys the packed bits of {names}; "
                'keep decals off it, or mix by hand with decal_method = "fetch"'
            )
            yield _about(field, "decals", message)


def _torn_normals(layout: Layout) -> Mistakes:
    """A normal does not decode and encode to the same code, so all of it or none is rewritten."""
    rewritten_by = {
        "ambient rewrites": [field for field in layout.fields if field.written == "ambient"],
        "decals rewrite": [field for field in layout.fields if field.decals],
    }
    for writer, fields in rewritten_by.items():
        rewritten = {layout.channel_name(part) for field in fields for part in field.slices}
        for field in (field for field in layout.fields if field.is_normal):
            for component in field.components:
                channels = {layout.channel_name(part) for part in component}
                if channels & rewritten and channels - rewritten:
                    message = (
                        f"has a component in {min(channels & rewritten)}, which {writer}, and in "
                        f"{min(channels - rewritten)}, which stays; packing it again would tear it"
                    )
                    yield _about(field, "at", message)


def _after_the_pass(layout: Layout, table: LayoutTable) -> Mistakes:
    for index, attachment in enumerate(layout.attachments):
        name = attachment.name
        readers = [f for f in layout.fields if f.last_read == "after" and index in f.attachments]
        if attachment.stored and not readers:
            message = f'{name} is stored, but none of its fields has last_read = "after"'
            yield Mistake(("attachments", name, "stored"), f"{message}; the store is wasted")
        for field in [] if attachment.stored else readers:
            message = f"is read after the pass, but {name} is discarded; give it stored = true"
            yield _about(field, "last_read", message)
        packed = {f.name: None for f, part in _packed_fields(layout) if part.attachment == index}
        if table.attachments[name].resolve == "average" and packed:
            message = (
                f"{name} has an averaging resolve, which destroys the packed bits of "
                f"{', '.join(packed)} at every edge; read each sample, or take sample_zero"
            )
            yield Mistake(("attachments", name, "resolve"), message)


def find_mistakes(layout: Layout, table: LayoutTable) -> Mistakes:
    for field in layout.fields:
        yield from _component_count(field)
        yield from _storage(layout, field)
        yield from _role_shape(field)
        yield from _lifetime(field)
    yield from _missed_roles(layout, table)
    yield from _overlaps(layout)
    yield from _classes(layout)
    if table.decal_method == "blend":
        yield from _blending(layout)
    yield from _torn_normals(layout)
    yield from _after_the_pass(layout, table)
