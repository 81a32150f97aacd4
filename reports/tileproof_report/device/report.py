"""The device report for a terminal, as a page, as Markdown, and as files in a folder."""

from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path

from tileproof_report.advice import Advice
from tileproof_report.case import SEVERITY, Case
from tileproof_report.causes import Cause
from tileproof_report.device import exhibits
from tileproof_report.device.exports import deqp_csv, junit_xml
from tileproof_report.drivers import full_title
from tileproof_report.evidence import PAGE_BUDGET, ROUTINE_METRICS, Evidence, in_turns
from tileproof_report.explanation import explain_command
from tileproof_report.files import MIB
from tileproof_report.merging import could_merge, has_wrong_feedback
from tileproof_report.outputs import withdraw, write_all
from tileproof_report.pages import render, script_json
from tileproof_report.record import Record
from tileproof_report.text import counted, listed, one_line
from tileproof_report.touching import LABELS

_BANDING_BUDGET = MIB
_MOST_LINES = 8


def terminal_lines(record: Record, advice: Advice) -> Iterator[str]:
    yield f"{full_title(record.device)}, layout {record.suite.layout}"
    yield from (f"On {host}" for host in record.hosts)
    yield from record.cautions
    yield f"{'SIMULATED: ' if record.simulation else ''}{advice.headline}. {advice.summary}"
    if advice.ship:
        yield f"Ship: {advice.ship.name}"
    if unsafe := advice.paths_that_are("unsafe"):
        yield f"Not safe: {listed(unsafe)}"
    for each in (advice.avoid + advice.warnings)[:_MOST_LINES]:
        yield f"{'Mind' if each.is_legal else 'Avoid'}: {each.text}, on {advice.where(each)}"
        if each.remedy:
            yield f"  {each.remedy}"
    stuck = [c for c in advice.causes if c.found and c.counts and not c.has_workaround]
    for cause in stuck[:_MOST_LINES]:
        yield f"No proven workaround: {one_line(cause.title, 400)}, on {listed(cause.paths)}"
    yield from _lines_on_touching(advice.causes)
    for place in advice.folders_to_explain[:_MOST_LINES]:
        yield f"To explain the rest: {explain_command(place)}"
    if advice.unexplained and not advice.folders_to_explain:
        yield "No frame was saved, so run the suite again to have the failures explained."


def _lines_on_touching(causes: list[Cause]) -> Iterator[str]:
    for answer, label in LABELS.items():
        own = [(c, c.touch) for c in causes if c.touch and c.touch.answer == answer]
        for cause, touch in own[:_MOST_LINES]:
            what = f"{one_line(cause.title, 400)} ({counted(len(cause.cases), 'case')})"
            yield f"{label}: {what}" + f". {touch.reason}" * (answer == "no")
        if rest := own[_MOST_LINES:]:
            yield f"{label}: {len(rest):,} more in report.html"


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
    causes = (each for each in advice.causes if each.faults_driver and each.counts)
    causes = (each for each in causes if path in each.paths)
    cause = min(causes, key=lambda each: each.has_workaround, default=None)
    return min(cause.cases, key=lambda case: case.path != path) if cause else None


def write_report(record: Record, advice: Advice, folder: Path) -> list[Path]:
    texts = {
        "report.html": page(record, advice),
        "report.md": render("device.md", record=record, advice=advice),
    }
    if record.runs or record.cases:
        texts |= {"junit.xml": junit_xml(record, advice), "results.csv": deqp_csv(record)}
    else:
        withdraw(folder, ["junit.xml", "results.csv"])
    return write_all(folder, texts)
