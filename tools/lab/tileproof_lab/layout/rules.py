"""What makes a layout unsound: fields that do not go together, or with its attachments."""

from collections.abc import Iterator
from difflib import get_close_matches
from itertools import combinations, product

from tileproof_lab.layout.conditions import can_all_hold
from tileproof_lab.layout.field_rules import Mistakes, about, mistakes_in
from tileproof_lab.layout.model import (
    OPTIONAL_ROLES,
    ROLES,
    Component,
    Condition,
    Field,
    Layout,
    Slice,
    width,
)
from tileproof_lab.layout.schema import LayoutTable
from tileproof_lab.layout.source import Mistake

# Takes in one slip in a role of five letters, and leaves out `flags` and `shared`.
_LIKE_A_ROLE = 0.75
# These share a normal's encodings, and their names say that they are not one.
_OTHER_DIRECTIONS = ("tangent", "bitangent")


def _missed_roles(layout: Layout, table: LayoutTable) -> Mistakes:
    """A role that no field holds takes its cases out of the run, so it must not be by accident."""
    held = {role for field in layout.fields for role in (field.role, *field.class_roles.values())}
    vacant = [role for role in ROLES if role not in held and role not in OPTIONAL_ROLES]
    for field in layout.fields:
        if field.role or field.own or table.fields[field.name].role:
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
        yield about(field, "role", message)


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
            yield about(field, "at", f"uses {bits} twice")
    for first, second in combinations(layout.fields, 2):
        shared = (_shared_bits(layout, *pair) for pair in product(first.slices, second.slices))
        bits = next(filter(None, shared), None)
        if not bits or not can_all_hold(first.when + second.when):
            continue
        early, late = (second, first) if first.written == "ambient" else (first, second)
        if first.written == second.written:
            yield about(second, "at", f"overlaps {first.name} in {bits}")
        elif early.outlives_ambient:
            message = (
                f"is read after its life: ambient writes {late.name} over {bits}, "
                f"but its last_read is {early.last_read}"
            )
            yield about(early, "last_read", message)


def _same_input(role: str | None) -> str | None:
    return "smoothness" if role == "roughness" else role


def _classes(layout: Layout) -> Mistakes:
    class_field = layout.field_with_role("class")
    count = 1 << min(width(class_field.components[0]), 8) if class_field else 1
    room = f"{class_field.name} holds {count}" if class_field else "no field has the role class"
    if len(layout.classes) > count:
        yield Mistake(("classes",), f"there are {len(layout.classes)} classes, but {room}")
    for field in layout.fields:
        if field.class_roles and (not class_field or max(field.class_roles) >= count):
            message = f"has a role for class {max(field.class_roles)}, but {room}"
            yield about(field, "class_roles", message)
    for first, second in combinations(layout.fields, 2):
        for class_id in range(count):
            role = first.role_for(class_id)
            if not role or _same_input(role) != _same_input(second.role_for(class_id)):
                continue
            in_class = (
                [Condition(layout.fields.index(class_field), count - 1, (class_id,))]
                if class_field
                else []
            )
            if can_all_hold([*first.when, *second.when, *in_class]):
                where = f" in class {class_id}" if first.class_roles or second.class_roles else ""
                yield about(second, "role", f"and {first.name} both have the role {role}{where}")
                break


def _packed_fields(layout: Layout) -> Iterator[tuple[Field, Slice]]:
    for field in layout.fields:
        for component in field.components:
            if layout.is_bit_field(field, component):
                yield from ((field, part) for part in component)


def _blending(layout: Layout) -> Mistakes:
    for field in layout.fields:
        if field.decals and field.when:
            message = "has a condition, which the blender cannot test"
            yield about(field, "decals", f'{message}; mix by hand with decal_method = "fetch"')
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
            yield about(field, "decals", message)


def _inseparable_bits(field: Field) -> list[Component]:
    """Those that may decode and encode to another code, so all or none must be rewritten."""
    if field.encoding == "rgb9e5" or field.own:
        return [tuple(field.slices)]
    is_wide = not field.is_integer and any(width(each) > 16 for each in field.components)
    drifts = field.is_normal or field.curve or field.rounding or is_wide
    return list(field.components) if drifts else []


def _torn_values(layout: Layout) -> Mistakes:
    rewritten_by = {
        "ambient rewrites": [field for field in layout.fields if field.written == "ambient"],
        "decals rewrite": [field for field in layout.fields if field.decals],
    }
    for writer, fields in rewritten_by.items():
        rewritten = {layout.channel_name(part) for field in fields for part in field.slices}
        for field in layout.fields:
            for component in _inseparable_bits(field):
                channels = {layout.channel_name(part) for part in component}
                if channels & rewritten and channels - rewritten:
                    message = (
                        f"has a component in {min(channels & rewritten)}, which {writer}, and in "
                        f"{min(channels - rewritten)}, which stays; packing it again would tear it"
                    )
                    yield about(field, "at", message)


def _after_the_pass(layout: Layout, table: LayoutTable) -> Mistakes:
    for index, attachment in enumerate(layout.attachments):
        name = attachment.name
        readers = [f for f in layout.fields if f.last_read == "after" and index in f.attachments]
        if attachment.stored and not readers:
            message = f'{name} is stored, but none of its fields has last_read = "after"'
            yield Mistake(("attachments", name, "stored"), f"{message}; the store is wasted")
        for field in [] if attachment.stored else readers:
            message = f"is read after the pass, but {name} is discarded; give it stored = true"
            yield about(field, "last_read", message)
        packed = {f.name: None for f, part in _packed_fields(layout) if part.attachment == index}
        if table.attachments[name].resolve == "average" and packed:
            message = (
                f"{name} has an averaging resolve, which destroys the packed bits of "
                f"{', '.join(packed)} at every edge; read each sample, or take sample_zero"
            )
            yield Mistake(("attachments", name, "resolve"), message)


def _surroundings(layout: Layout) -> Mistakes:
    if layout.lighting_location > len(layout.attachments):
        message = f"lighting_location can be at most {len(layout.attachments)}, after the G-buffer"
        yield Mistake(("lighting_location",), message)
    if layout.position_from_depth and (field := layout.field_with_role("depth")):
        yield about(field, "role", "gives the position, and so does position_from_depth; keep one")
    engine = layout.engine
    for field in layout.fields:
        if field.own and engine and not {"pack", "unpack"} <= engine.functions.keys():
            message = "is custom, so its round trip needs both engine.pack and engine.unpack"
            yield about(field, "encoding", message)


def find_mistakes(layout: Layout, table: LayoutTable) -> Mistakes:
    for field in layout.fields:
        yield from mistakes_in(layout, field)
        if not can_all_hold(field.when):
            yield about(field, "when", "has conditions that never hold")
    yield from _surroundings(layout)
    yield from _missed_roles(layout, table)
    yield from _overlaps(layout)
    yield from _classes(layout)
    if table.decal_method == "blend":
        yield from _blending(layout)
    yield from _torn_values(layout)
    yield from _after_the_pass(layout, table)
