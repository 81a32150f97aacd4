"""The device report as a page, as Markdown, and as files in a folder."""

from itertools import filterfalse
from pathlib import Path

from tileproof_report.advice import Advice
from tileproof_report.case import SEVERITY, Case
from tileproof_report.device import exhibits
from tileproof_report.device.exports import deqp_csv, junit_xml
from tileproof_report.evidence import PAGE_BUDGET, ROUTINE_METRICS, Evidence, in_turns
from tileproof_report.files import MIB
from tileproof_report.merging import could_merge, has_wrong_feedback
from tileproof_report.outputs import withdraw, write_all
from tileproof_report.pages import render, script_json
from tileproof_report.record import Record

_BANDING_BUDGET = MIB


def page(
    record: Record, advice: Advice, budget: int = PAGE_BUDGET, fleet: str | None = None
) -> str:
    """`budget` limits the bytes of the failures' pictures and values. `fleet` is a relative URL."""
    cases = list(record.cases.values())
    measured = [case for case in cases if not ROUTINE_METRICS.issuperset(case.metrics)]
    evidence = Evidence(record, _BANDING_BUDGET)
    banding = exhibits.banding_views(measured, evidence)
    evidence.set_room(budget)
    evidence.attach_small_frames(advice.causes)
    unsafe = {name: _why_unsafe(name, advice) for name in advice.paths_that_are("unsafe")}
    linked = [*filter(None, unsafe.values()), *(each.cases[0] for each in advice.avoid)]
    failures = linked + in_turns(cause.cases for cause in advice.causes)
    for case in {case.name: case for case in failures}.values():
        evidence.attach(case)
    worst_first = sorted(cases, key=lambda case: -SEVERITY[case.status])
    return render(
        "device.html",
        record=record,
        advice=advice,
        fleet=fleet,
        unsafe=unsafe,
        table=exhibits.group_by_path(cases),
        grids=exhibits.byte_grids(measured),
        banding=banding,
        smooth_levels=exhibits.SMOOTH_LEVELS,
        fewest_bits=exhibits.fewest_smooth_bits(measured),
        normals=exhibits.normal_errors(measured),
        merging=exhibits.merge_feedback(filter(could_merge, measured)),
        not_merging=exhibits.merge_feedback(filterfalse(could_merge, measured)),
        feedback_is_wrong=any(map(has_wrong_feedback, measured)),
        data=script_json(evidence.page_data(worst_first, advice.causes)),
    )


def _why_unsafe(path: str, advice: Advice) -> Case | None:
    """A failure that affects the path, and if there is one, a failure with no way round."""
    causes = (each for each in advice.causes if each.faults_driver and path in each.paths)
    cause = min(causes, key=lambda each: each.has_workaround, default=None)
    return min(cause.cases, key=lambda case: case.path != path) if cause else None


def write_report(record: Record, advice: Advice, folder: Path) -> list[Path]:
    texts = {
        "report.html": page(record, advice),
        "report.md": render("device.md", record=record, advice=advice),
    }
    if record.runs or record.cases:
        texts |= {"junit.xml": junit_xml(record), "results.csv": deqp_csv(record)}
    else:
        withdraw(folder, ["junit.xml", "results.csv"])
    return write_all(folder, texts)
