"""A layout file and those that it extends: their merged keys, and the line of each key."""

import bisect
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tileproof_lab.errors import InputError

MAX_BYTES = 64 * 1024
_MOST_DEPTH = 16
_TOO_DEEP = "it is nested too deeply"
_TOO_LONG = "it has a number that is too long"
Key = tuple[str, ...]


@dataclass(frozen=True)
class Mistake:
    key: Key
    message: str


def _contains(table: Any, key: Key) -> bool:
    for name in key:
        if not isinstance(table, dict) or name not in table:
            return False
        table = table[name]
    return True


def _excess(value: Any, depth: int = 0) -> str:
    """What is beyond any layout, and would be too much for the code that reads one."""
    if depth > _MOST_DEPTH:
        return _TOO_DEEP
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return next(filter(None, (_excess(part, depth + 1) for part in parts)), "")
    return _TOO_LONG if isinstance(value, int) and value.bit_length() > 64 else ""


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {name: _merged(base.get(name), value) for name, value in changes.items()}


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as stream:
                data = stream.read(MAX_BYTES + 1)
            if len(data) > MAX_BYTES:
                raise InputError(f"{path}: a layout file may be at most {MAX_BYTES // 1024} KiB")
            text = data.decode("utf-8-sig")
            self.table = tomllib.loads(text)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path}: not valid TOML: {error}") from error
        except RecursionError as error:
            raise InputError(f"{path}: {_TOO_DEEP}") from error
        except ValueError as error:
            raise InputError(f"{path}: {_TOO_LONG}") from error
        if excess := _excess(self.table):
            raise InputError(f"{path}: {excess}")
        self._lines = text.split("\n")

    def line_of(self, key: Key) -> int:
        """tomllib keeps no positions, so this finds the shortest beginning that has the key."""

        def defined_by(line: int) -> bool:
            for end in range(line, len(self._lines)):
                try:
                    return _contains(tomllib.loads("\n".join([*self._lines[:end], ""])), key)
                except tomllib.TOMLDecodeError:
                    continue  # The cut fell inside a value of several lines.
            return True

        return bisect.bisect_left(range(len(self._lines)), True, lo=1, key=defined_by)


class Source:
    def __init__(self, path: Path) -> None:
        self._files = [_File(path)]
        while isinstance(base := self._files[-1].table.get("extends"), str):
            child = self._files[-1]
            parent = child.path.parent / base
            place = f"{child.path}:{child.line_of(('extends',))}"
            if not parent.is_file():
                raise InputError(f"{place}: there is no file {parent} to extend")
            if any(parent.samefile(seen.path) for seen in self._files):
                raise InputError(f"{place}: {base} extends itself")
            self._files.append(_File(parent))
        self.table: dict[str, Any] = {}
        for file in reversed(self._files):
            self.table = _merged(self.table, file.table)
        self.table["name"] = self._files[0].table.get(
            "name", re.sub(r"[^A-Za-z0-9-]", "_", path.stem)
        )

    def _locate(self, key: Key) -> tuple[_File, Key]:
        """The file that sets the key, or else the nearest table around it."""
        for length in range(len(key), 0, -1):
            for file in self._files:
                if _contains(file.table, key[:length]):
                    return file, key[:length]
        return self._files[0], ()

    def folder_of(self, key: Key) -> Path:
        return self._locate(key)[0].path.parent

    def listing(self, mistakes: Iterable[Mistake]) -> str:
        """One mistake a line, each after its file and line."""
        placed = set()
        for mistake in mistakes:
            file, key = self._locate(mistake.key)
            placed.add((file.path, file.line_of(key), mistake.message))
        return "\n".join(f"{at}:{line}: {text}" for at, line, text in sorted(placed))
