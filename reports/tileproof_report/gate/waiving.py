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
        uses = {"change": len(self.findings), "known fault": self.known}
        what = listed(counted(count, noun) for noun, count in uses.items() if count)
        return f"used for {what}" if what else self.state


class Waiving:
    def __init__(
        self, waivers: list[Waiver], baseline: Record, candidate: Record, today: date
    ) -> None:
        self.uses = [_standing(waiver, candidate, today) for waiver in waivers]
        self._baseline, self._candidate = baseline, candidate
        self._valid = [use for use in self.uses if use.state == "unused"]
        # The driver that one was written for may have become the baseline, or an earlier one.
        self._following = [
            use
            for use in self.uses
            if use.waiver.names_gpu_of(candidate.device)
            or any(use.waiver.is_for(each.device) for each in (baseline, candidate))
        ]

    def remaining(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        for finding in findings:
            if finding.kind is Kind.KNOWN:
                yield _overdue(finding, _FAILURES, self._following) or finding
            elif use := _use_for(finding.name, [finding.kind], self._valid):
                use.state = "used"
                use.findings.append(finding)
            else:
                yield finding
        yield from self._overdue_losses()

    def _overdue_losses(self) -> Iterator[Finding]:
        """A loss that was waived is no change at all once that driver is the baseline."""
        for kind, is_still_so in ((Kind.LOST, _is_skipped), (Kind.UNMERGED, _is_unmerged)):
            lasting = {
                name: case
                for name, case in self._candidate.cases.items()
                if (old := self._baseline.cases.get(name))
                and is_still_so(old)
                and is_still_so(case)
            }
            uses = [use for use in self._following if self._is_about(use.waiver, kind, lasting)]
            for name, case in lasting.items():
                if not _use_for(name, [kind], uses):
                    continue
                known = Finding(kind, name, case.message, case)
                if overdue := _overdue(known, (kind,), uses + self._valid):
                    yield overdue

    def _is_about(self, waiver: Waiver, kind: Kind, lasting: dict[str, Case]) -> bool:
        """A waiver of failures often spans cases that the device has always skipped."""
        covered = (name for name in self._candidate.cases if waiver.covers(name, [kind]))
        return not set(_FAILURES) & set(waiver.changes) or all(name in lasting for name in covered)


def _use_for(name: str, kinds: Iterable[Kind], uses: Iterable[WaiverUse]) -> WaiverUse | None:
    return next((use for use in uses if use.waiver.covers(name, kinds)), None)


def _overdue(known: Finding, kinds: tuple[Kind, ...], uses: list[WaiverUse]) -> Finding | None:
    """What both runs have is counted for a valid waiver, or else blocks for an expired one."""
    if use := _use_for(known.name, kinds, (each for each in uses if each.state != "expired")):
        use.state = "used"
        use.known += 1
    elif use := _use_for(known.name, kinds, uses):
        detail = f"the waiver {use.waiver.ticket} expired on {use.waiver.expires}; {known.detail}"
        return replace(known, kind=Kind.EXPIRED, detail=detail, renewal=kinds[0])
    return None


def _is_skipped(case: Case) -> bool:
    return case.status == "skip"


def _is_unmerged(case: Case) -> bool:
    return case.status == "warn" and case.rule_id == "merging"


def _standing(waiver: Waiver, candidate: Record, today: date) -> WaiverUse:
    if waiver.expires < today:
        return WaiverUse(waiver, "expired")
    return WaiverUse(waiver, "unused" if waiver.is_for(candidate.device) else "for another driver")
