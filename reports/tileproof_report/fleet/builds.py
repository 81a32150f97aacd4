"""What stands when several builds of the suite have tested one driver with one layout."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from tileproof_report.advice import PathState
from tileproof_report.drivers import driver_identity
from tileproof_report.fleet.summary import Summary


def _driver(summary: Summary) -> Hashable:
    device = summary.device
    return (driver_identity(device), device.simulation) if device else summary.report


def by_driver(summaries: list[Summary]) -> list[list[Summary]]:
    """The reports on each driver and layout. The first is the one that stands."""
    groups: dict[Hashable, list[Summary]] = defaultdict(list)
    for each in summaries:
        groups[_driver(each), each.suite.layout].append(each)
    return [_standing_first(group) for group in groups.values()]


def _standing_first(builds: list[Summary]) -> list[Summary]:
    """Only a whole run that began after a failure can clear it, if it judged every case."""
    judged = (each for each in builds if each.complete and each.failing == each.driver_faults)
    cleared = max((each.first_run for each in judged), default="")

    def still_fails(each: Summary) -> bool:
        return each.driver_faults > 0 and each.last_run >= cleared

    def rank(each: Summary) -> tuple[bool, bool, str, str, str]:
        is_clean_and_whole = each.complete and not each.failing
        return still_fails(each), is_clean_and_whole, each.last_run, each.started, each.report

    first, *others = sorted(builds, key=rank, reverse=True)
    for other in filter(still_fails, others):
        first = _with_failures_of(first, other)
    return [first, *others]


def _with_failures_of(latest: Summary, other: Summary) -> Summary:
    """Neither run shows that a way round the other's failures works, so no path is offered."""

    def state(path: str) -> PathState:
        states = [each.paths[path] for each in (latest, other) if path in each.paths]
        if "unsafe" in states:
            return "unsafe"
        return "partial" if {"safe", "conditional", "partial"} & {*states} else states[0]

    worst = other if other.verdict == "unsafe" or latest.verdict == "unknown" else latest
    named = [(each.feature, each.when, each.paths) for each in latest.avoid]
    return replace(
        latest,
        verdict=worst.verdict if worst.verdict in ("unsafe", "unknown") else "failures",
        headline="Several builds of the suite found failures",
        ship=None,
        paths={path: state(path) for path in latest.paths | other.paths},
        path_workarounds={},
        avoid=latest.avoid + [a for a in other.avoid if (a.feature, a.when, a.paths) not in named],
    )
