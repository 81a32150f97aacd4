"""What stands when several builds of the suite have tested one driver with one layout."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from tileproof_report.drivers import driver_identity
from tileproof_report.fleet.history import History, history_of
from tileproof_report.fleet.summary import Summary
from tileproof_report.path_states import PathState
from tileproof_report.results import Device, Host
from tileproof_report.runs import union
from tileproof_report.standing import clean_runs_owed
from tileproof_report.text import moment
from tileproof_report.wrong_functions import headline_of


@dataclass
class Amendment:
    """What other builds and drivers change in the failures of one."""

    cleared: set[str] = field(default_factory=set)
    # The names of their failures that stand, by the files that hold them.
    taken: dict[tuple[Path, ...], list[str]] = field(default_factory=dict)
    # By the kind of a wrong function, the drivers on which it is right.
    passes_on: dict[str, list[Device]] = field(default_factory=dict)


class Driver:
    """One driver on one GPU, with one layout."""

    def __init__(self, builds: list[Summary]) -> None:
        # Only a build that came after a failure can clear it, by judging that case in a whole run.
        clearing = [each for each in builds if each.has_judged_all]

        def still_fails(each: Summary) -> bool:
            if not each.last_failure:
                return False
            later = (one for one in clearing if one.runs[0].started > each.last_failure)
            judged = union(run.judged for one in later for run in one.runs)
            return bool(each.failed - judged)

        def rank(each: Summary) -> tuple[bool, bool, str, str, str]:
            is_clean_and_whole = each.has_judged_all and not each.last_failure
            return still_fails(each), is_clean_and_whole, each.last_run, each.started, each.report

        # The first is the one whose report stands.
        self.builds = sorted(builds, key=rank, reverse=True)
        self._others_failing = list(filter(still_fails, self.builds[1:]))

    @cached_property
    def standing(self) -> Summary:
        summary = self.builds[0]
        for other in self._others_failing:
            summary = _with_failures_of(summary, other)
        measured = max(self.builds, key=lambda each: each.measured)
        return replace(summary, merge_budget_bits=measured.merge_budget_bits)

    @cached_property
    def history(self) -> History:
        return history_of(run for each in self.builds for run in each.runs)

    @cached_property
    def clean_runs_owed(self) -> dict[str, int]:
        owed = clean_runs_owed((run.is_whole, run.flaked) for run in self.history.runs)
        return {name: count for name, count in owed.items() if count}

    @property
    def device(self) -> Device | None:
        return self.builds[0].device

    @property
    def last_tested(self) -> tuple[str, str]:
        return max((each.started, each.report) for each in self.builds)

    @property
    def hosts(self) -> list[Host]:
        return sorted({host for each in self.builds for host in each.hosts}, key=str)

    @property
    def is_unfinished(self) -> bool:
        return any(each.is_unfinished for each in (self.builds[0], *self._newer()))

    @property
    def gaps(self) -> list[str]:
        first = self.builds[0]
        passed_over = [
            f"{each.place}: The newer run of {moment(each.last_run)}, by suite build "
            f"{each.suite.build}, did not judge every case. The verdict is from {first.place}"
            for each in self._newer()
            if not each.has_judged_all and each not in self._others_failing
        ]
        return [gap for each in self.builds for gap in each.gaps] + passed_over

    def _newer(self) -> list[Summary]:
        return [each for each in self.builds[1:] if each.last_run > self.builds[0].last_run]

    def amendments(self) -> Iterator[tuple[Summary, Amendment]]:
        """A flake is outlived by the runs of all builds together, and only measuring again clears
        a failure of `measure`. So these count in the report that stands, whoever found them."""
        if not self.builds[1:]:
            return
        first, sources = self.builds[0], self._lasting_failures()
        for each in (first, *self._others_failing):
            own = each.flakes | each.measure_failures.keys()
            amendment = Amendment(cleared=own - sources.keys())
            if each is first:
                for name in sorted(sources.keys() - own.union(*(run.failed for run in each.runs))):
                    amendment.taken.setdefault(sources[name], []).append(name)
            if amendment.cleared or amendment.taken:
                yield each, amendment

    def _lasting_failures(self) -> dict[str, tuple[Path, ...]]:
        owed = self.clean_runs_owed.keys()
        files = {name: tuple(run.files) for run in self.history.runs for name in owed & run.flaked}
        for each in sorted(self.builds, key=lambda each: each.measured):
            later = (other.timed for other in self.builds if other.measured > each.measured)
            for name in set(each.measure_failures).difference(*later):
                files[name] = (each.measure_failures[name],)
        return files


def by_driver(summaries: list[Summary]) -> list[Driver]:
    groups: dict[Hashable, list[Summary]] = defaultdict(list)
    for each in summaries:
        device = each.device
        driver = (driver_identity(device), device.simulation) if device else each.report
        groups[driver, each.suite.layout, each.dry_run].append(each)
    return list(map(Driver, groups.values()))


def _with_failures_of(latest: Summary, other: Summary) -> Summary:
    """Neither run shows that a way round the other's failures works, so no path is offered."""

    def state(path: str) -> PathState:
        states = [each.paths[path] for each in (latest, other) if path in each.paths]
        if "unsafe" in states:
            return "unsafe"
        return "partial" if {"safe", "conditional", "partial"} & {*states} else states[0]

    worst = other if other.verdict == "unsafe" or latest.verdict == "unknown" else latest
    named = [(each.feature, each.when, each.paths) for each in latest.avoid]
    functions = latest.wrong_functions or other.wrong_functions
    return replace(
        latest,
        verdict=worst.verdict if worst.verdict in ("unsafe", "unknown") else "failures",
        headline=headline_of(functions) or "Several builds of the suite found failures",
        wrong_functions=functions,
        ship=None,
        paths={path: state(path) for path in latest.paths | other.paths},
        path_workarounds={},
        avoid=latest.avoid + [a for a in other.avoid if (a.feature, a.when, a.paths) not in named],
    )
