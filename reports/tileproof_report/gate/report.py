"""The gate's decision for a terminal, as a page and as Markdown."""

from collections.abc import Iterator
from pathlib import Path

from tileproof_report.drivers import full_title
from tileproof_report.evidence import PAGE_BUDGET, Evidence, in_turns
from tileproof_report.gate.data import gate_json
from tileproof_report.gate.decision import Decision, Section
from tileproof_report.gate.findings import Kind
from tileproof_report.outputs import write_all
from tileproof_report.pages import render, script_json
from tileproof_report.text import listed, one_line

FILES = ("gate.html", "gate.md", "gate.json")

_MOST_LINES = 8
_MOST_WAIVER_LINES = 40


def terminal_lines(decision: Decision) -> Iterator[str]:
    for role, record in (("Baseline: ", decision.baseline), ("Candidate:", decision.candidate)):
        simulated = f", SIMULATED: {record.simulation}" if record.simulation else ""
        yield f"{role} {full_title(record.device)}{simulated}"
    yield f"Layout:    {decision.candidate.suite.layout}"
    yield from decision.notes
    for title, names in decision.titled_device_changes.items():
        yield f"{title}: {', '.join(names)}."
    for section in decision.blocking + decision.reported:
        yield ""
        label = "BLOCKS" if section.kind.blocks else "note"
        yield f"{label}  {section.kind.title}: {len(section.findings):,}"
        if section.kind is Kind.NEW_FAILURE:
            for cause in decision.causes[:_MOST_LINES]:
                label = "cause of" if cause.found else "group of"
                touch = f". {cause.touch.label}" if cause.touch else ""
                yield f"  {label} {len(cause.cases):,}: {one_line(cause.title, 300)}{touch}"
        yield from _examples(section)
    if decision.waivers:
        yield ""
    for use in decision.waivers:
        waiver = use.waiver
        terms = f"{waiver.ticket}, until {waiver.expires}"
        yield f"Waiver {use}: {listed(waiver.case, most=3)} ({terms})"
    if lines := decision.ready_waiver.splitlines():
        yield ""
        if len(lines) > _MOST_WAIVER_LINES:
            yield "A ready waiver for what blocks is in gate.html and gate.json."
        else:
            yield from ("To let this through for now, add to your waivers:", *lines)


def _examples(section: Section) -> Iterator[str]:
    groups = section.by_detail()
    for first, *others in groups[:_MOST_LINES]:
        more = f" and {len(others):,} more" if others else ""
        yield f"  {first.name}{more}: {one_line(first.detail, 300)}"
    if rest := sum(map(len, groups[_MOST_LINES:])):
        yield f"  ... and {rest:,} more"


def write_report(decision: Decision, folder: Path) -> list[Path]:
    findings = [f for s in decision.blocking + decision.reported for f in s.findings]
    findings += [finding for use in decision.waivers for finding in use.findings]
    failing = {each.name: each.case for each in findings if each.case and each.case.failing}
    first = {case.name: case for case in in_turns(cause.cases for cause in decision.causes)}
    evidence = Evidence(decision.candidate, PAGE_BUDGET)
    evidence.attach_small_frames(decision.causes)
    for case in (first | failing).values():
        evidence.attach(case)
    data = script_json(evidence.page_data(failing.values(), decision.causes))
    texts = {
        "gate.html": render(
            "gate.html", decision=decision, Kind=Kind, data=data, has_cases=bool(failing)
        ),
        "gate.md": render("gate.md", decision=decision, Kind=Kind),
        "gate.json": gate_json(decision),
    }
    return write_all(folder, texts)
