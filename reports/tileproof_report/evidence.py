"""The cases, pictures, pixel values and frames that a page carries, within a budget."""

import base64
import os
import stat
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import FileIO
from itertools import chain, count, filterfalse, zip_longest
from pathlib import Path

from pydantic import ValidationError

from tileproof_report.case import Case
from tileproof_report.causes import Cause
from tileproof_report.explanation import outline_of
from tileproof_report.files import MIB, InputError
from tileproof_report.pages import script_json
from tileproof_report.record import Record
from tileproof_report.text import clipped, printable
from tileproof_report.values import ValueWindow

PAGE_BUDGET = 6 * MIB

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_LONGEST_LIST = 32
_LARGEST_VALUES = 4 * MIB
# Of the room that is left, so that one large frame does not crowd out the other failures.
_SHARE_OF_WRONG_VALUES = 1 / 4
# Of the budget, for the same reason.
_SHARE_OF_OUTLINES = 1 / 4
_LONGEST_OUTLINE = 48 * 1024
_NO_DETAILS: dict[str, object] = {}
# On a passing case these would double the page and tell a reader nothing.
ROUTINE_METRICS = {"digest", "checked_samples", "unchecked_samples"}


def in_turns(groups: Iterable[Iterable[Case]]) -> list[Case]:
    """The first of each group, then the second of each, so that all get a share of a budget."""
    return [case for case in chain.from_iterable(zip_longest(*groups)) if case]


class Evidence:
    def __init__(self, record: Record, budget: int) -> None:
        self._record = record
        self.set_room(budget)
        self._outlines: dict[str, int] = {}
        self._small_frames: list[int | None] = []
        self._pictures: dict[bytes, int] = {}
        self._windows: list[str] = []
        self._window_numbers: dict[bytes, int] = {}
        self._real_folders: dict[tuple[Path, str], str] = {}
        self._attached: dict[str, dict[str, object]] = {}

    def set_room(self, budget: int) -> None:
        self._room = budget
        self._room_for_outlines = int(budget * _SHARE_OF_OUTLINES)

    def attach_small_frames(self, causes: list[Cause]) -> None:
        self._small_frames = [
            self._outline(each.folders[0], each.found.frame) if each.found else None
            for each in causes
        ]

    def attach(self, case: Case) -> dict[str, int]:
        """Takes in the case's files. Returns the number of each picture that there was room for."""
        pictures: dict[str, int] = {}
        attached = self._attached[case.name] = {"pictures": pictures}
        if case.images_omitted:
            attached["absent"] = "The runner had no room for this case's pictures."
        fields = [name for name in case.images if name.startswith("field_")]
        try:
            pictures |= self._all_or_none(case, filterfalse(fields.__contains__, case.images))
            if case.values:
                attached["values"] = self._values(case)
            for name in fields:
                pictures |= self._all_or_none(case, [name])
        except InputError as error:
            attached["absent"] = str(error)
        if case.frame:
            attached["outline"] = self._outline(self._record.folders[case.name], case.frame)
        return pictures

    def _outline(self, folder: Path, frame: str) -> int:
        """The number of the frame's text, or of a line that says why the page lacks it."""
        relative = outline_of(frame)
        no_room = "This page has no room for it; see the .txt file beside the frame."
        text = no_room
        if (room := min(self._room, self._room_for_outlines)) > 0:
            try:
                with self._opened(folder, relative) as stream:
                    content = stream.read(_LONGEST_OUTLINE + 1)
                lines = content[:_LONGEST_OUTLINE].decode(errors="replace").splitlines()
                if content[_LONGEST_OUTLINE:]:
                    lines.append(f"… The rest is in {clipped(relative, 200)}.")
                text = "\n".join(printable(line.expandtabs()) for line in lines)
            except InputError as error:
                text = str(error)
        if text not in self._outlines:
            size = len(script_json(text).encode())
            text, size = (text, size) if size <= room else (no_room, 0)
            self._room -= size
            self._room_for_outlines -= size
        return self._outlines.setdefault(text, len(self._outlines))

    def _read(self, case: Case, relative: str, largest: int) -> bytes:
        with self._opened(self._record.folders[case.name], relative) as stream:
            if os.fstat(stream.fileno()).st_size > largest:
                raise _no_room_for(relative)
            return stream.readall()

    @contextmanager
    def _opened(self, folder: Path, relative: str) -> Iterator[FileIO]:
        shown = clipped(relative, 200)
        try:
            # A page is sent to other people, so it takes in nothing from outside the folder.
            file = self._file_within(folder, relative)
            if file is None:
                raise InputError(f"{shown} is missing from the results folder.")
            with FileIO(file) as stream:
                yield stream
        except (OSError, ValueError) as error:
            raise InputError(f"{shown} cannot be read.") from error

    def _file_within(self, folder: Path, relative: str) -> str | None:
        """Making a Path and following its links is slow, so all of `images` shares that."""
        head, name = os.path.split(relative)
        head, own_folder = os.path.split(head)
        if (folder, head) not in self._real_folders:
            self._real_folders[folder, head] = os.path.realpath(folder / head)
        file, mode = self._real_folders[folder, head], 0
        try:
            for part in filter(None, (own_folder, name)):
                file = f"{file}{os.sep}{part}"
                if stat.S_ISLNK(mode := os.lstat(file).st_mode) or part == os.pardir:
                    file = os.path.realpath(file)
                    mode = os.lstat(file).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return None
        return file if stat.S_ISREG(mode) and file.startswith(f"{folder}{os.sep}") else None

    def _all_or_none(self, case: Case, names: Iterable[str]) -> dict[str, int]:
        """An actual picture without its expected one would take room and show nothing."""
        contents: dict[str, bytes] = {}
        room = self._room
        for name in names:
            relative = case.images[name]
            content = self._read(case, relative, room * 3 // 4)
            if not content.startswith(_PNG_SIGNATURE):
                raise InputError(f"{clipped(relative, 200)} is not a PNG file.")
            if content not in self._pictures and content not in contents.values():
                room -= len(content) * 4 // 3
            contents[name] = content
        self._room = room
        numbers = self._pictures
        return {name: numbers.setdefault(each, len(numbers)) for name, each in contents.items()}

    def _values(self, case: Case) -> int:
        content = self._read(case, case.values, _LARGEST_VALUES if self._room > 0 else 0)
        if content not in self._window_numbers:
            try:
                window = ValueWindow.model_validate_json(content, strict=True)
            except ValidationError as error:
                raise InputError(f"{clipped(case.values, 200)} is damaged.") from error
            packed = window.packed(int(self._room * _SHARE_OF_WRONG_VALUES))
            if len(packed) > self._room:
                raise _no_room_for(case.values)
            self._window_numbers[content] = len(self._windows)
            self._windows.append(packed)
            self._room -= len(packed)
        return self._window_numbers[content]

    def _failure(self, case: Case) -> dict[str, object]:
        folder = self._record.folders[case.name].name if self._record.runs[1:] else ""
        return {
            "metrics": _shown_metrics(case),
            "basis": case.basis,
            "facts": {name: clipped(fact, 200) for name, fact in case.facts.items() if fact},
            "reproduce": clipped(case.reproduce),
            "frame": clipped(case.frame_command),
            "folder": printable(folder),
            "attempts": [case.failed_attempts, case.attempts],
        }

    def page_data(self, cases: Iterable[Case], causes: list[Cause]) -> dict[str, object]:
        """What cases.js reads. Texts that many cases share are stored once."""
        texts: dict[str, int] = defaultdict(count().__next__)
        rows = []
        for case in cases:
            details = self._attached.get(case.name, _NO_DETAILS)
            if case.failing:
                details = details | self._failure(case) | {"rule": texts[case.rule]}
            elif not ROUTINE_METRICS.issuperset(case.metrics):
                details = details | {"metrics": _shown_metrics(case)}
            message, uses = texts[case.message], texts[_tags(*case.traits, *case.traits.values())]
            rows.append((case.name, case.status, case.path, message, uses, case.seconds, details))
        pictures = [base64.b64encode(content).decode() for content in self._pictures]
        row_of = {row[0]: index for index, row in enumerate(rows)}
        members = [[row_of[case.name] for case in cause.cases] for cause in causes]
        return {
            "cases": rows,
            "causes": members,
            "texts": [clipped(text, 1000) for text in texts],
            "outlines": list(self._outlines),
            "small_frames": self._small_frames,
            "pictures": pictures,
            "windows": self._windows,
        }


def _no_room_for(file: str) -> InputError:
    return InputError(f"This page has no room for {clipped(file, 200)}; see the results folder.")


@lru_cache(4096)
def _tags(*names_then_values: str) -> str:
    """Without the path, which each row has anyway, a case's variants can share the text."""
    half = len(names_then_values) // 2
    traits = zip(names_then_values[:half], names_then_values[half:], strict=True)
    return " ".join(k if v == "yes" else f"{k}={v}" for k, v in traits if v != "no" and k != "path")


def _shown_metrics(case: Case) -> dict[str, object]:
    return {
        name: clipped(value, 300) if isinstance(value, str) else value
        for name, value in case.metrics.items()
        if (name not in ROUTINE_METRICS or case.failing)
        and not (isinstance(value, list) and len(value) > _LONGEST_LIST)
    }
