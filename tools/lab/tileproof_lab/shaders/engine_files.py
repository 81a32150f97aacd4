"""Copies an engine's shader file and its includes into the form that glslc reads.

glslc ignores `#pragma once`, includes only UTF-8 without a byte-order mark, and takes a path as
this system does. Files from Windows need more. Each copy is marked with its own path and lines.
"""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path

from tileproof_lab.errors import InputError
from tileproof_lab.shaders.engine_entry import MAGIC

MAX_SOURCE_BYTES = 1024 * 1024
_INCLUDE = re.compile(r'^([ \t]*#[ \t]*include[ \t]*)("[^"\n]+"|<[^>\n]+>)', re.M)
_ONCE = re.compile(r"^[ \t]*#[ \t]*pragma[ \t]+once\b", re.M)
_VERSION = re.compile(r"^[ \t]*#[ \t]*version\b.*", re.M)
_COPY = re.compile(r"tileproof-file-\d+")
# glslc would follow a cycle for ever. One round of it is harmless, as a guard ends the second.
_WITH_NO_CYCLE = """\
#ifdef {name}_REOPENED
{start}
#error it includes itself without end; give it an include guard
#else
#ifdef {name}_OPEN
#define {name}_REOPENED
#endif
#define {name}_OPEN
{start}
{text}
#ifdef {name}_REOPENED
#undef {name}_REOPENED
#else
#undef {name}_OPEN
#endif
#endif
"""


def _read(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(data) > MAX_SOURCE_BYTES:
        raise InputError(f"{path}: a shader file may be at most 1 MiB")
    if data.startswith(MAGIC):
        raise InputError(f'{path}: this is SPIR-V; set engine.language to "spirv"')
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
    return re.sub(r"\r\n?", "\n", text)


def _in_any_case(folder: Path, parts: Sequence[str]) -> list[Path]:
    if not parts:
        return [folder] if folder.is_file() else []
    names = ["..", *sorted(each.name for each in folder.glob("*"))]
    alike = (name for name in names if name.casefold() == parts[0].casefold())
    return [found for name in alike for found in _in_any_case(folder / name, parts[1:])]


def _find(name: str, folders: Sequence[Path]) -> Path:
    """A leading slash means a search folder, as in Unreal's virtual paths."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    for folder in folders:
        if (exact := folder.joinpath(*parts)).is_file():
            return exact
    for folder in folders:
        match _in_any_case(folder, parts):
            case [only]:
                return only
            case [first, second, *_]:
                raise InputError(f"{name} could be {first} or {second}; match its letter case")
    searched = ", ".join(dict.fromkeys(map(str, folders)))
    raise InputError(f"cannot find {name} in {searched}; add its folder to engine.include_folders")


class EngineFiles:
    def __init__(self, path: Path, include_folders: Sequence[Path]) -> None:
        self.copies: dict[str, str] = {}  # The text, by file name.
        self._folders = (path.parent, *include_folders)
        self._names: dict[Path, str] = {}
        self._waiting: list[tuple[str, Path, str]] = []
        # An include under a false #if does no harm, so a fault waits for glslc to miss its copy.
        self._faults: dict[str, str] = {}
        self.root = self._name_of(path)
        while self._waiting:
            self._copy(*self._waiting.pop())

    def explained(self, line: str) -> str:
        """A line of glslc's errors, with the cause if it is about a missing copy."""
        missed = _COPY.search(line)
        if missed and missed[0] in self._faults:
            return f"{line.partition('error:')[0]}error: {self._faults[missed[0]]}"
        return line

    def _new_name(self) -> str:
        return f"tileproof-file-{len(self._names) + len(self._faults)}"

    def _name_of(self, path: Path) -> str:
        identity = path.resolve()
        if identity not in self._names:
            text = _read(path)
            self._names[identity] = self._new_name()
            self._waiting.append((self._names[identity], path, text))
        return self._names[identity]

    def _included(self, header: str, includer: Path) -> str:
        beside = [includer.parent] if header.startswith('"') else []
        try:
            return self._name_of(_find(header[1:-1], [*beside, *self._folders]))
        except (InputError, OSError) as error:
            name = self._new_name()
            self._faults[name] = str(error)
            return name

    def _copy(self, name: str, path: Path, text: str) -> None:
        text = _INCLUDE.sub(lambda found: f'{found[1]}"{self._included(found[2], path)}"', text)
        guard = name.upper().replace("-", "_")
        text, is_guarded = _ONCE.subn(f"#define {guard}", _VERSION.sub("", text))
        quoted = path.as_posix().replace('"', "'")
        text = _WITH_NO_CYCLE.format(name=guard, start=f'#line 1 "{quoted}"', text=text)
        self.copies[name] = f"#ifndef {guard}\n{text}#endif\n" if is_guarded else text
