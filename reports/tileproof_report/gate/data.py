"""gate.json: the decision for a program to read."""

import json

from tileproof_report.causes import Cause
from tileproof_report.drivers import IDENTIFIERS, driver_version
from tileproof_report.explanation import FoundCause
from tileproof_report.function_data import function_data
from tileproof_report.gate.comparable import has_lower_version, is_same_driver, ran_earlier
from tileproof_report.gate.decision import Decision, Section
from tileproof_report.gate.findings import Finding
from tileproof_report.gate.waiving import WaiverUse
from tileproof_report.record import Record
from tileproof_report.version import version


def gate_json(decision: Decision) -> str:
    pair = decision.baseline, decision.candidate
    content = {
        "format": 1,
        "written_by": f"tileproof-report {version()}",
        "verdict": "blocked" if decision.blocking else "passed",
        "simulated": decision.is_simulated,
        "dry_run": decision.candidate.dry_run,
        "summary": decision.summary,
        "baseline": _side(decision.baseline),
        "candidate": _side(decision.candidate),
        "same_driver": is_same_driver(*pair),
        "candidate_ran_earlier": ran_earlier(*pair),
        "candidate_has_lower_version": has_lower_version(*pair),
        "device_changes": decision.device_changes,
        "notes": decision.notes,
        "blocking": _findings(decision.blocking),
        "causes": [_cause(each, each.found) for each in decision.causes if each.found],
        "unexplained": [c.name for each in decision.causes if not each.found for c in each.cases],
        "reported": _findings(decision.reported),
        "waivers": list(map(_waiver, decision.waivers)),
        "ready_waiver": decision.ready_waiver or None,
    }
    return json.dumps(content, indent=1) + "\n"


def _side(record: Record) -> dict[str, object]:
    device = record.device
    return {
        "device": device and device.model_dump(include=IDENTIFIERS | {"simulation"}),
        "driver": device and driver_version(device),
        "hosts": [host.model_dump() for host in record.hosts],
        "suite": record.suite.model_dump(),
        "runs": [
            {"id": run.id[0], "started": run.started, "file": str(run.file)} for run in record.runs
        ],
        "whole_suite": record.is_whole,
        "rendering": record.rendering and record.rendering.model_dump(),
        "measured": record.measurements is not None,
        "counts": record.counts(),
        "wrong_functions": [function_data(each).model_dump() for each in record.wrong_functions],
    }


def _findings(sections: list[Section]) -> list[dict[str, object]]:
    return [_finding(finding) for section in sections for finding in section.findings]


def _finding(finding: Finding) -> dict[str, object]:
    case = finding.case
    return {
        "change": finding.kind.id,
        "case": finding.name,
        "status": case and case.status,
        "blame": case and case.blame,
        "function": (case and case.function) or None,
        "mode": (case and case.mode) or None,
        "detail": finding.detail,
    }


def _cause(cause: Cause, found: FoundCause) -> dict[str, object]:
    return found.model_dump(exclude_defaults=True) | {
        "proofs": {name: proof.model_dump() for name, proof in cause.remedies.items()},
        "frame": str(cause.folders[0] / found.frame),
        "cases": [case.name for case in cause.cases],
        "touches_layout": cause.touch and cause.touch.answer,
    }


def _waiver(use: WaiverUse) -> dict[str, object]:
    return {
        **use.waiver.model_dump(mode="json", include={"case", "reason", "ticket", "expires"}),
        "state": use.state,
        "waived": list(map(_finding, use.findings)),
    }
