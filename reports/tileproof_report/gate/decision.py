"""The gate's decision: the findings, less what is waived."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from tileproof_report.causes import Cause, among, causes_of
from tileproof_report.gate import comparable
from tileproof_report.gate.compare import (
    compare_cases,
    faults_beside_the_cases,
    modes_lost,
    unfinished_runs,
    why_it_excuses_nothing,
)
from tileproof_report.gate.findings import Finding, Kind, Slowdown
from tileproof_report.gate.performance import compare_measurements
from tileproof_report.gate.ready_waiver import ready_waivers
from tileproof_report.gate.suspects import hear_each_other, notes_on_functions
from tileproof_report.gate.waivers import Waiver
from tileproof_report.gate.waiving import WaiverUse, Waiving
from tileproof_report.record import Record
from tileproof_report.text import counted, listed


@dataclass
class Section:
    kind: Kind
    findings: list[Finding]

    def by_detail(self) -> list[list[Finding]]:
        """Findings that say the same, such as the hundreds from one lost extension, together."""
        groups: dict[str, list[Finding]] = defaultdict(list)
        for finding in self.findings:
            groups[finding.detail].append(finding)
        return list(groups.values())


@dataclass
class Decision:
    baseline: Record
    candidate: Record
    blocking: list[Section]
    reported: list[Section]
    waivers: list[WaiverUse]
    # Of the new failures that block.
    causes: list[Cause]
    timings: list[Slowdown]
    notes: list[str]
    device_changes: dict[str, list[str]]
    # TOML. Empty if nothing that blocks can be waived.
    ready_waiver: str

    @property
    def is_simulated(self) -> bool:
        return bool(self.baseline.simulation or self.candidate.simulation)

    @property
    def titled_device_changes(self) -> dict[str, list[str]]:
        changes = self.device_changes.items()
        return {key.replace("_", " ").capitalize(): names for key, names in changes if names}

    @property
    def headline(self) -> str:
        simulated = " (simulated)" if self.is_simulated else ""
        dry = " (dry run)" if self.candidate.dry_run else ""
        return ("Blocked" if self.blocking else "Passed") + dry + simulated

    @property
    def summary(self) -> str:
        waived = sum(len(use.findings) for use in self.waivers if use.state == "used")
        blocking = sum(len(section.findings) for section in self.blocking)
        compared = len(self.baseline.cases.keys() & self.candidate.cases.keys())
        scope = [counted(compared, "case")] * bool(compared or not self.timings)
        scope += [counted(len(self.timings[1:]), "timed frame")] * bool(self.timings)
        found = counted(blocking, "blocking change") if blocking else "No blocking change"
        told = f"{found}{f' and {waived:,} waived' if waived else ''}; {listed(scope)} compared."
        frames = self.candidate.random_frames
        return told + f" The candidate ran {counted(frames, 'random frame')}." * bool(frames)


def decide(
    baseline: Record,
    candidate: Record,
    *,
    allowed: comparable.Allowed,
    waivers: list[Waiver],
    today: date,
    max_slowdown: float | None,
) -> Decision:
    comparable.require_judged_alike(baseline, candidate, allowed)
    comparable.require_a_shared_recording(baseline, candidate)
    comparable.require_two_runs(baseline, candidate)
    notes = comparable.require_comparable(baseline, candidate, allowed)
    notes += comparable.remarks(baseline, candidate)
    hear_each_other(baseline, candidate)
    notes += notes_on_functions(baseline, candidate)
    if why := why_it_excuses_nothing(baseline, candidate):
        notes.append(f"The baseline excuses no failure: {why}.")
    performance = compare_measurements(baseline.measurements, candidate.measurements, max_slowdown)
    changes = [
        *unfinished_runs(baseline, candidate),
        *faults_beside_the_cases(baseline, candidate),
        *modes_lost(baseline, candidate),
        *compare_cases(baseline, candidate),
        *performance.findings,
    ]
    waiving = Waiving(waivers, baseline, candidate, today)
    findings: dict[Kind, list[Finding]] = defaultdict(list)
    for finding in waiving.remaining(changes):
        findings[finding.kind].append(finding)
    sections = [Section(kind, findings[kind]) for kind in Kind if findings[kind]]
    blocking = [section for section in sections if section.kind.blocks]
    # What an unfinished run lacks is no regression to be waived.
    waivable = [] if findings[Kind.INCOMPLETE] else [f for s in blocking for f in s.findings]
    new_failures = {finding.name for finding in findings[Kind.NEW_FAILURE]}
    causes = among(causes_of(candidate), new_failures)
    return Decision(
        baseline,
        candidate,
        blocking,
        [section for section in sections if not section.kind.blocks],
        waiving.uses,
        causes,
        performance.timings,
        notes + performance.notes,
        comparable.device_changes(baseline, candidate),
        ready_waivers(waivable, causes, baseline, candidate, today),
    )
