"""The results in the forms that CI servers and deqp-runner read."""

import csv
import io
from collections import defaultdict
from xml.etree import ElementTree

from tileproof_report.advice import Advice
from tileproof_report.case import Case
from tileproof_report.causes import failures_by_touch
from tileproof_report.drivers import device_title, driver_title
from tileproof_report.record import Record
from tileproof_report.text import one_line, printable

_JUNIT_ELEMENT = {
    "fail": "failure",
    "flake": "failure",
    "crash": "error",
    "timeout": "error",
    "skip": "skipped",
    "ran": "skipped",
}
# Neither format has a word for a case that ran and was not judged, and it must not read as a pass.
_DEQP_STATUS = {"ran": "Skip"}


def _never_run(record: Record) -> list[str]:
    return [name for name in record.coverage.not_run if name not in record.cases]


def deqp_csv(record: Record) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    for case in record.cases.values():
        status = _DEQP_STATUS.get(case.status, case.status.capitalize())
        writer.writerow([printable(case.name), status, f"{case.seconds:.6f}"])
    writer.writerows([printable(name), "Missing", "0.000000"] for name in _never_run(record))
    return stream.getvalue()


def junit_xml(record: Record, advice: Advice) -> str:
    """A run that did not finish, or checked nothing, has an error, so that it cannot look green."""
    cases = list(record.cases.values())
    cases += [Case(name, "crash", message="the case did not run") for name in _never_run(record)]
    # A lone shard is one job's whole share. Among several, a missing one has been lost.
    reasons = list(record.failed_attempts)
    for gaps in filter(None, (record.coverage, record.coverage.exploring)):
        reasons += gaps.unfinished + gaps.missing_shards * (len(record.runs) > 1)
    if reasons:
        cases.append(Case("Run.complete", "crash", message="; ".join(reasons)))
    elif record.random_frames:
        # Most that pass are only counted, and a file with no test in it reads as a lost run.
        cases.append(Case("Run.explored", "pass"))
    elif all(case.status == "skip" for case in cases):
        cases.append(Case("Run.complete", "crash", message="no case was checked"))
    groups: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.group].append(case)
    properties = {
        "device": device_title(record.device),
        "driver": driver_title(record.device),
        "host": "; ".join(map(str, record.hosts)),
        "simulation": record.simulation,
        "suite": f"{record.suite.version} {record.suite.build}",
        "layout": f"{record.suite.layout.name} {record.suite.layout.hash}",
        "verdict": advice.verdict,
        "headline": advice.headline,
    }
    if record.rendering:
        properties["rendering"] = str(record.rendering)
    by_touch = failures_by_touch(advice.causes)
    touches = {name: answer for answer, names in by_touch.items() for name in names}

    title = "tileproof" + " (dry run)" * record.dry_run + " (simulated)" * bool(record.simulation)
    root = ElementTree.Element("testsuites", _totals(cases), name=title)
    for group, members in groups.items():
        suite = ElementTree.SubElement(root, "testsuite", _totals(members), name=printable(group))
        listing = ElementTree.SubElement(suite, "properties")
        for name, value in properties.items():
            ElementTree.SubElement(listing, "property", name=name, value=one_line(value))
        for case in members:
            _add_case(suite, case, case.name in record.cases, touches.get(case.name, ""))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _totals(cases: list[Case]) -> dict[str, str]:
    elements = [_JUNIT_ELEMENT.get(case.status) for case in cases]
    return {
        "tests": str(len(cases)),
        "failures": str(elements.count("failure")),
        "errors": str(elements.count("error")),
        "skipped": str(elements.count("skipped")),
        "time": f"{sum(case.seconds for case in cases):.3f}",
    }


def _add_case(suite: ElementTree.Element, case: Case, ran: bool, touch: str) -> None:
    element = ElementTree.SubElement(
        suite,
        "testcase",
        classname=printable(case.group),
        name=printable(case.name),
        time=f"{case.seconds:.6f}",
    )
    message = "dry run: ran, and was not judged" if case.status == "ran" else one_line(case.message)
    if case.status == "warn":
        ElementTree.SubElement(element, "system-out").text = f"warning: {message}"
    elif tag := _JUNIT_ELEMENT.get(case.status):
        outcome = ElementTree.SubElement(element, tag, message=message)
        if case.failing:
            outcome.set("type", case.status if ran else "missing")
            known = case.facts | {"Touches the layout": touch}
            facts = [f"{name}: {one_line(fact)}" for name, fact in known.items() if fact]
            commands = map(printable, (case.reproduce, case.frame_command))
            lines = [message, *facts, one_line(case.rule), *commands]
            outcome.text = "\n".join(filter(None, lines))
