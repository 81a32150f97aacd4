"""What changed between the cases of two records."""

from collections.abc import Iterator
from dataclasses import replace

from tileproof_report.case import EXPLORED, MEASURED, MODES, SEVERITY, WRONG_FIELDS, Case
from tileproof_report.coverage import is_too_few
from tileproof_report.gate.comparable import is_same_driver
from tileproof_report.gate.findings import Finding, Kind
from tileproof_report.gate.random_frames import counted_as_passed
from tileproof_report.merging import could_merge, has_wrong_feedback
from tileproof_report.record import Record
from tileproof_report.runs import Run
from tileproof_report.text import counted, listed

# A race damages a few more or fewer pixels from one run to the next.
_WORSE_BY = 1.05


def _shortfall(record: Record) -> str:
    """Empty if enough of its cases came as far as its kind of run takes them."""
    if record.runs and all(run.exploring for run in record.runs):
        return "" if record.random_frames else "No random frame was judged"
    cases = [case for case in record.cases.values() if case.group not in (MEASURED, EXPLORED)]
    count = sum(case.status in ("ran", "flake") or case.is_judged for case in cases)
    if not is_too_few(count, cases):
        return ""
    what = "ran" if record.dry_run else "were judged"
    return f"Too few {what}: {count:,} of {counted(len(cases), 'case')}"


def why_it_excuses_nothing(baseline: Record, candidate: Record) -> str:
    if baseline.simulation and not candidate.simulation:
        return "it is simulated, and the candidate is not"
    if baseline.runs and _shortfall(baseline):
        return "it judged too few cases"
    return ""


def unfinished_runs(baseline: Record, candidate: Record) -> Iterator[Finding]:
    for reason in candidate.failed_attempts:
        remedy = "Run it again, or delete that file to gate what is there"
        yield Finding(Kind.INCOMPLETE, "run.candidate", f"{reason}. {remedy}")
    if not baseline.runs and not candidate.runs:
        return
    # One shard against the same shard is a whole comparison.
    by_shard = len(baseline.runs) == len(candidate.runs) == 1 and _is_same_shard(
        baseline.runs[0], candidate.runs[0]
    )
    for role, record in (("baseline", baseline), ("candidate", candidate)):
        reasons = []
        for gaps in filter(None, (record.coverage, record.coverage.exploring)):
            reasons += gaps.unfinished + ([] if by_shard else gaps.missing_shards)
        if not record.runs:
            reasons = ["There is no results.json"]
        if not reasons and (shortfall := _shortfall(record)):
            reasons = [shortfall]
        yield from (Finding(Kind.INCOMPLETE, f"run.{role}", reason) for reason in reasons)


def _is_same_shard(old: Run, new: Run) -> bool:
    return (
        (old.shard, old.shards) == (new.shard, new.shards) if old.exploring else old.ran <= new.ran
    )


def faults_beside_the_cases(baseline: Record, candidate: Record) -> Iterator[Finding]:
    known = set() if why_it_excuses_nothing(baseline, candidate) else baseline.stray_faults
    for when in sorted(candidate.stray_faults):
        kind = Kind.KNOWN if when in known else Kind.NEW_FAILURE
        yield Finding(kind, f"run.{when}", f"the driver crashed or hung while {when}")
    old, new = baseline.device, candidate.device
    # The one that did not load may be the very driver that was to be tested.
    is_suspect = old and new and len(new.unloaded_drivers) > len(old.unloaded_drivers)
    if is_suspect and is_same_driver(baseline, candidate):
        detail = "a driver did not load, and the baseline's was tested in its place"
        yield Finding(Kind.NEW_FAILURE, "run.loading", detail)


def modes_lost(baseline: Record, candidate: Record) -> Iterator[Finding]:
    old, new = baseline.rendering, candidate.rendering
    if old and new:
        # A driver that is left to choose may use either.
        used = old.modes or (MODES if new.modes else ())
        for mode in (mode for mode in used if mode not in new.modes):
            detail = f"the baseline's rendering was {old}, and the candidate's {new}"
            yield Finding(Kind.MISSING, f"run.{mode}", detail)


def compare_cases(baseline: Record, candidate: Record) -> Iterator[Finding]:
    timed = candidate.measurements.timed_cases() if candidate.measurements else set()
    before = baseline.cases | {each.name: each for each in counted_as_passed(baseline, candidate)}
    after = candidate.cases | {each.name: each for each in counted_as_passed(candidate, baseline)}
    for name, old in before.items():
        if name in after or old.group == EXPLORED:
            continue
        if old.group != MEASURED:
            yield Finding(Kind.MISSING, name, "only the baseline has a result")
        elif name in timed:
            yield Finding(Kind.FIXED, name, f"{old.status} → timed; it was: {old.message}")
    same_suite = baseline.suite.build == candidate.suite.build
    only_the_suite_differs = not same_suite and is_same_driver(baseline, candidate)
    excuses = not why_it_excuses_nothing(baseline, candidate)
    for name, new in after.items():
        was = before.get(name)
        if new.group == EXPLORED and not (was and was.status != "skip" and same_suite):
            # Another build draws other frames from the same seed.
            if new.failing:
                yield Finding(Kind.UNCOMPARED, name, f"{new.status}: {new.message}", new)
            continue
        if was and name in baseline.unsteady:
            was = replace(was, status="flake")
        is_unseen = only_the_suite_differs and not was and _is_new(new, baseline, candidate)
        for kind, detail in _changes(was, new, same_suite, excuses):
            yield Finding(Kind.NEW_CASE if is_unseen and new.failing else kind, name, detail, new)


def _is_new(case: Case, baseline: Record, candidate: Record) -> bool:
    """The baseline's suite never had it, as opposed to not running it."""
    if case.group == MEASURED:
        return False
    if (suite := baseline.coverage.suite) is not None:
        suffixes = {run.name_suffix for run in candidate.runs}
        return not any(case.name.removesuffix(each) in suite for each in suffixes)
    # Format 1 does not list its suite, but the same options would have chosen the case.
    old, new = ({run.options for run in each.runs} for each in (baseline, candidate))
    return old == new and not (baseline.coverage.missing_shards or baseline.coverage.unfinished)


def _can_excuse(old: Case, new: Case) -> bool:
    """A baseline that never got to the picture cannot know that it was wrong."""
    never_drew = old.status in ("crash", "timeout")
    return old.failing and old.blame != "host" and not (never_drew and new.basis)


def _changes(
    old: Case | None, new: Case, same_suite: bool, excuses: bool
) -> Iterator[tuple[Kind, str]]:
    step = f"{old.status if old else 'absent'} → {new.status}"
    change = f"{step}: {new.message}" if new.message else step
    unmerged = _unmerged(old, new) if old else ""
    if unmerged:
        yield Kind.UNMERGED, unmerged

    if old and new.status != "skip":
        yield from _modes_now_skipped(old, new)

    if new.failing:
        if not (old and excuses and any(_can_excuse(was, new) for was in old.failures)):
            yield Kind.NEW_FAILURE, change
        elif worse := list(_worse_modes(old, new, same_suite)):
            yield Kind.WORSE, "; ".join(worse)
        else:
            yield Kind.KNOWN, change
    elif new.status == "skip":
        if old and old.status != "skip":
            modes = old.checked_modes or {old.mode}
            is_lost = any(_may_pass(old.in_mode(mode)) for mode in modes)
            yield Kind.LOST if is_lost else Kind.HIDDEN, change
    elif old and not new.could_show(old):
        yield Kind.HIDDEN, f"{step}, but not in the mode that failed: {old.message}"
    elif old and old.status == "flake":
        yield Kind.QUIET_FLAKE, f"{step}; it was: {old.message}"
    elif old and old.blame == "host":
        yield Kind.GAINED, change
    elif old and (old.failing or (old.status, new.status) == ("warn", "pass")):
        yield Kind.FIXED, f"{step}; it was: {old.message}"
    elif new.status == "warn" and not (old and old.status == "warn"):
        if not unmerged:
            yield Kind.NEW_WARNING, change
    elif not old or old.status == "skip":
        yield Kind.GAINED, change
    # Another build may draw other frames, or hash them otherwise.
    elif same_suite and old.metrics.get("digest") != new.metrics.get("digest"):
        yield Kind.MOVED, "the pixels differ from the baseline's, and are still legal"


def _may_pass(case: Case | None) -> bool:
    """A flake's other attempts passed, and what the host ended might have."""
    if case is None or case.status == "skip":
        return False
    return not case.failing or case.status == "flake" or case.blame == "host"


def _modes_now_skipped(old: Case, new: Case) -> Iterator[tuple[Kind, str]]:
    for mode, status in new.modes.items():
        if status == "skip" and (was := old.in_mode(mode)) and _may_pass(was):
            yield Kind.LOST, f"{was.status} → skip in {mode} rendering"


def _worse_modes(old: Case, new: Case, same_suite: bool) -> Iterator[str]:
    """A known failure in one mode of rendering excuses nothing in the other."""
    for now in new.failures:
        was = old.in_mode(now.mode) if now.mode else old
        if not (was and _can_excuse(was, now)):
            yield f"{was.status if was else 'absent'} → {now.status}: {now.message}"
        elif worse := _worsening(was, now, same_suite):
            yield f"{worse}: {now.message}"


def _worsening(old: Case, new: Case, same_suite: bool) -> str:
    if SEVERITY[new.status] > SEVERITY[old.status]:
        return f"{old.status} → {new.status}"
    # It is another failure, which the known one must not hide.
    if old.blame != new.blame:
        return f"the {old.blame}'s fault before, and now the {new.blame}'s"
    changes = []
    was_illegal, is_illegal = old.basis == "spec", new.basis == "spec"
    if is_illegal and not was_illegal:
        earlier = "legal before" if old.basis else "no wrong values before"
        changes.append(f"{earlier}, and now against the specification")
    # Another build may come upon another of a frame's faults first.
    elif same_suite and was_illegal == is_illegal and old.rule_id != new.rule_id:
        changes.append("it breaks another rule")
    if same_suite and old.function and new.function:
        changes += _more_of_the_functions(old, new)
    # A flake's damage differs each time.
    if (old.status, new.status) != ("fail", "fail"):
        return listed(changes)
    for metric, label in (("bad_pixels", "wrong pixels"), ("worst_error", "worst error")):
        before, after = old.number(metric), new.number(metric)
        if before is None or metric not in new.metrics:
            continue
        if after is None:
            changes.append(f"{label} {before:,.10g} → not finite")
        elif after > before * _WORSE_BY:
            changes.append(f"{label} {before:,.10g} → {after:,.10g}")
    scores = zip(old.numbers("banding_scores"), new.numbers("banding_scores"), strict=False)
    changes += [
        f"banding {was:g} → {now:g} levels"
        for was, now in scores
        if was is not None and now is not None and now > max(was * _WORSE_BY, was + 1)
    ]
    return listed(changes)


def _more_of_the_functions(old: Case, new: Case) -> list[str]:
    if old.function != new.function:
        return [f"the {old.function} function was wrong before, and now the {new.function} one"]
    known = old.texts(WRONG_FIELDS)
    more = [name for name in new.texts(WRONG_FIELDS) if name not in known]
    return [f"now also wrong for {listed(more)}"] if known and more else []


def _unmerged(old: Case, new: Case) -> str:
    if not could_merge(new) or has_wrong_feedback(old):
        return ""
    names = new.texts("merge_subpasses")
    statuses = zip(names, old.texts("merge_statuses"), new.texts("merge_statuses"), strict=False)
    # The first subpass has none before it to merge with, so its status says nothing.
    return listed(
        f"{name} ({now})" for name, was, now in list(statuses)[1:] if was == "merged" != now
    )
