"""The four answers: is it safe, which path to ship, what to avoid, and what was not tested."""

from dataclasses import dataclass
from pathlib import Path

from tileproof_report.avoid import Avoid, things_to_avoid, warnings_in
from tileproof_report.case import PATHS
from tileproof_report.causes import Cause, causes_of, failures_by_touch, in_path_order
from tileproof_report.merging import could_merge
from tileproof_report.path_states import PathAdvice, PathState, judge_paths, named
from tileproof_report.record import Record
from tileproof_report.runs import Names
from tileproof_report.text import counted, listed
from tileproof_report.untested import not_tested
from tileproof_report.verdict import Verdict, rule

# Those that can keep the G-buffer on chip come first, and then those that more devices have.
_PREFERRED = ("subpass", "local_read", "raster_order", "tile_image", "sampled", "dynamic")
_OFF_CHIP = ("sampled", "dynamic")


@dataclass
class Advice:
    verdict: Verdict
    headline: str
    summary: str
    ship: PathAdvice | None
    ship_reason: str
    paths: dict[str, PathAdvice]
    causes: list[Cause]
    avoid: list[Avoid]
    warnings: list[Avoid]
    not_tested: list[str]
    # The failures that cannot touch the user's layout.
    unrelated: Names = frozenset()

    def paths_that_are(self, state: PathState) -> list[str]:
        return [name for name, path in self.paths.items() if path.state == state]

    @property
    def unexplained(self) -> int:
        return sum(len(each.cases) for each in self.causes if each.is_unexplained and each.counts)

    @property
    def folders_to_explain(self) -> list[Path]:
        lacking = (cause for cause in self.causes if cause.is_unexplained and cause.has_frames)
        return sorted({folder for cause in lacking for folder in cause.folders})

    def where(self, avoid: Avoid) -> str:
        return named(avoid.paths, self.paths.values())


def advise(record: Record) -> Advice:
    causes = causes_of(record)
    if record.dry_run:
        return _advice_on_a_dry_run(record, causes)
    if record.is_of_a_frame:
        return _advice_on_a_frame(record, causes)
    counting = [cause for cause in causes if cause.counts]
    unrelated = failures_by_touch(causes)["no"]
    avoid = things_to_avoid(counting)
    paths = judge_paths(record, counting, avoid)
    ship = next(
        (paths[n] for s in ("safe", "conditional") for n in _PREFERRED if paths[n].state == s), None
    )
    return Advice(
        *rule(record, list(paths.values()), ship, causes),
        ship,
        _ship_reason(ship, record, causes) if ship else _why_none(record, paths),
        paths,
        causes,
        avoid,
        list(warnings_in(record, unrelated)),
        not_tested(record, paths),
        unrelated,
    )


def _advice_on_a_frame(record: Record, causes: list[Cause]) -> Advice:
    outcomes = listed(f"{case.status} on {case.path}" for case in record.cases.values())
    return Advice(
        verdict="unknown",
        headline="Not known: only a saved frame ran",
        summary=f"Its result: {outcomes or 'none'}.",
        ship=None,
        ship_reason="Run the suite to choose.",
        paths={name: PathAdvice(name, "untested", "No case of the suite ran") for name in PATHS},
        causes=causes,
        avoid=[],
        warnings=[],
        not_tested=["The whole suite: --frame runs none of its cases"],
    )


def _advice_on_a_dry_run(record: Record, causes: list[Cause]) -> Advice:
    def of_path(name: str) -> PathAdvice:
        if record.device and name not in record.device.paths:
            return PathAdvice(name, "unsupported", "The device lacks it")
        own = [case for case in started if case.path == name]
        failing = sum(case.failing for case in own)
        tally = f"{len(own) - failing:,} ran" + f", {failing:,} broke down" * bool(failing)
        return PathAdvice(name, "untested", f"{tally}; none was judged", failing > 0)

    started = [case for case in record.cases.values() if case.status != "skip"]
    paths = {name: of_path(name) for name in in_path_order([*PATHS, *(c.path for c in started)])}
    broken = [case for case in started if case.failing]
    return Advice(
        verdict="failures" if any(case.faults_driver for case in broken) else "unknown",
        headline="Cases broke down in a dry run" if broken else "Not known: this was a dry run",
        summary=f"Broke down: {len(broken):,} of {counted(len(started), 'case')}. "
        "No picture was judged.",
        ship=None,
        ship_reason="Run without --dry-run to choose.",
        paths=paths,
        causes=causes,
        avoid=[],
        warnings=[],
        not_tested=["Every picture: a dry run judges none", *not_tested(record, paths)],
    )


def _why_none(record: Record, paths: dict[str, PathAdvice]) -> str:
    if any(each.passes_on for each in record.wrong_functions):
        return "Look for undefined behaviour in the function, or else send the vendor its frame."
    if record.wrong_functions:
        return (
            "Correct the function, build the layout and run again. If the same bundle passes on "
            "another driver, suspect this one's shader compiler."
        )
    clean = [n for n in _PREFERRED if paths[n].state == "partial" and not paths[n].is_affected]
    if clean:
        return f"Nothing has failed on {listed(clean)} so far. Run the whole suite to choose."
    return "No path has been shown to be safe."


def _ship_reason(ship: PathAdvice, record: Record, causes: list[Cause]) -> str:
    proof = "It passed every case that the device can run."
    if any(ship.name in cause.paths for cause in causes):
        proof = "None of its failures can touch this layout."
    if ship.state == "conditional":
        proof = f"It needs {counted(len(ship.avoid), 'workaround')}, proved on this device."
    if ship.name in _OFF_CHIP:
        return f"{proof} It stores the G-buffer in memory, which costs a tiler bandwidth."
    passes = (c for c in record.cases.values() if "merge_statuses" in c.metrics and could_merge(c))
    merging = next(
        (c for c in passes if c.path == ship.name and c.traits.get("msaa") != "yes"), None
    )
    if merging and merging.status == "pass":
        return f"{proof} The driver merges its subpasses, so the G-buffer can stay on chip."
    if merging and merging.status == "warn":
        return f"{proof} The driver does not merge all its subpasses, so expect to save less."
    return f"{proof} It lets a tiler keep the G-buffer on chip."
