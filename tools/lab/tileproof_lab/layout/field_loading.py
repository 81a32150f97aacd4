"""From the table of a field to a Field, or to what is wrong with its keys."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tileproof_lab.layout.bit_ranges import BITS, cut_into, parse_components, run_of_bits
from tileproof_lab.layout.field_table import OWN_SIZES, FieldTable
from tileproof_lab.layout.model import (
    INTEGER_ENCODINGS,
    LIGHTING,
    NORMAL_COMPONENTS,
    OPTIONAL_ROLES,
    ROLES,
    UNIT_RANGE,
    Component,
    Condition,
    Curve,
    Field,
    Layout,
    OwnValue,
    Rounding,
    width,
)
from tileproof_lab.layout.source import Mistake
from tileproof_lab.layout.words import suggestion

_ENCODING_OF_ROLE = {"class": "integer", "normal": "octahedral"}
_RANGE_OF_ENCODING = {"snorm": (-1.0, 1.0), "rgb9e5": (0.0, 65408.0)}
_ENCODINGS_THAT_TAKE = {
    "signed": ("integer", "unorm", "snorm", *NORMAL_COMPONENTS),
    "range": ("unorm", "snorm", "float", "rgb9e5", "custom"),
    "clamped": ("unorm", "snorm", "rgb9e5"),
    "curve": ("unorm",),
    "rounding": ("unorm", *NORMAL_COMPONENTS),
    "value": ("custom",),
    "error": ("custom",),
    "relative_error": ("custom",),
}
_SELECTOR = re.compile(r"\s*(\w+)" + BITS + r"\s*", re.A)


def _class_id(name: str, classes: Sequence[str]) -> int:
    folded = [known.casefold() for known in classes]
    if name.casefold() in folded:
        return folded.index(name.casefold())
    if name.isdecimal() and len(name) <= 3:
        return int(name)
    raise ValueError(f"there is no class {name!r}; {suggestion(name, classes)}")


def _curve(table: FieldTable) -> Curve | None:
    if table.curve is None:
        return None
    if sum(map(bool, (table.curve.gamma, table.curve.log, table.curve.srgb))) > 1:
        raise ValueError("a curve is of one kind, not both")
    if table.curve.srgb:
        return Curve("srgb", 1)
    if table.curve.gamma:
        return Curve("gamma", table.curve.gamma)
    least, greatest = table.range or UNIT_RANGE
    if not table.curve.log and not 2 * least <= greatest <= 1e12 * least:
        raise ValueError("a plain logarithm needs a range above 0, like [0.01, 100]")
    return Curve("log", table.curve.log or greatest / least - 1)


def _own_value(name: str, table: FieldTable) -> OwnValue:
    kind = table.value or ("direction" if name.lower() in ("normal", "tangent") else "float")
    if table.error is None and table.relative_error is None:
        raise ValueError("a custom field needs error: how far its round trip may be off")
    least, greatest = table.range or ((-1.0, 1.0) if kind == "direction" else UNIT_RANGE)
    if kind == "direction" and table.relative_error:
        raise ValueError("a direction takes an error in degrees, and no relative_error")
    if kind == "direction" and max(-least, greatest) > 1:
        raise ValueError("a direction's range is that of its z, so it lies within -1 to 1")
    error, relative = table.error or 0.0, table.relative_error or 0.0
    return OwnValue(OWN_SIZES[kind], kind == "direction", (least, greatest), error, relative)


def _components(table: FieldTable, encoding: str, layout: Layout) -> tuple[Component, ...]:
    components = parse_components(table.at, layout, encoding in INTEGER_ENCODINGS)
    parts = tuple(part for component in components for part in component)
    if encoding == "rgb9e5":
        if width(parts) != 32:
            raise ValueError(f"rgb9e5 takes 32 bits, not {width(parts)}")
        return cut_into(parts, (9, 9, 9, 5))
    if encoding == "custom" and all(layout.kind_of(part) in ("UNORM", "UINT") for part in parts):
        if width(parts) > 64:
            raise ValueError("a custom field has at most 64 packed bits; make two of it")
        return cut_into(parts, (16, 16, 16, 16))
    return components


def _condition(key: str, values: Sequence[object], layout: Layout) -> Condition:
    match = _SELECTOR.fullmatch(key)
    integers = {f.name.lower(): f for f in layout.fields if f.is_integer and f.components}
    if not match or match[1].lower() not in integers:
        raise ValueError(f"there is no integer field {key!r}; {suggestion(key, integers)}")
    selector = integers[match[1].lower()]
    shift, bits = run_of_bits(selector.name, width(selector.components[0]), match[2], match[3])
    codes = set()
    for value in values:
        is_class = isinstance(value, str) and selector.role == "class"
        number = _class_id(str(value), layout.classes) if is_class else value
        if not isinstance(number, int) or not 0 <= number < 1 << bits:
            raise ValueError(f"{key} is a number from 0 to {(1 << bits) - 1}, so never {value!r}")
        codes.add(number << shift)
    mask = ((1 << bits) - 1) << shift
    return Condition(layout.fields.index(selector), mask, tuple(sorted(codes)))


class FieldLoader:
    def __init__(self, name: str, table: FieldTable, mistakes: list[Mistake]) -> None:
        self._name = name
        self._table = table
        self._mistakes = mistakes

    @contextmanager
    def _key(self, *key: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            self._mistakes.append(Mistake(("fields", self._name, *key), f"{self._name}: {error}"))

    def _role(self) -> str | None:
        name = self._name.lower()
        is_named = name in ROLES and name not in OPTIONAL_ROLES and self._table.encoding != "custom"
        role = self._table.role or (name if is_named else "none")
        return None if role == "none" else role

    def _check_keys(self, encoding: str) -> None:
        for key, encodings in _ENCODINGS_THAT_TAKE.items():
            with self._key(key):
                if key in self._table.model_fields_set and encoding not in encodings:
                    raise ValueError(f"{key} is for {', '.join(encodings)}, and it is {encoding}")

    def field(self, layout: Layout) -> Field:
        """Without its conditions. `layout` need not have its fields yet."""
        table, role = self._table, self._role()
        encoding = table.encoding or _ENCODING_OF_ROLE.get(role or "", "unorm")
        components: tuple[Component, ...] = ()
        with self._key("at"):
            components = _components(table, encoding, layout)
        is_light = any(part.attachment == LIGHTING for each in components for part in each)
        if not table.encoding and (is_light or (encoding == "unorm" and table.signed)):
            encoding = "float" if is_light else "snorm"
        self._check_keys(encoding)
        usual = _RANGE_OF_ENCODING.get("snorm" if table.signed else encoding, UNIT_RANGE)
        has_range = encoding in _ENCODINGS_THAT_TAKE["range"] and encoding != "custom"
        least, greatest = (table.range or usual) if has_range else UNIT_RANGE
        field = Field(
            name=self._name,
            encoding="unorm" if encoding in ("snorm", "custom") else encoding,
            components=components,
            role=None if is_light and role == "emissive" else role,
            class_roles={},
            written=table.written,
            last_read="ambient" if is_light else table.last_read,
            decals=table.decals,
            signed=table.signed or encoding == "snorm",
            range=(least, greatest),
            clamped=table.clamped and encoding != "float",
            rounding=Rounding(table.rounding.bias, table.rounding.scale)
            if table.rounding
            else None,
            copied_to_depth=table.copied_to is not None,
        )
        for name, class_role in table.class_roles.items():
            with self._key("class_roles", name):
                class_id = _class_id(name, layout.classes)
                field.class_roles[class_id] = None if class_role == "none" else class_role
        with self._key("curve"):
            field = replace(field, curve=_curve(table))
        if encoding == "custom":
            with self._key("encoding"):
                field = replace(field, own=_own_value(self._name, table))
        return field

    def conditions(self, layout: Layout) -> tuple[Condition, ...]:
        found = []
        for key, tests in {"when": self._table.when, "unless": self._table.unless}.items():
            for selector, values in tests.items():
                with self._key(key):
                    condition = _condition(selector, values, layout)
                    found.append(replace(condition, excludes=key == "unless"))
        return tuple(found)
