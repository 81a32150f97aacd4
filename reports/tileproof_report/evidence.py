"""The cases, pictures and pixel values that a page carries inside itself, within a budget."""

import base64
import os
import stat
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from io import FileIO
from itertools import chain, count, zip_longest
from pathlib import Path

from pydantic import ValidationError

from tileproof_report.case import Case
from tileproof_report.causes import Cause
from tileproof_report.files import MIB, InputError
from tileproof_report.record import Record
from tileproof_report.text import clipped, printable
from tileproof_report.values import ValueWindow

PAGE_BUDGET = 6 * MIB

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_LONGEST_LIST = 32
_NO_DETAILS: dict[str, object] = {}
# On a passing case these would double the page and tell a reader nothing.
ROUTINE_METRICS = {"digest", "checked_samples", "unchecked_samples"}


def in_turns(groups: Iterable[Iterable[Case]]) -> list[Case]:
    """The first of each group, then the second of each, so that all get a share of a budget."""
    return [case for case in chain.from_iterable(zip_longest(*groups)) if case]


class Evidence:
    def __init__(self, record: Record, budget: int) -> None:
        self._record = record
        self._room = budget
        self._pictures: dict[bytes, int] = {}
        self._windows: dict[bytes, int] = {}
        self._real_folders: dict[tuple[Path, str], str] = {}
        self._attached: dict[str, dict[str, object]] = {}

    def set_room(self, budget: int) -> None:
        self._room = budget

    def attach(self, case: Case) -> dict[str, int]:
        """Takes in the case's files. Returns the number of each picture that there was room for."""
        pictures: dict[str, int] = {}
        attached = self._attached[case.name] = {"pictures": pictures}
        if case.images_omitted:
            attached["absent"] = "The runner had no room for this case's pictures."
        try:
            for name in sorted(case.images, key=lambda each: each.startswith("field_")):
                pictures[name] = self._picture(case, case.images[name])
            if case.values:
                attached["values"] = self._values(case)
        except InputError as error:
            attached["absent"] = str(error)
        return pictures

    def _read(self, case: Case, relative: str) -> bytes:
        shown = clipped(relative, 200)
        try:
            # A page is sent to other people, so it takes in nothing from outside the folder.
            file = self._file_within(self._record.folders[case.name], relative)
            if file is None:
                raise InputError(f"{shown} is missing from the results folder.")
            with FileIO(file) as stream:
                if os.fstat(stream.fileno()).st_size > self._room:
                    raise InputError(f"This page has no room for {shown}; see the results folder.")
                return stream.readall()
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

    def _picture(self, case: Case, relative: str) -> int:
        content = self._read(case, relative)
        if not content.startswith(_PNG_SIGNATURE):
            raise InputError(f"{clipped(relative, 200)} is not a PNG file.")
        if content not in self._pictures:
            self._pictures[content] = len(self._pictures)
            self._room -= len(content) * 4 // 3
        return self._pictures[content]

    def _values(self, case: Case) -> int:
        content = self._read(case, case.values)
        if content not in self._windows:
            try:
                ValueWindow.model_validate_json(content, strict=True)
            except ValidationError as error:
                raise InputError(f"{clipped(case.values, 200)} is damaged.") from error
            self._windows[content] = len(self._windows)
            self._room -= len(content)
        return self._windows[content]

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
            "pictures": pictures,
            "windows": [content.decode() for content in self._windows],
        }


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
