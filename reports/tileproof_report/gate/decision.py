"""The gate's decision: the findings, less what is waived."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from tileproof_report.causes import Cause, find_causes
from tileproof_report.gate.compare import Allowed, compare_cases, require_comparable
from tileproof_report.gate.findings import Finding, Kind
from tileproof_report.gate.performance import compare_measurements
from tileproof_report.gate.slowdown import Slowdown
from tileproof_report.gate.waivers import Waiver
from tileproof_report.record import Record
from tileproof_report.text import counted, listed


@dataclass
class WaiverUse:
    waiver: Waiver
    state: Literal["used", "expired", "unused", "for another driver"]
    findings: list[Finding] = field(default_factory=list)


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

    @property
    def headline(self) -> str:
        simulated = " (simulated)" if self.baseline.simulation or self.candidate.simulation else ""
        return ("Blocked" if self.blocking else "Passed") + simulated

    @property
    def summary(self) -> str:
        waived = sum(len(use.findings) for use in self.waivers if use.state == "used")
        blocking = sum(len(section.findings) for section in self.blocking)
        compared = len(self.baseline.cases.keys() & self.candidate.cases.keys())
        scope = [counted(compared, "case")] * bool(compared or not self.timings)
        scope += [counted(len(self.timings), "timing")] * bool(self.timings)
        found = counted(blocking, "blocking change") if blocking else "No blocking change"
        return f"{found}{f' and {waived:,} waived' if waived else ''}; {listed(scope)} compared."


def decide(
    baseline: Record,
    candidate: Record,
    *,
    allowed: Allowed,
    waivers: list[Waiver],
    today: date,
    max_slowdown: float | None,
) -> Decision:
    notes = require_comparable(baseline, candidate, allowed) + _device_changes(baseline, candidate)
    performance = compare_measurements(baseline.measurements, candidate.measurements, max_slowdown)
    uses = [_standing(waiver, candidate, today) for waiver in waivers]
    findings: dict[Kind, list[Finding]] = defaultdict(list)
    for finding in [*compare_cases(baseline, candidate), *performance.findings]:
        if not _waive(finding, uses):
            findings[finding.kind].append(finding)
    sections = [Section(kind, findings[kind]) for kind in Kind if findings[kind]]
    new_failures = {finding.name for finding in findings[Kind.NEW_FAILURE]}
    return Decision(
        baseline,
        candidate,
        [section for section in sections if section.kind.blocks],
        [section for section in sections if not section.kind.blocks],
        uses,
        find_causes(candidate.cases.values(), lambda case: case.name in new_failures),
        performance.timings,
        notes + performance.notes,
    )


def _standing(waiver: Waiver, candidate: Record, today: date) -> WaiverUse:
    if waiver.expires < today:
        return WaiverUse(waiver, "expired")
    return WaiverUse(waiver, "unused" if waiver.is_for(candidate.device) else "for another driver")


def _waive(finding: Finding, uses: list[WaiverUse]) -> bool:
    # Nobody can vouch for what an unfinished run would have found.
    if not finding.kind.blocks or finding.kind is Kind.INCOMPLETE:
        return False
    for use in uses:
        if use.state in ("used", "unused") and use.waiver.covers(finding.name):
            use.state = "used"
            use.findings.append(finding)
            return True
    return False


def _device_changes(baseline: Record, candidate: Record) -> list[str]:
    old, new = baseline.device, candidate.device
    if not old or not new:
        return []
    changes = {
        "Paths lost": [path for path in old.paths if path not in new.paths],
        "Paths gained": [path for path in new.paths if path not in old.paths],
        "Extensions lost": sorted(set(old.extensions) - set(new.extensions)),
        "Layers that only one run had": sorted(set(old.layers) ^ set(new.layers)),
    }
    return [f"{title}: {listed(names, most=4)}." for title, names in changes.items() if names]
