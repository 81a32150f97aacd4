"""A layout's `[engine]` table, which names the user's own functions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from tileproof_lab.layout.source import Key, Mistake, Source
from tileproof_lab.layout.words import STRICT, OneOrMore, one_of, suggestion

_Function = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
_KEYS = ("pack", "unpack", "repack")
_LANGUAGE_OF_SUFFIX = {
    **dict.fromkeys((".hlsl", ".hlsli", ".ush", ".usf", ".fx", ".fxh", ".cginc"), "hlsl"),
    **dict.fromkeys((".azsl", ".azsli"), "hlsl"),
    **dict.fromkeys((".glsl", ".frag", ".vert", ".comp"), "glsl"),
    **dict.fromkeys((".spv", ".spirv"), "spirv"),
    **{f".{name}": name for name in ("wgsl", "wesl", "slang", "metal", "spvasm")},
}
_HOW_TO_COMPILE = {
    "wgsl": "run `naga -g {name} {stem}.spv` or `tint {name} -o {stem}.spv`",
    "wesl": "link it to WGSL, run `naga -g {stem}.wgsl {stem}.spv`",
    "slang": "run `slangc {name} -target spirv -profile spirv_1_3 -fvk-use-entrypoint-name "
    "-o {stem}.spv`",
    "metal": "compile the source that it was made from, or a port of it, since Metal has no "
    "compiler to SPIR-V",
    "spvasm": "run `spirv-as {name} -o {stem}.spv`",
}
_LANGUAGES = ("glsl", "hlsl", "spirv", *_HOW_TO_COMPILE)

Numbers = tuple[float, ...]  # Integers stay integers.


def _macro_value(value: Any) -> str:
    text = str(int(value) if isinstance(value, bool) else value)
    if not isinstance(value, str | int | float) or not text.isprintable():
        raise ValueError("a macro's value is a number or one line of text")
    return text


def _paths(value: Any) -> Any:
    paths = value.values() if isinstance(value, dict) else [value]
    if not all(isinstance(path, str) for path in paths):
        raise ValueError("give a path, or a table with a path for each function")
    for key in value if isinstance(value, dict) else ():
        if key not in _KEYS:
            raise ValueError(f"unknown key {key!r}; {suggestion(key, _KEYS)}")
    return value


class EngineTable(BaseModel):
    model_config = STRICT

    source: Annotated[str | dict[str, str], BeforeValidator(_paths)]
    language: Annotated[str, one_of("a shading language", _LANGUAGES)] | None = None
    pack: _Function | None = None
    unpack: _Function | None = None
    repack: _Function | None = None
    include_folders: Annotated[list[str], OneOrMore] = []
    defines: dict[_Function, Annotated[str, BeforeValidator(_macro_value)]] = {}
    constants: dict[str, Any] = {}


@dataclass(frozen=True)
class ShaderFile:
    path: Path
    language: str
    is_language_guessed: bool  # Neither the table nor the suffix gives it.


@dataclass(frozen=True)
class Engine:
    """The user's own pack and unpack functions."""

    functions: dict[str, str]  # The names of those that it supplies, by the TOML's key.
    files: dict[str, ShaderFile]  # By the same keys.
    include_folders: tuple[Path, ...]
    defines: dict[str, str]
    constants: dict[str, Numbers]  # By dotted name.


def _with_slashes(path: str) -> str:
    return path.replace("\\", "/")


def _case_hint(missing: Path) -> str:
    for part in (missing, *missing.parents):
        for other in () if part.exists() else part.parent.glob("*"):
            if other.name.casefold() == part.name.casefold():
                return f"; letter case counts, and there is {other}"
    return ""


def _file(table: EngineTable, key: str, source: Source, mistakes: list[Mistake]) -> ShaderFile:
    place: Key = ("engine", "source")
    given = table.source
    if isinstance(given, dict):
        place, given = (*place, key), given.get(key, "")
    path = source.folder_of(place) / _with_slashes(given)
    stated = table.language or _LANGUAGE_OF_SUFFIX.get(path.suffix.lower())
    language = stated or "glsl"
    if not given:
        mistakes.append(Mistake(place, f"engine.source has no file for {key}"))
    elif not path.is_file():
        mistakes.append(Mistake(place, f"there is no file {path}{_case_hint(path)}"))
    elif how := _HOW_TO_COMPILE.get(language):
        message = (
            f"{path.name} must be given as SPIR-V: make each function an entry point, "
            f"{how.format(name=path.name, stem=path.stem)}, and name the .spv file here; "
            "see docs/engine-functions.md"
        )
        mistakes.append(Mistake(place, message))
    return ShaderFile(path, language, is_language_guessed=not stated)


def _flattened(value: Any) -> list[Any]:
    return [x for part in value for x in _flattened(part)] if isinstance(value, list) else [value]


def _leaves(table: dict[str, Any], key: Key) -> Iterator[tuple[Key, list[Any]]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*key, name))
        else:
            yield (*key, name), _flattened(value)


def _constants(table: EngineTable, mistakes: list[Mistake]) -> dict[str, Numbers]:
    constants = {}
    for key, values in _leaves(table.constants, ("engine", "constants")):
        name, dotted = ".".join(key[2:]), ".".join(key)
        if not values or not all(isinstance(x, int | float) and math.isfinite(x) for x in values):
            mistakes.append(Mistake(key, f"{dotted} must be a finite number or a list of them"))
        elif not name or name in constants:
            mistakes.append(Mistake(key, f"{dotted} needs a name of its own"))
        constants[name] = tuple(int(x) if isinstance(x, bool) else x for x in values)
    return constants


def engine_of(table: EngineTable, source: Source, mistakes: list[Mistake]) -> Engine:
    functions = {key: name for key in _KEYS if (name := getattr(table, key))}
    if not functions:
        mistakes.append(Mistake(("engine",), "engine names no function: give pack, unpack or both"))
    includes_from = source.folder_of(("engine", "include_folders"))
    return Engine(
        functions=functions,
        files={key: _file(table, key, source, mistakes) for key in functions},
        include_folders=tuple(includes_from / _with_slashes(it) for it in table.include_folders),
        defines=table.defines,
        constants=_constants(table, mistakes),
    )
