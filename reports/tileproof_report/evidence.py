"""The cases, pictures and pixel values that a page carries inside itself, within a budget."""

import base64
from collections.abc import Iterable
from itertools import chain, zip_longest
from pathlib import Path

from tileproof_report.causes import Cause
from tileproof_report.files import MIB, InputError, read_json
from tileproof_report.record import Record
from tileproof_report.results import Case, ValueWindow
from tileproof_report.text import clipped

PAGE_BUDGET = 6 * MIB

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_LONGEST_LIST = 32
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
                pictures[name] = self._picture(self._file(case, case.images[name]))
            if case.values:
                attached["values"] = self._values(self._file(case, case.values))
        except InputError as error:
            attached["absent"] = str(error)
        return pictures

    def _file(self, case: Case, relative: str) -> Path:
        folder = self._record.folders[case.name]
        shown = clipped(relative, 200)
        try:
            file = (folder / relative).resolve()
            # A page is sent to other people, so it takes in nothing from outside the folder.
            if not file.is_relative_to(folder) or not file.is_file():
                raise InputError(f"{shown} is missing from the results folder.")
            if file.stat().st_size > self._room:
                raise InputError(f"This page has no room for {shown}; see the results folder.")
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"{shown} cannot be read.") from error
        return file

    def _picture(self, file: Path) -> int:
        try:
            content = file.read_bytes()
        except OSError as error:
            raise InputError(f"{file.name}: {error.strerror}") from error
        if not content.startswith(_PNG_SIGNATURE):
            raise InputError(f"{file.name} is not a PNG file.")
        if content not in self._pictures:
            self._pictures[content] = len(self._pictures)
            self._room -= len(content) * 4 // 3
        return self._pictures[content]

    def _values(self, file: Path) -> ValueWindow:
        try:
            window = read_json(file, ValueWindow)
        except InputError as error:
            raise InputError(f"{file.name} is damaged.") from error
        self._room -= file.stat().st_size
        return window

    def page_data(self, cases: Iterable[Case], causes: list[Cause]) -> dict[str, object]:
        """What cases.js reads. Texts that many cases share are stored once."""
        texts: dict[str, int] = {}

        def shared(text: str) -> int:
            return texts.setdefault(text, len(texts))

        rows = []
        for case in cases:
            traits = [k if v == "yes" else f"{k}={v}" for k, v in case.traits.items() if v != "no"]
            details = dict(self._attached.get(case.name, {}))
            if metrics := _shown_metrics(case):
                details["metrics"] = metrics
            if case.failing:
                details |= {
                    "basis": case.basis,
                    "rule": shared(case.rule),
                    "reproduce": clipped(case.reproduce),
                    "attempts": [case.failed_attempts, case.attempts],
                }
            message, tags = shared(case.message), shared(" ".join(traits))
            rows.append((case.name, case.status, case.path, message, tags, case.seconds, details))
        pictures = [base64.b64encode(content).decode() for content in self._pictures]
        row_of = {row[0]: index for index, row in enumerate(rows)}
        members = [[row_of[case.name] for case in cause.cases] for cause in causes]
        shown = [clipped(text, 1000) for text in texts]
        return {"cases": rows, "causes": members, "texts": shown, "pictures": pictures}


def _shown_metrics(case: Case) -> dict[str, object]:
    if not case.failing and case.metrics.keys() <= ROUTINE_METRICS:
        return {}
    return {
        name: clipped(value, 300) if isinstance(value, str) else value
        for name, value in case.metrics.items()
        if (name not in ROUTINE_METRICS or case.failing)
        and not (isinstance(value, list) and len(value) > _LONGEST_LIST)
    }
