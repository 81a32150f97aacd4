"""Whether each path is safe."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from tileproof_report.avoid import Avoid
from tileproof_report.case import EXPLORED, PATHS, Case, path_in
from tileproof_report.causes import Cause, cases_in, in_path_order
from tileproof_report.record import Record
from tileproof_report.text import counted, listed

PathState = Literal["safe", "conditional", "unsafe", "partial", "unsupported", "untested"]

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


def named(names: list[str], paths: Iterable[PathAdvice]) -> str:
    tested = [path.name for path in paths if path.state not in ("unsupported", "untested")]
    return "every path tested" if names == tested and len(names) > 2 else listed(names)


def judge_paths(record: Record, causes: list[Cause], avoid: list[Avoid]) -> dict[str, PathAdvice]:
    """Takes the causes that count."""
    cases = record.cases.values()
    essential = {c.group for c in cases if _LIT_SCENE in c.metrics or _PACKED_BITS in c.metrics}
    by_path: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_path[case.path].append(case)
    return {
        name: _judge_path(name, by_path[name], record, causes, avoid, essential)
        for name in in_path_order([*PATHS, *by_path])
    }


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
    if not seen and not causes and not any(case.failing for case in cases):
        if record.device and name not in record.device.paths:
            return PathAdvice(name, "unsupported", "The device lacks it")
        if record.random_frames and not record.is_whole:
            return PathAdvice(name, "partial", "No random frame failed; the rest is unknown")
        return PathAdvice(name, "untested", "Every case was skipped" if cases else "No case ran")

    counting = {case.name for case in cases_in(all_causes)}
    failing = [case for case in cases if case.name in counting]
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
    is_troubled = len(real) < len(causes) or bool(record.wrong_functions)
    # With a wrong function, it is not the driver's doing that no case of a group passes.
    hopeless = set() if record.wrong_functions else unproven
    faults = {case.group for case in failing if case.faults_driver}
    if not causes:
        tally = f"{len(seen):,} pass"
    elif failing:
        tally = f"{counted(len(failing), 'case')} failing"
    else:
        tally = "Shares a failure of another path"
    state: PathState
    if any(not cause.has_workaround for cause in real) or (
        is_whole and (faults & hopeless or (faults and not is_lit and not is_troubled))
    ):
        state, reason = "unsafe", tally
    elif not is_whole or unproven or not is_lit or is_troubled:
        state, reason = "partial", f"{tally}; the rest is unknown"
    elif skips > _MOST_SKIPPED * len(of_suite):
        state, reason = "partial", f"{tally}, but {skips:,} were skipped"
    else:
        state, reason = "conditional" if causes else "safe", tally
    avoid = [each for each in all_avoid if name in each.paths]
    return PathAdvice(name, state, reason, bool(causes), avoid)
