"""The four answers: is it safe, which path to ship, what to avoid, and what was not tested."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tileproof_report.avoid import Avoid, things_to_avoid, warnings_in
from tileproof_report.case import EXPLORED, PATHS, Case, path_in
from tileproof_report.causes import Cause, cases_in, causes_of, in_path_order
from tileproof_report.merging import could_merge
from tileproof_report.packing import WrongFunction
from tileproof_report.record import Record
from tileproof_report.text import counted, listed, one_line

PathState = Literal["safe", "conditional", "unsafe", "partial", "unsupported", "untested"]
Verdict = Literal["safe", "some_paths", "conditional", "unsafe", "failures", "unknown"]

# Those that can keep the G-buffer on chip come first, and then those that more devices have.
_PREFERRED = ("subpass", "local_read", "raster_order", "tile_image", "sampled", "dynamic")
_OFF_CHIP = ("sampled", "dynamic")
# The metrics of the cases that compare a lit scene with its golden, and that read packed bits back.
# Without a pass in their groups, a path has not been seen to render a packed G-buffer at all.
_LIT_SCENE = "golden_difference"
_PACKED_BITS = "stored_bytes"
# Of a path's cases. The least that Vulkan 1.1 allows skips a little over half.
_MOST_SKIPPED = 0.75


@dataclass
class PathAdvice:
    name: str
    state: PathState
    reason: str
    is_affected: bool = False
    avoid: list[Avoid] = field(default_factory=list)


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

    def paths_that_are(self, state: PathState) -> list[str]:
        return [name for name, path in self.paths.items() if path.state == state]

    @property
    def unexplained(self) -> int:
        return sum(len(cause.cases) for cause in self.causes if cause.is_unexplained)

    @property
    def folders_to_explain(self) -> list[Path]:
        lacking = (cause for cause in self.causes if cause.is_unexplained and cause.has_frames)
        return sorted({folder for cause in lacking for folder in cause.folders})

    def where(self, avoid: Avoid) -> str:
        return _named(avoid.paths, self.paths.values())


def _named(names: list[str], paths: Iterable[PathAdvice]) -> str:
    tested = [path.name for path in paths if path.state not in ("unsupported", "untested")]
    return "every path tested" if names == tested and len(names) > 2 else listed(names)


def advise(record: Record) -> Advice:
    cases = list(record.cases.values())
    causes = causes_of(record)
    if record.dry_run:
        return _advice_on_a_dry_run(record, causes)
    if record.is_of_a_frame:
        return _advice_on_a_frame(record, causes)
    function = record.wrong_function
    avoid = things_to_avoid(causes)
    essential = {c.group for c in cases if _LIT_SCENE in c.metrics or _PACKED_BITS in c.metrics}
    by_path: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_path[case.path].append(case)
    paths = {
        name: _judge_path(name, by_path[name], record, causes, avoid, essential)
        for name in in_path_order([*PATHS, *by_path])
    }
    ship = next(
        (paths[n] for s in ("safe", "conditional") for n in _PREFERRED if paths[n].state == s), None
    )
    verdict, headline, summary = _verdict(record, list(paths.values()), ship, causes)
    ship_reason = _ship_reason(ship, record) if ship else _why_none(paths)
    if function:
        verdict, headline, summary = _verdict_on_function(function, causes, verdict)
        ship_reason = "Correct the function, build the layout and run again."
    return Advice(
        verdict,
        headline,
        summary,
        ship,
        ship_reason,
        paths,
        causes,
        avoid,
        list(warnings_in(record)),
        _not_tested(record, paths),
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
        not_tested=["Every picture: a dry run judges none", *_not_tested(record, paths)],
    )


def _judge_path(
    name: str,
    cases: list[Case],
    record: Record,
    all_causes: list[Cause],
    all_avoid: list[Avoid],
    essential: set[str],
) -> PathAdvice:
    causes = [cause for cause in all_causes if name in cause.paths]
    # A case that failed by another path's picture has had its own judged.
    seen = [c for c in cases if c.status in ("pass", "warn") or (c.on_path and c.faults_driver)]
    if not seen and not causes:
        if record.device and name not in record.device.paths:
            return PathAdvice(name, "unsupported", "The device lacks it")
        if record.random_frames and not record.is_whole:
            return PathAdvice(name, "partial", "No random frame failed; the rest is unknown")
        return PathAdvice(name, "untested", "Every case was skipped" if cases else "No case ran")

    failing = [case for case in cases if case.failing]
    real = [cause for cause in causes if cause.faults_driver]
    coverage = record.coverage
    is_whole = bool(record.runs) and not (
        coverage.narrowed
        or coverage.missing_shards
        or (coverage.unfinished and not coverage.not_run)
        or any(path_in(case) == name for case in coverage.not_run)
    )
    of_suite = [case for case in cases if case.group != EXPLORED] if coverage.exploring else cases
    skips = sum(case.status == "skip" for case in of_suite)
    unproven = {group for group in essential if not any(case.group == group for case in seen)}
    is_lit = any(_LIT_SCENE in case.metrics for case in seen)
    is_troubled = len(real) < len(causes)
    faults = {case.group for case in failing if case.faults_driver}
    if not causes:
        tally = f"{len(seen):,} pass"
    elif failing:
        tally = f"{counted(len(failing), 'case')} failing"
    else:
        tally = "Shares a failure of another path"
    state: PathState
    if any(not cause.has_workaround for cause in real) or (
        is_whole and (faults & unproven or (faults and not is_lit and not is_troubled))
    ):
        state, reason = "unsafe", tally
    elif not is_whole or unproven or not is_lit or is_troubled or record.wrong_function:
        state, reason = "partial", f"{tally}; the rest is unknown"
    elif skips > _MOST_SKIPPED * len(of_suite):
        state, reason = "partial", f"{tally}, but {skips:,} were skipped"
    else:
        state, reason = "conditional" if causes else "safe", tally
    avoid = [each for each in all_avoid if name in each.paths]
    return PathAdvice(name, state, reason, bool(causes), avoid)


def _verdict(
    record: Record, paths: list[PathAdvice], ship: PathAdvice | None, causes: list[Cause]
) -> tuple[Verdict, str, str]:
    failing = len(cases_in(causes))
    of_suite = sum(c.status != "skip" and c.group != EXPLORED for c in record.cases.values())
    checked = of_suite + record.random_frames
    scope = counted(checked, "case" if of_suite or not checked else "random frame") + " checked"
    if of_suite and record.random_frames:
        scope += f" ({counted(record.random_frames, 'random frame')} among them)"
    affected = _named([path.name for path in paths if path.is_affected], paths)
    tally = (
        f"Failing: {failing:,} of {scope}, on {affected}." if failing else f"No failure in {scope}."
    )
    of_driver = sum(case.faults_driver for case in cases_in(causes))
    if of_driver < failing:
        tally += f" Not the driver's fault: {failing - of_driver:,}."
    if unexplained := sum(len(cause.cases) for cause in causes if cause.is_unexplained):
        tally += f" Unexplained: {unexplained:,}."
    if record.device is None and of_driver:
        return "unsafe", "The driver did not open the device", "It crashed or hung at every try."
    if ship and ship.state == "safe":
        if not failing and not record.coverage.unfinished:
            return "safe", "A packed G-buffer is safe on this device", tally
        safe = listed(path.name for path in paths if path.state == "safe")
        return "some_paths", f"A packed G-buffer is safe on {safe}", tally
    if ship:
        return "conditional", "A packed G-buffer is safe only with workarounds", tally
    if any(path.state == "unsafe" for path in paths):
        return "unsafe", "A packed G-buffer is not safe on this device", tally
    if not record.runs and not failing:
        return "unknown", "Not known: only measured", "There is no results.json to judge by."
    if not checked:
        return "unknown", "Not known: nothing was tested", "No case was checked."
    if of_driver:
        return "failures", "Not shown to be safe: a partial run has failures", tally
    if failing:
        return "unknown", "Not known: cases failed, but not by the driver's fault", tally
    if record.is_whole:
        return "unknown", "Not known: too many cases were skipped", tally
    if not of_suite:
        return "unknown", "Nothing failed, but only random frames ran", tally
    return "unknown", "Nothing failed, but only part of the suite ran", tally


def _verdict_on_function(
    function: WrongFunction, causes: list[Cause], of_the_rest: Verdict
) -> tuple[Verdict, str, str]:
    blames = Counter(case.blame for case in cases_in(causes))
    summary = (
        f"It disagrees with the declared layout before anything is stored, which explains "
        f"{counted(blames['layout'], 'failure')}. That is no verdict on the driver; "
        "to judge it, run the layout without its [engine] table."
    )
    if others := blames.total() - blames["layout"]:
        summary += f" It does not explain {counted(others, 'other failure')}."
    return of_the_rest if blames["driver"] else "unknown", function.headline, summary


def _why_none(paths: dict[str, PathAdvice]) -> str:
    clean = [n for n in _PREFERRED if paths[n].state == "partial" and not paths[n].is_affected]
    if clean:
        return f"Nothing has failed on {listed(clean)} so far. Run the whole suite to choose."
    return "No path has been shown to be safe."


def _ship_reason(ship: PathAdvice, record: Record) -> str:
    proof = "It passed every case that the device can run."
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


def _not_tested(record: Record, paths: dict[str, PathAdvice]) -> list[str]:
    gaps = [] if record.runs else ["Conformance: there is no results.json"]
    coverage = record.coverage
    reasons = coverage.narrowed + coverage.unfinished + coverage.missing_shards
    reasons += coverage.gaps_in_exploring
    gaps += [one_line(reason, 300) for reason in reasons]
    if coverage.not_run:
        gaps.append(f"{counted(len(coverage.not_run), 'selected case')} did not run")
    lacking = [name for name, path in paths.items() if path.state == "unsupported"]
    if lacking:
        gaps.append(f"{listed(lacking)}: the device lacks {'them' if lacking[1:] else 'this path'}")
    idle = [name for name, path in paths.items() if path.state == "untested"]
    if record.runs and idle and not record.dry_run:
        gaps.append(f"{listed(idle)}: no case was checked")
    skips = (c for c in record.cases.values() if c.status == "skip" and c.path not in lacking)
    gaps += _reasons_for(skips)
    if not record.measurements:
        gaps.append("Tile budget and costs: not measured")
    elif not record.measurements.complete:
        gaps.append("Tile budget and costs: measuring did not finish")
    return gaps


def _reasons_for(skips: Iterable[Case]) -> Iterator[str]:
    """The commonest first. Formats that lack the same use, such as 8x MSAA, share a line."""
    by_message: Counter[str] = Counter()
    formats_by_use: dict[str, Counter[str]] = defaultdict(Counter)
    for case in skips:
        if case.lacks and case.lacks.kind == "format" and case.lacks.use:
            formats_by_use[case.lacks.use][case.lacks.name] += 1
        else:
            by_message[case.message] += 1
    for use, formats in formats_by_use.items():
        which = listed((name for name, _ in formats.most_common()), "or", most=4)
        by_message[f"the device cannot use {which} for {use}"] += formats.total()
    for reason, count in by_message.most_common():
        yield f"{counted(count, 'case')}: {one_line(reason, 200)}"
