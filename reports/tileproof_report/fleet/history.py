"""When a driver or a GPU went bad, when it came right, and how often it flakes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tileproof_report.drivers import driver_version
from tileproof_report.record import Record
from tileproof_report.runs import Names, union

# A run that is unclear found nothing, and did not look everywhere.
State = Literal["bad", "flaky", "good", "unclear"]

# Of cases with a history of their own. A driver that flakes at random has thousands.
_MOST_GROUPS = 20


@dataclass
class Outcome:
    """What one run found, with all its shards."""

    started: str
    driver: str
    build: str
    files: list[Path]
    # It ran the whole suite, and did not skip nearly all of it.
    is_whole: bool
    # Nor did the host, the suite or the layout keep a case from being judged.
    is_conclusive: bool
    ran: Names
    judged: Names
    failed: Names
    flaked: Names
    # Failures with the engine's functions. They are in `failed` too if another driver passes them.
    by_layout: Names

    @property
    def state(self) -> State:
        if self.failed or self.flaked:
            return "bad" if self.failed else "flaky"
        return "good" if self.is_conclusive else "unclear"

    def state_of(self, case: str) -> State:
        if case in self.failed or case in self.flaked:
            return "bad" if case in self.failed else "flaky"
        return "good" if case in self.judged else "unclear"

    def share_names(self, shared: dict[Names, Names]) -> None:
        """A fleet has the same few sets over and over, and keeps each once."""
        self.ran = shared.setdefault(self.ran, self.ran)
        sets = self.judged, self.failed, self.flaked, self.by_layout
        self.judged, self.failed, self.flaked, self.by_layout = map(shared.setdefault, sets, sets)


def outcomes_of(record: Record) -> Iterator[Outcome]:
    functions = record.wrong_functions
    of_layout = frozenset(name for each in functions for name in each.cases)
    suspected = frozenset(name for each in functions if each.passes_on for name in each.cases)
    shared: dict[Names, Names] = {}
    for each in record.rounds:
        # A run of format 1 blames the driver for some of them.
        by_layout = union(run.by_layout for run in each.runs) | of_layout.intersection(
            each.failures
        )
        outcome = Outcome(
            started=each.started,
            driver=driver_version(record.device) if record.device else "",
            build=record.suite.build,
            files=[run.file for run in each.runs],
            is_whole=each.is_whole,
            is_conclusive=each.is_whole and not any(run.is_troubled for run in each.runs),
            ran=union(run.ran for run in each.runs),
            judged=each.judged - by_layout,
            failed=(frozenset(each.failures) - each.flaked - by_layout) | (by_layout & suspected),
            flaked=each.flaked - by_layout,
            by_layout=by_layout,
        )
        outcome.share_names(shared)
        yield outcome


def in_order(runs: Iterable[Outcome]) -> list[Outcome]:
    return sorted(runs, key=lambda run: (run.started, run.files))


@dataclass
class Course:
    """Of all cases together, or of some that always did alike."""

    runs: int
    bad: int
    flaky: int
    # The last before the first bad one.
    last_good: Outcome | None
    # A flaky run counts as bad only where no run failed outright.
    first_bad: Outcome | None
    last_bad: Outcome | None
    # The first after the last bad one.
    first_good: Outcome | None

    @property
    def flake_rate(self) -> float:
        return self.flaky / self.runs if self.runs else 0


def _course(seen: list[tuple[Outcome, State]], flaky: int) -> Course:
    def where(state: State) -> list[int]:
        return [index for index, (_, each) in enumerate(seen) if each == state]

    def first(indices: Iterable[int]) -> Outcome | None:
        return next((seen[index][0] for index in indices), None)

    good, bad = where("good"), where("bad") or where("flaky")
    return Course(
        runs=len(seen),
        bad=len(where("bad")),
        flaky=flaky,
        last_good=first(index for index in reversed(good) if bad and index < bad[0]),
        first_bad=first(bad),
        last_bad=first(reversed(bad)),
        first_good=first(index for index in good if not bad or index > bad[-1]),
    )


@dataclass
class History:
    runs: list[Outcome]
    course: Course
    # Those that are still wrong come first, and then those that broke last. Without this, one old
    # bug would hide every later one.
    cases: list[tuple[list[str], Course]]
    more_cases: int


def history_of(outcomes: Iterable[Outcome]) -> History:
    runs = in_order(outcomes)
    wrong = union(names for run in runs for names in (run.failed, run.flaked))
    alike: dict[tuple[State, ...], list[str]] = defaultdict(list)
    for name in sorted(wrong):
        alike[tuple(run.state_of(name) for run in runs)].append(name)
    cases = []
    for states, names in alike.items():
        judged = [each for each in zip(runs, states, strict=True) if each[1] != "unclear"]
        cases.append((names, _course(judged, states.count("flaky"))))
    cases.sort(
        key=lambda each: (not each[1].first_good, each[1].first_bad and each[1].first_bad.started),
        reverse=True,
    )
    flaky = sum(bool(run.flaked) for run in runs)
    course = _course([(run, run.state) for run in runs], flaky)
    more = sum(len(names) for names, _ in cases[_MOST_GROUPS:])
    return History(runs, course, cases[:_MOST_GROUPS], more)
