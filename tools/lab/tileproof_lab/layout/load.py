"""From a layout file to a Layout, or to the list of its mistakes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tileproof_lab.errors import InputError, UnsoundLayoutError
from tileproof_lab.layout.engine_table import EngineTable, engine_of
from tileproof_lab.layout.field_loading import FieldLoader
from tileproof_lab.layout.field_table import CurveTable, FieldTable, RoundingTable
from tileproof_lab.layout.model import OPTIONAL_ROLES, Attachment, Layout
from tileproof_lab.layout.rules import find_mistakes
from tileproof_lab.layout.schema import AttachmentTable, LayoutTable
from tileproof_lab.layout.source import Mistake, Source
from tileproof_lab.layout.words import suggestion

_TABLES: dict[str, type[BaseModel]] = {
    "attachments": AttachmentTable,
    "fields": FieldTable,
    "engine": EngineTable,
}
_TABLES_IN_A_FIELD: dict[str, type[BaseModel]] = {"curve": CurveTable, "rounding": RoundingTable}


def _explain(error: ErrorDetails) -> Mistake:
    key = tuple(part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    dotted = ".".join(key)
    match error["type"]:
        case "extra_forbidden":
            table = _TABLES[key[0]] if len(key) > 1 else LayoutTable
            known = (_TABLES_IN_A_FIELD.get(key[2], table) if key[3:] else table).model_fields
            return Mistake(key, f"unknown key {key[-1]!r}; {suggestion(key[-1], known)}")
        case "missing":
            return Mistake(key, f"{dotted} is missing")
        case "value_error":
            return Mistake(key, f"{dotted}: {error['ctx']['error']}")
        case "string_pattern_mismatch":
            return Mistake(key, f"{dotted}: a name is letters and digits, with single _ between")
    return Mistake(key, f"{dotted}: {error['msg']}")


def _repeated_names(key: str, names: Iterable[str]) -> Iterator[Mistake]:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            yield Mistake((key, name), f"{key} has {name!r} twice; letter case does not count")
        seen.add(name.casefold())


def _with_optional_roles(layout: Layout, table: LayoutTable) -> Layout:
    for index, field in enumerate(layout.fields):
        role = field.name.lower()
        if role not in OPTIONAL_ROLES or table.fields[field.name].role or not field.is_in_gbuffer:
            continue
        fields = (*layout.fields[:index], replace(field, role=role), *layout.fields[index + 1 :])
        if not any(find_mistakes(with_role := replace(layout, fields=fields), table)):
            layout = with_role
    return layout


def load_layout(path: Path) -> Layout:
    source = Source(path)
    try:
        table = LayoutTable.model_validate(source.table)
    except ValidationError as error:
        raise InputError(source.listing(map(_explain, error.errors()))) from error
    attachments = tuple(
        Attachment(name, attachment.format, attachment.stored)
        for name, attachment in table.attachments.items()
    )
    mistakes = [
        mistake
        for key in ("classes", "attachments", "fields")
        for mistake in _repeated_names(key, getattr(table, key))
    ]
    layout = Layout(
        name=table.name,
        samples=tuple(sorted(set(table.samples))),
        precisions=tuple(dict.fromkeys(table.precisions)),
        classes=tuple(table.classes),
        lighting_format=table.lighting_format,
        depth_format=table.depth_format,
        position_from_depth=table.position_from_depth,
        attachments=attachments,
        fields=(),
        lighting_location=table.lighting_location,
        engine=engine_of(table.engine, source, mistakes) if table.engine else None,
    )
    loaders = [FieldLoader(name, field, mistakes) for name, field in table.fields.items()]
    layout = replace(layout, fields=tuple(loader.field(layout) for loader in loaders))
    pairs = zip(layout.fields, loaders, strict=True)
    fields = tuple(replace(field, when=loader.conditions(layout)) for field, loader in pairs)
    layout = replace(layout, fields=fields)
    if mistakes:
        raise InputError(source.listing(mistakes))
    if mistakes := list(find_mistakes(layout, table)):
        raise UnsoundLayoutError(source.listing(mistakes))
    return _with_optional_roles(layout, table)
