"""The little that a fleet keeps of each record once its report is written."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from tileproof_report.advice import Advice
from tileproof_report.avoid import Avoid
from tileproof_report.case import FAILING, MEASURED, Case
from tileproof_report.causes import cases_in
from tileproof_report.coverage import judges_too_little
from tileproof_report.features import NEEDS_OF_MSAA
from tileproof_report.fleet.gaps import gaps_in, place_of
from tileproof_report.fleet.history import Outcome, outcomes_of
from tileproof_report.fleet.schema import Workaround
from tileproof_report.folders import MEASUREMENTS
from tileproof_report.path_states import PathState
from tileproof_report.record import Record
from tileproof_report.results import Device, Host, Suite
from tileproof_report.runs import Names, union
from tileproof_report.verdict import Verdict
from tileproof_report.wrong_functions import WrongFunction

FeatureState = Literal["works", "warning", "limited", "avoid", "unproven", "untested"]

# The columns of the page, with their headings. The JSON names every feature to avoid.
COLUMNS = {
    "msaa": "MSAA",
    "decals": "Decals",
    "self_read": "Self-read",
    "transient": "Transient",
    "half_precision": "Half precision",
    "depth_read": "Depth read",
    "merge_feedback": "Merging",
}
# Narrower features and keys of `when` that count against a column.
_COLUMN_OF = {
    **dict.fromkeys(("write_masks", "write_mask", "blended_decals"), "decals"),
    **dict.fromkeys((*NEEDS_OF_MSAA, "integer_resolve"), "msaa"),
    "precision": "half_precision",
    "overlapping_self_read": "self_read",
    "subpass_merging": "merge_feedback",
}
# The traits that show a case to have used a column's feature.
_SIGNS = {
    **{name: {(name, "yes")} for name in ("msaa", "self_read", "transient", "depth_read")},
    "decals": {("scene", "decals"), ("write_mask", "yes")},
    "half_precision": {("precision", "mediump"), ("precision", "float16")},
}


@dataclass(eq=False)
class Summary:
    device: Device | None
    suite: Suite
    started: str
    folders: list[str]
    hosts: list[Host]
    runs: list[Outcome]
    complete: bool
    # A run was cut off, lost a shard or did not start.
    is_unfinished: bool
    gaps: list[str]
    failing: int
    # Those of them that cannot touch the user's layout.
    unrelated: Names
    wrong_functions: list[WrongFunction]
    # Those that still count.
    flakes: set[str]
    # When it was last measured, if ever, and the frames that were right then.
    measured: str
    timed: set[str]
    measure_failures: dict[str, Path]
    is_of_a_frame: bool
    dry_run: bool
    verdict: Verdict
    headline: str
    ship: str | None
    paths: dict[str, PathState]
    path_workarounds: dict[str, list[str]]
    features: dict[str, FeatureState]
    avoid: list[Workaround]
    warnings: list[Workaround]
    merge_budget_bits: int | None
    report: str

    @property
    def id(self) -> str:
        return Path(self.report).stem.rpartition("-")[2]

    @property
    def place(self) -> str:
        return place_of(self.folders)

    @property
    def simulation(self) -> str:
        return self.device.simulation if self.device else ""

    @property
    def is_for_engines(self) -> bool:
        return not (self.simulation or self.is_of_a_frame or self.dry_run)

    @property
    def is_unsafe(self) -> bool:
        """As a whole, or on any path."""
        return self.verdict == "unsafe" or "unsafe" in self.paths.values()

    @property
    def last_run(self) -> str:
        return self.runs[-1].started if self.runs else ""

    @property
    def last_failure(self) -> str:
        """When the last run began that has one of `failed`."""
        failing = (run for run in self.runs if run.failed - self.unrelated or run.by_layout)
        return max((run.started for run in failing), default="")

    @property
    def failed(self) -> Names:
        """The cases that failed outright and keep the layout from being safe."""
        names = union(each for run in self.runs for each in (run.failed, run.by_layout))
        return names - self.unrelated

    @property
    def is_suspect(self) -> bool:
        """Its shader compiler is."""
        return any(each.passes_on for each in self.wrong_functions)

    @property
    def has_judged_all(self) -> bool:
        return any(run.is_conclusive for run in self.runs)


def summarise(record: Record, advice: Advice, report: str, files: list[Path]) -> Summary:
    faults = [case for case in cases_in(advice.causes) if case.faults_driver]
    folders = sorted({str(file.parent) for file in files})
    measurements, coverage = record.measurements, record.coverage
    unneeded: dict[str, object] = {"extensions": [], "features": {}, "limits": {}}
    return Summary(
        device=record.device and record.device.model_copy(update=unneeded),
        suite=record.suite,
        started=record.started,
        folders=folders,
        hosts=record.hosts,
        runs=list(outcomes_of(record)),
        complete=record.is_whole and not judges_too_little(record.cases.values()),
        is_unfinished=bool(
            record.failed_attempts or coverage.unfinished or coverage.missing_shards
        ),
        gaps=gaps_in(record, place_of(folders)),
        failing=len(cases_in(advice.causes)),
        unrelated=advice.unrelated,
        wrong_functions=record.wrong_functions,
        flakes={case.name for case in faults if case.status == "flake"},
        measured=measurements.started if measurements else "",
        timed=measurements.timed_cases() if measurements else set(),
        measure_failures={
            case.name: record.folders[case.name] / MEASUREMENTS
            for case in faults
            if case.group == MEASURED
        },
        is_of_a_frame=record.is_of_a_frame,
        dry_run=record.dry_run,
        verdict=advice.verdict,
        headline=advice.headline,
        ship=advice.ship.name if advice.ship else None,
        paths={name: path.state for name, path in advice.paths.items()},
        path_workarounds={
            name: sorted({one for each in advice.paths[name].avoid for one in each.features})
            for name in advice.paths_that_are("conditional")
        },
        features=_feature_states(record, advice),
        avoid=list(_workarounds(advice.avoid)),
        warnings=list(_workarounds(advice.warnings)),
        merge_budget_bits=record.merge_budget_bits,
        report=report,
    )


def _workarounds(entries: list[Avoid]) -> Iterator[Workaround]:
    for avoid in entries:
        found = avoid.cause.found if avoid.cause else None
        for feature, when in avoid.features.items():
            yield Workaround(
                feature=feature,
                when=when,
                paths=avoid.paths,
                text=avoid.text,
                remedy=avoid.remedy,
                example=avoid.cases[0].name,
                needs=found.needs if found else [],
                values=found.values if found else {},
                remedies=found.remedies if found else [],
            )


def _columns_named(avoid: Avoid) -> list[str]:
    names = (name for feature, when in avoid.features.items() for name in (feature, *when))
    return [column for name in names if (column := _COLUMN_OF.get(name, name)) in COLUMNS]


def _feature_states(record: Record, advice: Advice) -> dict[str, FeatureState]:
    """A feature works if it passes on a path that can be shipped, and nothing is blamed on it."""
    usable = {*advice.paths_that_are("safe"), *advice.paths_that_are("conditional")}
    checked: dict[bool, list[Case]] = defaultdict(list)
    for case in record.cases.values():
        if case.status != "skip":
            checked[case.status not in FAILING and case.path in usable].append(case)
    states: dict[str, FeatureState] = {}
    states |= dict.fromkeys(_columns_used(checked[False]), "unproven")
    states |= dict.fromkeys(_columns_used(checked[True]), "works")
    for each in advice.warnings:
        # That MSAA stops merging is no fault of MSAA.
        states |= dict.fromkeys(_columns_named(each)[:1], "warning")
    for each in advice.avoid:
        states |= dict.fromkeys(_columns_named(each), "limited")
    # What the layout does not use has nothing to avoid, and still does not work.
    unused = (cause.touch.need for cause in advice.causes if cause.touch and not cause.counts)
    states |= {_COLUMN_OF.get(need, need): "limited" for need in unused}
    # These fail in all their forms, and changing path does not help.
    states |= {
        feature: "avoid"
        for each in advice.avoid
        for feature, when in each.features.items()
        if not when and (advice.ship is None or advice.ship.name in each.paths)
    }
    return {column: states.get(column, "untested") for column in COLUMNS}


def _columns_used(cases: list[Case]) -> set[str]:
    used = {_COLUMN_OF.get(topic, topic) for topic in {case.topic for case in cases}}
    for column in _SIGNS.keys() - used:
        if any(not case.traits.items().isdisjoint(_SIGNS[column]) for case in cases):
            used.add(column)
    return used
