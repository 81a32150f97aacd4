"""What waivers do to the findings: valid ones let them through, and expired ones block."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from tileproof_report.case import Case
from tileproof_report.gate.findings import Finding, Kind
from tileproof_report.gate.waivers import Waiver
from tileproof_report.record import Record
from tileproof_report.text import counted, listed

# A waiver of either speaks of a case that fails.
_FAILURES = (Kind.NEW_FAILURE, Kind.WORSE)


@dataclass
class WaiverUse:
    waiver: Waiver
    state: Literal["used", "expired", "unused", "for another driver"]
    findings: list[Finding] = field(default_factory=list)
    # What it explains, and need not waive, because the baseline has it too.
    known: int = 0

    def __str__(self) -> str:
        uses = {"change": len(self.findings), "known failure": self.known}
        what = listed(counted(count, noun) for noun, count in uses.items() if count)
        return f"used for {what}" if what else self.state


class Waiving:
    def __init__(
        self, waivers: list[Waiver], baseline: Record, candidate: Record, today: date
    ) -> None:
        self.uses = [_standing(waiver, candidate, today) for waiver in waivers]
        self._baseline, self._candidate = baseline, candidate
        self._valid = [use for use in self.uses if use.state == "unused"]
        # The driver that it was written for may have become the baseline.
        self._expired = [
            use.waiver
            for use in self.uses
            if use.state == "expired"
            and any(use.waiver.is_for(each.device) for each in (baseline, candidate))
        ]

    def remaining(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        for finding in findings:
            if finding.kind is Kind.KNOWN:
                yield self._overdue(finding, _FAILURES, self._expired) or finding
            elif use := self._use_for(finding.name, [finding.kind]):
                use.findings.append(finding)
            else:
                yield finding
        yield from self._overdue_losses()

    def _use_for(self, name: str, kinds: Iterable[Kind]) -> WaiverUse | None:
        use = next((each for each in self._valid if each.waiver.covers(name, kinds)), None)
        if use:
            use.state = "used"
        return use

    def _overdue(
        self, known: Finding, kinds: tuple[Kind, ...], expired: list[Waiver]
    ) -> Finding | None:
        if use := self._use_for(known.name, kinds):
            use.known += 1
            return None
        waiver = next((each for each in expired if each.covers(known.name, kinds)), None)
        if waiver is None:
            return None
        detail = f"the waiver {waiver.ticket} expired on {waiver.expires}; {known.detail}"
        return replace(known, kind=Kind.EXPIRED, detail=detail, renewal=kinds[0])

    def _overdue_losses(self) -> Iterator[Finding]:
        """A loss that was waived is no change at all once that driver is the baseline."""
        if not self._expired:
            return
        for kind, is_still_so in ((Kind.LOST, _is_skipped), (Kind.UNMERGED, _is_unmerged)):
            lasting = {
                name: case
                for name, case in self._candidate.cases.items()
                if (old := self._baseline.cases.get(name))
                and is_still_so(old)
                and is_still_so(case)
            }
            expired = [each for each in self._expired if self._is_about(each, kind, lasting)]
            for name, case in lasting.items():
                if any(each.covers(name, [kind]) for each in expired):
                    known = Finding(kind, name, case.message, case)
                    yield from filter(None, [self._overdue(known, (kind,), expired)])

    def _is_about(self, waiver: Waiver, kind: Kind, lasting: dict[str, Case]) -> bool:
        """A waiver of failures often spans cases that the device has always skipped."""
        covered = (name for name in self._candidate.cases if waiver.covers(name, [kind]))
        return not set(_FAILURES) & set(waiver.changes) or all(name in lasting for name in covered)


def _is_skipped(case: Case) -> bool:
    return case.status == "skip"


def _is_unmerged(case: Case) -> bool:
    return case.status == "warn" and case.rule_id == "merging"


def _standing(waiver: Waiver, candidate: Record, today: date) -> WaiverUse:
    if waiver.expires < today:
        return WaiverUse(waiver, "expired")
    return WaiverUse(waiver, "unused" if waiver.is_for(candidate.device) else "for another driver")
