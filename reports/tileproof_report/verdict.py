"""Whether a packed G-buffer is safe on a device, and the sentences that say so."""

from typing import Literal, NamedTuple

from tileproof_report.case import EXPLORED
from tileproof_report.causes import Cause, cases_in, failures_by_touch
from tileproof_report.path_states import PathAdvice, named
from tileproof_report.record import Record
from tileproof_report.text import counted, listed
from tileproof_report.wrong_functions import headline_of

Verdict = Literal["safe", "some_paths", "conditional", "unsafe", "failures", "unknown"]


class Ruling(NamedTuple):
    verdict: Verdict
    headline: str
    summary: str


def rule(
    record: Record, paths: list[PathAdvice], ship: PathAdvice | None, causes: list[Cause]
) -> Ruling:
    ruling = _on_the_device(record, paths, ship, causes)
    if record.wrong_functions:
        ruling = _on_the_functions(record, causes, ruling.verdict)
    if record.coverage.has_only_the_layouts_cases:
        lacking = "Only the layout's own cases ran, and not those that need no layout."
        return ruling._replace(summary=f"{ruling.summary} {lacking}")
    return ruling


def _on_the_device(
    record: Record, paths: list[PathAdvice], ship: PathAdvice | None, causes: list[Cause]
) -> Ruling:
    failing = cases_in(each for each in causes if each.counts)
    of_driver = any(case.faults_driver for case in failing)
    of_suite = sum(c.status != "skip" and c.group != EXPLORED for c in record.cases.values())
    tally = _tally(record, causes, of_suite, paths)
    subject = "This layout" if record.users_layout else "A packed G-buffer"
    nothing = "Nothing that can touch this layout" if causes else "Nothing"
    if record.device is None and of_driver:
        headline = "The driver did not open the device"
        return Ruling("unsafe", headline, "It crashed or hung at every try.")
    if ship and ship.state == "safe":
        if not failing and not record.coverage.unfinished:
            return Ruling("safe", f"{subject} is safe on this device", tally)
        safe = listed(path.name for path in paths if path.state == "safe")
        return Ruling("some_paths", f"{subject} is safe on {safe}", tally)
    if ship:
        return Ruling("conditional", f"{subject} is safe only with workarounds", tally)
    if any(path.state == "unsafe" for path in paths):
        return Ruling("unsafe", f"{subject} is not safe on this device", tally)
    if not record.runs and not failing:
        return Ruling(
            "unknown", "Not known: only measured", "There is no results.json to judge by."
        )
    if not of_suite + record.random_frames:
        return Ruling("unknown", "Not known: nothing was tested", "No case was checked.")
    if of_driver:
        return Ruling("failures", "Not shown to be safe: a partial run has failures", tally)
    if failing:
        return Ruling("unknown", "Not known: cases failed, but not by the driver's fault", tally)
    if record.is_whole:
        return Ruling("unknown", "Not known: too many cases were skipped", tally)
    ran = "part of the suite" if of_suite else "random frames"
    return Ruling("unknown", f"{nothing} failed, but only {ran} ran", tally)


def _tally(record: Record, causes: list[Cause], of_suite: int, paths: list[PathAdvice]) -> str:
    checked = of_suite + record.random_frames
    scope = counted(checked, "case" if of_suite or not checked else "random frame") + " checked"
    if of_suite and record.random_frames:
        scope += f" ({counted(record.random_frames, 'random frame')} among them)"
    if not (failing := cases_in(causes)):
        return f"No failure in {scope}."
    affected = [path.name for path in paths if any(path.name in each.paths for each in causes)]
    tally = f"Failing: {len(failing):,} of {scope}, on {named(affected, paths)}."
    if of_others := sum(not case.faults_driver for case in failing):
        tally += f" Not the driver's fault: {of_others:,}."
    if unexplained := sum(len(cause.cases) for cause in causes if cause.is_unexplained):
        tally += f" Unexplained: {unexplained:,}."
    return tally + _touching(causes)


def _touching(causes: list[Cause]) -> str:
    yes, maybe, no = map(len, failures_by_touch(causes).values())
    if not yes + maybe + no:
        return ""
    return f" Touching this layout: {yes:,}; possibly: {maybe:,}; ruled out: {no:,}."


def _on_the_functions(record: Record, causes: list[Cause], of_the_rest: Verdict) -> Ruling:
    functions = record.wrong_functions
    own = sum(len(each.cases) for each in functions)
    suspicions = dict.fromkeys(filter(None, (each.suspicion for each in functions)))
    next_step = "To judge the device, run the layout without its [engine] table."
    if functions[0].may_be_the_driver:
        next_step = "Only a run of a newly built bundle can tell which."
    summary = f"That explains {counted(own, 'failure')}, and is no verdict on the device. "
    summary += " ".join(suspicions) or next_step
    if others := len(cases_in(causes)) - own:
        summary += f" It does not explain {counted(others, 'other failure')}"
        summary += ", by which a path is not safe." if of_the_rest == "unsafe" else "."
        summary += _touching(causes)
    of_driver = any(each.faults_driver and each.counts for each in causes)
    return Ruling(of_the_rest if of_driver else "unknown", headline_of(functions), summary)
