"""Whether two records may be compared, and what changed between their cases."""

from collections.abc import Iterator
from dataclasses import dataclass

from tileproof_report.case import SEVERITY, Case
from tileproof_report.drivers import device_title, gpu_ids, same_gpu
from tileproof_report.files import InputError
from tileproof_report.gate.findings import Finding, Kind
from tileproof_report.merging import could_merge
from tileproof_report.record import Record
from tileproof_report.text import listed

# A race damages a few more or fewer pixels from one run to the next.
_WORSE_BY = 1.05


@dataclass
class Allowed:
    gpu: bool = False
    suite: bool = False
    layout: bool = False


def require_comparable(baseline: Record, candidate: Record, allowed: Allowed) -> list[str]:
    """Returns the differences that the user has allowed."""
    differences = []
    old, new = baseline.device, candidate.device
    if old and new and not same_gpu(old, new):
        names = [f"{device_title(each)} [{gpu_ids(each)}]" for each in (old, new)]
        differences.append(("GPUs", *names, "gpu", allowed.gpu))
    was, now = baseline.suite, candidate.suite
    if was.build != now.build:
        builds = [f"{each.version} {each.build}" for each in (was, now)]
        differences.append(("suite builds", *builds, "suite", allowed.suite))
    if was.layout.hash != now.layout.hash:
        differences.append(("layouts", str(was.layout), str(now.layout), "layout", allowed.layout))

    notes, refusals = [], []
    for what, before, after, flag, is_allowed in differences:
        notes.append(f"Different {what}: the baseline has {before} and the candidate {after}.")
        if not is_allowed:
            refusals.append(f"{notes[-1]} To compare them anyway, give --allow-different-{flag}.")
    if refusals:
        raise InputError(" ".join(refusals))
    return notes


def compare_cases(baseline: Record, candidate: Record) -> Iterator[Finding]:
    if not baseline.runs and not candidate.runs:
        return
    # One shard against the same shard is a whole comparison.
    by_shard = (
        baseline.runs == candidate.runs == 1 and baseline.cases.keys() == candidate.cases.keys()
    )
    for role, record in (("baseline", baseline), ("candidate", candidate)):
        reasons = record.unfinished + ([] if by_shard else record.missing_shards)
        if not record.runs:
            reasons = ["There is no results.json"]
        if not reasons and all(case.status == "skip" for case in record.cases.values()):
            reasons = ["No case was checked"]
        yield from (Finding(Kind.INCOMPLETE, f"run.{role}", reason) for reason in reasons)
    for name in baseline.cases:
        if name not in candidate.cases:
            yield Finding(Kind.MISSING, name, "only the baseline has a result")
    same_suite = baseline.suite.build == candidate.suite.build
    for name, new in candidate.cases.items():
        for kind, detail in _changes(baseline.cases.get(name), new, same_suite):
            yield Finding(kind, name, detail, new)


def _changes(old: Case | None, new: Case, same_suite: bool) -> Iterator[tuple[Kind, str]]:
    step = f"{old.status if old else 'absent'} → {new.status}"
    change = f"{step}: {new.message}" if new.message else step
    unmerged = _unmerged(old, new) if old else ""
    if unmerged:
        yield Kind.UNMERGED, unmerged

    if new.failing:
        if not (old and old.failing):
            yield Kind.NEW_FAILURE, change
        elif worse := _worsening(old, new, same_suite):
            yield Kind.WORSE, f"{worse}: {new.message}"
        else:
            yield Kind.KNOWN, change
    elif new.status == "skip":
        if old and old.status != "skip":
            yield Kind.HIDDEN if old.failing else Kind.LOST, change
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


def _worsening(old: Case, new: Case, same_suite: bool) -> str:
    if SEVERITY[new.status] > SEVERITY[old.status]:
        return f"{old.status} → {new.status}"
    # It is another failure, which the known one must not hide.
    if old.blame != new.blame:
        return f"the {old.blame}'s fault before, and now the {new.blame}'s"
    if (old.status, new.status) != ("fail", "fail"):
        return ""
    changes = []
    was_illegal, is_illegal = old.basis == "spec", new.basis == "spec"
    if is_illegal and not was_illegal:
        earlier = "legal before" if old.basis else "no wrong values before"
        changes.append(f"{earlier}, and now against the specification")
    # Another build may come upon another of a frame's faults first.
    elif same_suite and was_illegal == is_illegal and old.rule_id != new.rule_id:
        changes.append("it breaks another rule")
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


def _unmerged(old: Case, new: Case) -> str:
    if not could_merge(new):
        return ""
    names = new.texts("merge_subpasses")
    statuses = zip(names, old.texts("merge_statuses"), new.texts("merge_statuses"), strict=False)
    # The first subpass has none before it to merge with, so its status says nothing.
    return listed(
        f"{name} ({now})" for name, was, now in list(statuses)[1:] if was == "merged" != now
    )
