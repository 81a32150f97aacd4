"""Which of a case's results stands, when several runs of one driver have it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tileproof_report.case import SEVERITY, Case
from tileproof_report.runs import Names, Round

# For each run in which a case flaked, the whole runs with no flake that must follow its last.
CLEAN_RUNS_PER_FLAKE = 7


def clean_runs_owed(runs: Iterable[tuple[bool, Names]]) -> dict[str, int]:
    """Takes whether each run was whole, and its flakes. A flake that is owed none has expired."""
    times: Counter[str] = Counter()
    due: dict[str, int] = {}
    clean = 0
    for is_whole, flaked in runs:
        clean += is_whole and not flaked
        times.update(flaked)
        due |= {name: clean + CLEAN_RUNS_PER_FLAKE * times[name] for name in flaked}
    return {name: max(due[name] - clean, 0) for name in sorted(due)}


class Sighting(NamedTuple):
    started: str
    case: Case
    folder: Path


def _gravity(each: Sighting) -> tuple[bool, int, str]:
    """A run that was killed must not hide what another found in the driver."""
    return each.case.faults_driver, SEVERITY[each.case.status], each.started


class Standing:
    """Takes runs in any order, and keeps two results of a case at most."""

    def __init__(self) -> None:
        self._names: dict[str, None] = {}
        self._gravest: dict[str, Sighting] = {}
        self._newest_sound: dict[str, Sighting] = {}

    def add(self, cases: Iterable[Case], started: str, folder: Path) -> None:
        for case in cases:
            name, seen = case.name, Sighting(started, case, folder)
            self._names[name] = None
            if not case.failing and started >= self._newest_sound.get(name, seen).started:
                self._newest_sound[name] = seen
            if case.status not in ("pass", "ran", "skip"):
                self._gravest[name] = max(self._gravest.get(name, seen), seen, key=_gravity)

    def unsteady(self) -> set[str]:
        """The cases that failed in one run and passed in another."""
        return {
            name
            for name, grave in self._gravest.items()
            if grave.case.failing and self._passed_since(name, "")
        }

    def outlived_flakes(self, rounds: list[Round]) -> list[str]:
        owed = clean_runs_owed((each.is_whole, each.flaked) for each in rounds)
        return [
            name
            for name, count in owed.items()
            if not count
            and self._gravest[name].case.status == "flake"
            and self._passed_since(name, self._gravest[name].started)
        ]

    def results(self, cleared: Iterable[str]) -> Iterator[Sighting]:
        """The gravest stands, unless it is `cleared` or a later result has ended it."""
        gravest = {name: each for name, each in self._gravest.items() if not self._is_over(each)}
        for name in cleared:
            gravest.pop(name, None)
        return (gravest.get(name) or self._newest_sound[name] for name in self._names)

    def _is_over(self, grave: Sighting) -> bool:
        name = grave.case.name
        if grave.case.status == "warn":
            return self._newest_sound[name].case.status == "skip"
        return grave.case.blame == "host" and self._passed_since(name, grave.started)

    def _passed_since(self, name: str, started: str) -> bool:
        sound = self._newest_sound.get(name)
        if sound is None or sound.case.status == "skip":
            return False
        return sound.started > started and sound.case.could_show(self._gravest[name].case)
