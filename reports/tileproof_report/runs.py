"""The little that is kept of each run, and which runs are the shards of one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tileproof_report.case import Status
from tileproof_report.results import Rendering, Results, UsersLayout

Names = frozenset[str]

# Shards that start further apart than this may be of different nights.
_PAUSE = timedelta(hours=1)
_LONGEST_NIGHT = timedelta(hours=16)
# The least that Vulkan 1.1 allows still judges a sixth of the suite.
LEAST_JUDGED = 1 / 10


def union(sets: Iterable[Names]) -> Names:
    return frozenset().union(*set(sets))


class Exploring(NamedTuple):
    """A run of `explore`, with all its random frames, listed or not."""

    seed: int
    judged: int
    skipped: int


@dataclass
class Run:
    """One results.json."""

    # With its start. Every copy of the run has the same.
    id: tuple[str, str]
    file: Path
    started: str
    seconds: float
    shard: int
    shards: int
    # Those that chose its cases, in words.
    options: str
    # The ways that replaced its cases' own, as `--recording` takes them, and their names' ending.
    recording: str
    name_suffix: str
    # Why it is not complete. Empty if it is.
    stopped: str
    ran: Names
    # Those that were drawn and compared, or that the driver failed.
    judged: Names
    # The host, the suite or the layout made a case fail.
    is_troubled: bool
    not_run: list[str]
    # The cases of all its shards, and all of its suite's. Format 1 does not always tell.
    # The suite's have no suffix, so a run with one has asked for none of them.
    asked: Names | None
    suite: Names | None
    # Every case in its own recording, and every mode of rendering.
    asks_for_all: bool
    has_only_the_layouts_cases: bool
    users_layout: UsersLayout | None
    # Those that say something about the device.
    failures: dict[str, Status]
    # Those that are blamed on an engine's function.
    by_layout: Names
    rendering: Rendering | None
    exploring: Exploring | None

    @property
    def dealt(self) -> Names:
        """The cases that it was to run."""
        return self.ran.union(self.not_run)


def run_of(results: Results, file: Path, shared: dict[Names, Names]) -> Run:
    """A year of runs has the same names over and over, so equal sets are kept once in `shared`."""

    def once(names: Iterable[str]) -> Names:
        made = frozenset(names)
        return shared.setdefault(made, made)

    selection = results.run.selection
    shard, shards = selection.shard_numbers
    ran = once(case.name for case in results.cases)
    others = results.in_other_shards if shards > 1 else []
    asked = None if others is None else once(ran.union(results.not_run, others))
    suite, suffix = None, selection.name_suffix
    if (names := results.suite_cases) is not None:
        suite = once((name.removesuffix(suffix) for name in names) if suffix else names)
    is_complete = results.complete and not results.not_run
    asks_for_each_case = suite <= asked if suite and asked is not None else not selection.options
    asks_for_each_case &= not results.has_only_the_layouts_cases
    rendering = results.run.rendering
    options, exploring = selection.options, None
    if explored := results.explored:
        skips = sum(case.status == "skip" for case in results.cases)
        judged = explored.passed + len(ran) - skips
        exploring = Exploring(explored.seed, judged, explored.skipped + skips)
        # Its seed tells which shards belong together, and it has none of the suite's cases.
        options = f"explore --seed {explored.seed}"
        asked, suite, asks_for_each_case = None, None, False
    return Run(
        id=(results.run.id, results.run.started),
        file=file,
        started=results.run.started,
        seconds=results.run.seconds,
        shard=shard,
        shards=shards,
        options=options,
        recording=",".join(selection.recording),
        name_suffix=suffix,
        stopped="" if is_complete else results.run.stopped or "it was cut off, or is under way",
        ran=ran,
        judged=once(case.name for case in results.cases if case.tells_of_driver),
        is_troubled=any(case.failing and not case.faults_driver for case in results.cases),
        not_run=results.not_run,
        asked=asked,
        suite=suite,
        asks_for_all=asks_for_each_case and not (rendering and rendering.modes_left_out),
        has_only_the_layouts_cases=results.has_only_the_layouts_cases,
        users_layout=results.users_layout,
        failures={case.name: case.status for case in results.cases if case.faults_driver},
        by_layout=once(case.name for case in results.cases if case.faults_layout),
        rendering=rendering,
        exploring=exploring,
    )


@dataclass
class Round:
    """A run with all its shards, and the second tries of those that were cut off."""

    runs: list[Run]

    @property
    def started(self) -> str:
        return self.runs[0].started

    @property
    def is_spread_out(self) -> bool:
        first, last = (datetime.fromisoformat(self.runs[end].started) for end in (0, -1))
        return last - first > _LONGEST_NIGHT

    @property
    def missing_shards(self) -> list[int]:
        present = {run.shard for run in self.runs}
        return [shard for shard in range(1, self.runs[0].shards + 1) if shard not in present]

    @property
    def is_complete(self) -> bool:
        return len({run.shard for run in self.runs if not run.stopped}) == self.runs[0].shards

    @property
    def is_whole(self) -> bool:
        """It ran the whole suite, and did not skip nearly all of it."""
        enough = LEAST_JUDGED * len(union(run.ran for run in self.runs))
        asks_for_all = all(run.asks_for_all for run in self.runs)
        return self.is_complete and asks_for_all and len(self.judged) >= enough

    @property
    def judged(self) -> Names:
        return union(run.judged for run in self.runs)

    @property
    def failures(self) -> dict[str, Status]:
        return {name: status for run in self.runs for name, status in run.failures.items()}

    @property
    def flaked(self) -> Names:
        return frozenset(name for name, status in self.failures.items() if status == "flake")


def selection_of(run: Run) -> Hashable:
    """Only runs with the same can be shards of one another."""
    return run.shards, run.options if run.asked is None else run.asked


def rounds_of(runs: list[Run]) -> list[Round]:
    """Both are in the order of their starts. A shard that is there already begins a new round."""
    rounds = []
    under_way: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        members = under_way[selection_of(run)]
        done = [
            index
            for index, each in enumerate(members)
            if each.shard == run.shard and (run.shards == 1 or not each.stopped)
        ]
        members.append(run)
        if done:
            end = done[-1] + _after_the_pause(members[done[-1] :])
            rounds.append(Round(members[:end]))
            del members[:end]
    rounds += map(Round, under_way.values())
    return sorted(rounds, key=lambda each: each.started)


def _after_the_pause(runs: list[Run]) -> int:
    """The index of the run that follows the longest pause. With no pause, of the last."""
    times = [datetime.fromisoformat(run.started) for run in runs]
    pauses = (max(later - earlier, _PAUSE) for earlier, later in pairwise(times))
    return max((pause, index) for index, pause in enumerate(pauses, 1))[1]
