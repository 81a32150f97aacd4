"""Finding the result files in a folder and in all the folders below it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tileproof_report.files import InputError, read_json
from tileproof_report.outputs import is_ours
from tileproof_report.results import Header
from tileproof_report.text import listed

RESULTS = "results.json"
MEASUREMENTS = "measurements.json"
# What the runner leaves when it could not start to write each of those.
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
    search = _Search(out and out.resolve())
    if not search.visit(source):
        raise InputError(f"{source}: holds no {RESULTS} or {MEASUREMENTS}")
    return search.found


def _is_a_result(file: Path) -> bool:
    try:
        return is_ours(file) or bool(read_json(file, Header))
    except InputError:
        return False


class _Search:
    def __init__(self, out: Path | None) -> None:
        self.found = Found()
        self._out = out
        self._visited: set[Path] = set()

    def visit(self, folder: Path, is_within_a_run: bool = False) -> bool:
        """Whether anything at or below it is accounted for."""
        place = folder.resolve()
        if place in self._visited:
            return True
        self._visited.add(place)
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
            if is_a_run and entry.name == _PICTURES:
                continue
            if not child.is_dir():
                barren += [child] * (entry.is_symlink() and not child.exists())
            elif self.visit(child, is_within_a_run or is_a_run):
                has_any = True
            elif not entry.name.startswith("."):
                barren.append(child)
        if has_any and not (is_a_run or is_within_a_run):
            self.found.passed_over += filter(None, map(self._why_barren, barren))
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

    def _why_barren(self, folder: Path) -> str:
        if not folder.exists():
            return f"{folder}: a link that leads nowhere"
        if self._out and self._out.is_relative_to(folder.resolve()):
            return ""
        held = sorted(folder.iterdir())
        if any(is_ours(each, "report.html") for each in held if each.suffix == ".html"):
            return ""
        what = f"no {RESULTS}, only {listed((each.name for each in held), most=4)}"
        return f"{folder}: {what if held else 'the folder is empty'}"
