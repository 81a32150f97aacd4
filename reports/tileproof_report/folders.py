"""Finding the result files in a folder and in all the folders below it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tileproof_report.explanation import SMALL_FRAMES
from tileproof_report.files import InputError, read_json
from tileproof_report.outputs import is_ours
from tileproof_report.results import Header
from tileproof_report.text import listed

RESULTS = "results.json"
MEASUREMENTS = "measurements.json"
# Where those of another driver go when a run replaces its own. No report reads it.
REPLACED_MEASUREMENTS = "measurements.replaced.json"
# What the runner leaves when it could not start to write results or measurements.
ATTEMPTS = {RESULTS: "run.attempt.json", MEASUREMENTS: "measure.attempt.json"}

_PICTURES = "images"


@dataclass
class Found:
    files: list[Path] = field(default_factory=list)
    attempts: list[Path] = field(default_factory=list)
    # Folders that hold a run, or may, and cannot be read.
    problems: list[str] = field(default_factory=list)
    # What lies among the runs and holds none, as a device that died at once leaves.
    passed_over: list[str] = field(default_factory=list)


def find(source: Path, out: Path | None = None) -> Found:
    """`source` may also be one result file. `out` is where reports go, and need hold no run."""
    if source.name in ATTEMPTS and source.is_file():
        attempt = source.with_name(ATTEMPTS[source.name])
        return Found([source], [attempt] if attempt.exists() else [])
    if not source.is_dir():
        raise InputError(f"{source}: {'not a folder' if source.exists() else 'no such folder'}")
    search = _Search(out and Path(os.path.realpath(out)))
    if not search.visit(source):
        search.found.problems.append(f"{source}: holds no {RESULTS} or {MEASUREMENTS}")
        for folder in _folders_in(source):
            search.found.passed_over += search.lost_runs(folder, is_expected=True)
    return search.found


def _is_a_result(file: Path) -> bool:
    try:
        return is_ours(file) or bool(read_json(file, Header))
    except InputError:
        return False


def _folders_in(folder: Path) -> list[Path]:
    """Those that may each be a device's."""
    below = (each for each in sorted(folder.iterdir()) if each.is_dir())
    return [each for each in below if each.name != _PICTURES and not each.name.startswith(".")]


def _leads_back(folder: Path) -> bool:
    return folder.parent.resolve().is_relative_to(folder.resolve())


class _Search:
    def __init__(self, out: Path | None) -> None:
        self.found = Found()
        self._out = out
        # Whether anything at or below each folder is accounted for.
        self._visited: dict[Path, bool] = {}
        self._told: set[Path] = set()

    def visit(self, folder: Path, is_within_a_run: bool = False) -> bool:
        """Whether anything at or below it is accounted for."""
        place = folder.resolve()
        if place not in self._visited:
            self._visited[place] = False
            self._visited[place] = self._visit_once(folder, is_within_a_run)
        return self._visited[place]

    def _visit_once(self, folder: Path, is_within_a_run: bool) -> bool:
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
            has_own = self._take_files(folder, {each.name for each in entries}, is_within_a_run)
        except OSError as error:
            self.found.problems.append(f"{error.filename}: {error.strerror}")
            return True
        is_a_run = (folder / RESULTS) in self.found.files[-2:]
        barren, has_any = [], has_own
        for entry in entries:
            child = folder / entry.name
            if is_a_run and entry.name in (_PICTURES, SMALL_FRAMES):
                continue
            if not child.is_dir():
                barren += [child] * (entry.is_symlink() and not child.exists())
            elif self.visit(child, is_within_a_run or is_a_run):
                has_any = True
            elif not entry.name.startswith(".") and not _leads_back(child):
                barren.append(child)
        for child in barren if has_any else []:
            self.found.passed_over += self.lost_runs(child, not (is_a_run or is_within_a_run))
        return has_any

    def _take_files(self, folder: Path, names: set[str], is_within_a_run: bool) -> bool:
        before = self._count()
        for name in ATTEMPTS.keys() & names:
            if not is_within_a_run or _is_a_result(folder / name):
                continue
            names.remove(name)
            self.found.passed_over.append(f"{folder / name}: not from tileproof")
        self.found.files += [folder / name for name in ATTEMPTS if name in names]
        self.found.attempts += [folder / name for name in ATTEMPTS.values() if name in names]
        if "results.journal" in names and RESULTS not in names:
            self.found.problems.append(f"{folder}: a result folder with no {RESULTS}")
        return self._count() > before

    def _count(self) -> int:
        return len(self.found.files) + len(self.found.attempts) + len(self.found.problems)

    def lost_runs(self, folder: Path, is_expected: bool) -> Iterator[str]:
        """Of a folder with no results. Where no run `is_expected`, only a run's traces count."""
        if not folder.exists():
            yield from [f"{folder}: a link that leads nowhere"] * is_expected
            return
        if (place := folder.resolve()) in self._told:
            return
        self._told.add(place)
        held = sorted(folder.iterdir())
        below = [] if folder.name == _PICTURES else _folders_in(folder)
        has_traces = any(each.name == _PICTURES or each.suffix == ".log" for each in held)
        is_a_rack = bool(below) and len(below) == len(held)
        if has_traces or (is_expected and not is_a_rack and not self._is_for_reports(place, held)):
            what = f"no {RESULTS}, only {listed((each.name for each in held), most=4)}"
            yield f"{folder}: {what if held else 'the folder is empty'}"
        for child in below:
            if not _leads_back(child):
                yield from self.lost_runs(child, is_expected and is_a_rack)

    def _is_for_reports(self, place: Path, held: list[Path]) -> bool:
        if self._out and self._out.is_relative_to(place):
            return True
        return any(is_ours(each, "report.html") for each in held if each.suffix == ".html")
