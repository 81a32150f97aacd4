"""From a layout file to a Layout, or to the list of its mistakes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tileproof_lab.errors import InputError, UnsoundLayoutError
from tileproof_lab.layout.bit_ranges import parse_components
from tileproof_lab.layout.model import INTEGER_ENCODINGS, ROLES, Attachment, Engine, Field, Layout
from tileproof_lab.layout.rules import find_mistakes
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
        case "string_pattern_mismatch":
            return Mistake(key, f"{dotted}: a name is letters and digits, with single _ between")
    return Mistake(key, f"{dotted}: {error['msg']}")


def _repeated_names(key: str, names: Iterable[str]) -> Iterator[Mistake]:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            yield Mistake((key, name), f"{key} has {name!r} twice; letter case does not count")
        seen.add(name.casefold())


def _class_id(name: str, classes: Sequence[str]) -> int:
    folded = [known.casefold() for known in classes]
    if name.casefold() in folded:
        return folded.index(name.casefold())
    if name.isdecimal() and len(name) <= 3:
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
        last_read=table.last_read,
        decals=table.decals,
    )


def _engine(table: EngineTable, source: Source, mistakes: list[Mistake]) -> Engine:
    path = source.folder_of(("engine", "source")) / table.source
    if not path.is_file():
        mistakes.append(Mistake(("engine", "source"), f"there is no file {path}"))
    if not (table.pack or table.unpack or table.repack):
        mistakes.append(Mistake(("engine",), "engine names no function: give pack, unpack or both"))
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
        fields=tuple(_field(name, table, attachments, mistakes) for name in table.fields),
        engine=_engine(table.engine, source, mistakes) if table.engine else None,
    )
    if mistakes:
        raise InputError(source.listing(mistakes))
    if mistakes := list(find_mistakes(layout, table)):
        raise UnsoundLayoutError(source.listing(mistakes))
    return layout
