"""The gate's decision: the findings, less what is waived."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from tileproof_report.causes import Cause, find_causes
from tileproof_report.gate.compare import Allowed, compare_cases, require_comparable
from tileproof_report.gate.findings import Finding, Kind, Slowdown
from tileproof_report.gate.performance import compare_measurements
from tileproof_report.gate.waivers import Waiver
from tileproof_report.record import Record
from tileproof_report.text import counted, listed, one_line


@dataclass
class WaiverUse:
    waiver: Waiver
    state: Literal["used", "expired", "unused", "for another driver"]
    findings: list[Finding] = field(default_factory=list)
    # Failures that it explains, and need not waive, because the baseline has them too.
    known: int = 0

    def __str__(self) -> str:
        uses = {"change": len(self.findings), "known failure": self.known}
        what = listed(counted(count, noun) for noun, count in uses.items() if count)
        return f"used for {what}" if what else self.state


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
        scope += [counted(len(self.timings[1:]), "timed frame")] * bool(self.timings)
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
    notes = require_comparable(baseline, candidate, allowed)
    notes += _scope(baseline, candidate) + _device_changes(baseline, candidate)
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
    is_known = finding.kind is Kind.KNOWN
    kind = Kind.NEW_FAILURE if is_known else finding.kind
    for use in uses:
        waiver = use.waiver
        if (
            use.state in ("used", "unused")
            and kind in waiver.changes
            and waiver.covers(finding.name)
        ):
            use.state = "used"
            if is_known:
                use.known += 1
            else:
                use.findings.append(finding)
            return not is_known
    return False


def _scope(baseline: Record, candidate: Record) -> list[str]:
    """A pass on part of the suite must not read as a pass on all of it."""
    old, new = (
        "; ".join([*(f"Run with {each}" for each in record.narrowed), *record.missing_shards])
        for record in (baseline, candidate)
    )
    parts = (
        {"Both runs are": new} if old == new else {"The baseline is": old, "The candidate is": new}
    )
    return [f"{who} partial. {one_line(how, 300)}." for who, how in parts.items() if how]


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
