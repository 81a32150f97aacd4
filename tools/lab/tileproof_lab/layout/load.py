"""From a layout file to a Layout, or to the list of its mistakes."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tileproof_lab.layout.bit_ranges import parse_components
from tileproof_lab.layout.model import INTEGER_ENCODINGS, ROLES, Attachment, Engine, Field, Layout
from tileproof_lab.layout.schema import (
    AttachmentTable,
    EngineTable,
    FieldTable,
    LayoutTable,
    Table,
    suggestion,
)
from tileproof_lab.layout.source import Mistake, Source

_TABLES: dict[str, type[Table]] = {
    "attachments": AttachmentTable,
    "fields": FieldTable,
    "engine": EngineTable,
}
_ENCODING_OF_ROLE = {"class": "integer", "normal": "octahedral"}


def _explain(error: ErrorDetails) -> Mistake:
    key = tuple(part for part in error["loc"] if isinstance(part, str) and part != "[key]")
    dotted = ".".join(key)
    match error["type"]:
        case "extra_forbidden":
            known = (_TABLES[key[0]] if len(key) > 1 else LayoutTable).model_fields
            return Mistake(key, f"unknown key {key[-1]!r}; {suggestion(key[-1], known)}")
        case "missing":
            return Mistake(key, f"{dotted} is missing")
        case "value_error":
            return Mistake(key, f"{dotted}: {error['ctx']['error']}")
        case "string_pattern_mismatch" if key[-1] != "defines":
            return Mistake(key, f"{dotted}: {error['input']!r} is not a usable name")
    return Mistake(key, f"{dotted}: {error['msg']}")


def _class_id(name: str, classes: Sequence[str]) -> int:
    folded = [known.casefold() for known in classes]
    if name.casefold() in folded:
        return folded.index(name.casefold())
    if name.isdecimal():
        return int(name)
    raise ValueError(f"there is no class {name!r}; {suggestion(name, classes)}")


def _field(
    name: str, layout: LayoutTable, attachments: Sequence[Attachment], mistakes: list[Mistake]
) -> Field:
    table = layout.fields[name]
    role = table.role or (name.lower() if name.lower() in ROLES else "none")
    encoding = table.encoding or _ENCODING_OF_ROLE.get(role, "unorm")
    try:
        components = parse_components(table.at, attachments, encoding in INTEGER_ENCODINGS)
    except ValueError as error:
        components = ()
        mistakes.append(Mistake(("fields", name, "at"), f"{name}: {error}"))
    class_roles = {}
    for class_name, class_role in table.class_roles.items():
        try:
            class_id = _class_id(class_name, layout.classes)
            class_roles[class_id] = None if class_role == "none" else class_role
        except ValueError as error:
            key = ("fields", name, "class_roles", class_name)
            mistakes.append(Mistake(key, f"{name}: {error}"))
    return Field(
        name=name,
        encoding=encoding,
        components=components,
        role=None if role == "none" else role,
        class_roles=class_roles,
        written=table.written,
        last_read=table.last_read or ("after" if name in layout.read_after else "main_light"),
        decals=table.decals,
    )


def _engine(table: EngineTable, source: Source) -> Engine:
    path = source.folder_of(("engine", "source")) / table.source
    is_hlsl = path.suffix.lower() in (".hlsl", ".hlsli", ".ush", ".usf", ".fxh", ".cginc")
    includes_from = source.folder_of(("engine", "include_folders"))
    return Engine(
        source=path,
        language=table.language or ("hlsl" if is_hlsl else "glsl"),
        pack=table.pack,
        unpack=table.unpack,
        repack=table.repack,
        include_folders=tuple(includes_from / folder for folder in table.include_folders),
        defines=table.defines,
    )


def load_layout(path: Path) -> Layout:
    source = Source(path)
    try:
        table = LayoutTable.model_validate(source.table)
    except ValidationError as error:
        raise source.error(map(_explain, error.errors())) from error
    attachments = tuple(
        Attachment(name, attachment.format, attachment.stored)
        for name, attachment in table.attachments.items()
    )
    mistakes: list[Mistake] = []
    layout = Layout(
        name=table.name,
        samples=tuple(sorted(set(table.samples))),
        precisions=tuple(dict.fromkeys(table.precisions)),
        classes=tuple(table.classes),
        lighting_format=table.lighting_format,
        depth_format=table.depth_format,
        position_from_depth=table.position_from_depth,
        attachments=attachments,
        fields=tuple(_field(name, table, attachments, mistakes) for name in table.fields),
        engine=_engine(table.engine, source) if table.engine else None,
    )
    if mistakes:
        raise source.error(mistakes)
    return layout
