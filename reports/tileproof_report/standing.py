"""Which of a case's results stands, when several runs of one driver have it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tileproof_report.case import SEVERITY, Case
from tileproof_report.runs import Round

# For each run in which a case flaked, the whole runs with no flake that must follow its last.
CLEAN_RUNS_PER_FLAKE = 7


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
            if case.status not in ("pass", "skip"):
                self._gravest[name] = max(self._gravest.get(name, seen), seen, key=_gravity)

    def unsteady(self) -> set[str]:
        """The cases that failed in one run and passed in another."""
        return {
            name
            for name, grave in self._gravest.items()
            if grave.case.failing and self._passed_since(name, "")
        }

    def outlived_flakes(self, rounds: list[Round]) -> list[str]:
        times: Counter[str] = Counter()
        clean_since: dict[str, int] = {}
        clean = 0
        for each in rounds:
            flakes = [name for name, status in each.failures.items() if status == "flake"]
            clean += each.is_whole and not flakes
            times.update(flakes)
            clean_since |= dict.fromkeys(flakes, clean)
        return [
            name
            for name, count in times.items()
            if clean - clean_since[name] >= CLEAN_RUNS_PER_FLAKE * count
            and self._gravest[name].case.status == "flake"
            and self._passed_since(name, self._gravest[name].started)
        ]

    def results(self, cleared: Iterable[str]) -> Iterator[Sighting]:
        """The gravest stands, unless it is `cleared`, or the host's fault and since made good."""
        gravest = {
            name: grave
            for name, grave in self._gravest.items()
            if not (grave.case.blame == "host" and self._passed_since(name, grave.started))
        }
        for name in cleared:
            gravest.pop(name, None)
        return (gravest.get(name) or self._newest_sound[name] for name in self._names)

    def _passed_since(self, name: str, started: str) -> bool:
        sound = self._newest_sound.get(name)
        return sound is not None and sound.case.status != "skip" and sound.started > started
