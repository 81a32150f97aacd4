"""Whether two records may be compared, and what a reader should know about the pair."""

import re
from dataclasses import dataclass

from tileproof_report.drivers import (
    device_title,
    driver_version,
    gpu_ids,
    is_one_driver,
    same_gpu,
)
from tileproof_report.files import InputError
from tileproof_report.record import Record, identity
from tileproof_report.results import Device
from tileproof_report.runs import Run
from tileproof_report.text import listed, moment, one_line


@dataclass
class Allowed:
    gpu: bool = False
    suite: bool = False
    layout: bool = False
    dry_runs: bool = False


def require_two_runs(baseline: Record, candidate: Record) -> None:
    if identity(baseline) != identity(candidate):
        return
    advice = "Run the candidate into a folder of its own, outside the baseline's"
    files = {run.id: run.file for run in baseline.runs}
    for run in candidate.runs:
        if run.id in files:
            raise InputError(
                f"The baseline and the candidate hold the same run: {files[run.id]} and "
                f"{run.file}. {advice}"
            )
    if candidate.measurements and candidate.measurements == baseline.measurements:
        raise InputError(f"The baseline and the candidate hold the same measurements. {advice}")


def require_judged_alike(baseline: Record, candidate: Record, allowed: Allowed) -> None:
    """A job that gates real runs must never pass on dry ones."""
    if baseline.dry_run != candidate.dry_run:
        dry, other = ("baseline", "candidate") if baseline.dry_run else ("candidate", "baseline")
        raise InputError(
            f"The {dry} is a dry run, which judges no picture, and the {other} is not. "
            "Run both in the same way."
        )
    if candidate.dry_run and not allowed.dry_runs:
        raise InputError(
            "Both are dry runs, which judge no picture. "
            "To compare what broke down in them, give --allow-dry-runs."
        )


def _manner_of(run: Run) -> str:
    if run.exploring:
        return "random frames alone"
    return f"--recording {run.recording}" if run.recording else "no --recording"


def require_a_shared_recording(baseline: Record, candidate: Record) -> None:
    """Without one, no case of either has a namesake in the other."""
    old, new = (set(map(_manner_of, each.runs)) for each in (baseline, candidate))
    if old and new and old.isdisjoint(new):
        was, now = (listed(sorted(each), most=3) for each in (old, new))
        raise InputError(
            f"The baseline ran with {one_line(was, 300)}, and the candidate with "
            f"{one_line(now, 300)}. Run both in the same way."
        )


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


def is_same_driver(baseline: Record, candidate: Record) -> bool:
    old, new = baseline.device, candidate.device
    return bool(old and new and is_one_driver(old, new))


def ran_earlier(baseline: Record, candidate: Record) -> bool:
    old, new = (
        each.runs[-1].started if each.runs else each.started for each in (baseline, candidate)
    )
    return new < old


def has_lower_version(baseline: Record, candidate: Record) -> bool:
    """Only a hint: some drivers give a hash, and vendors keep several branches."""
    old, new = baseline.device, candidate.device
    if not old or not new or old.driver_id != new.driver_id:
        return False
    was, now = _version_numbers(old), _version_numbers(new)
    return bool(was and now) and now < was


def _version_numbers(device: Device) -> list[int]:
    version = driver_version(device)
    return [] if version.startswith("0x") else list(map(int, re.findall(r"\d{1,12}", version)))


def remarks(baseline: Record, candidate: Record) -> list[str]:
    notes = ["Both are dry runs: no picture was judged."] * candidate.dry_run
    if is_same_driver(baseline, candidate):
        notes.append("The candidate has the same driver as the baseline.")
    if ran_earlier(baseline, candidate):
        notes.append(
            f"The candidate is older than the baseline: it ran on {moment(candidate.started)}, "
            f"and the baseline on {moment(baseline.started)}."
        )
    if has_lower_version(baseline, candidate):
        notes.append("By its version, the candidate's driver is older than the baseline's.")
    old, new = ("; ".join(map(str, each.hosts[:4])) for each in (baseline, candidate))
    if old and new and {*baseline.hosts} != {*candidate.hosts}:
        notes.append(f"The baseline ran on {old}, and the candidate on {new}.")
    for role, record in (("baseline", baseline), ("candidate", candidate)):
        if record.runs[1:]:
            folders = listed((str(run.file.parent) for run in record.runs), most=12)
            notes.append(f"The {role} is merged from {len(record.runs):,} runs: {folders}.")
        # A candidate's failed attempts block, and are told there.
        told = record.failed_attempts if record is candidate else []
        notes += [
            f"In the {role}: {one_line(each, 600)}." for each in record.cautions if each not in told
        ]
    return notes + _scope(baseline, candidate)


def _scope(baseline: Record, candidate: Record) -> list[str]:
    """A pass on part of the suite must not read as a pass on all of it."""
    old, new = (
        "; ".join([*(f"Not run: {each}" for each in gaps.narrowed), *gaps.missing_shards])
        for gaps in (baseline.coverage, candidate.coverage)
    )
    parts = (
        {"Both runs are": new} if old == new else {"The baseline is": old, "The candidate is": new}
    )
    return [f"{who} partial. {one_line(how, 300)}." for who, how in parts.items() if how]


def device_changes(baseline: Record, candidate: Record) -> dict[str, list[str]]:
    """Every list is whole. The keys are gate.json's."""
    old, new = baseline.device, candidate.device
    if not old or not new:
        return {}
    return {
        "paths_lost": [path for path in old.paths if path not in new.paths],
        "paths_gained": [path for path in new.paths if path not in old.paths],
        "extensions_lost": sorted(set(old.extensions) - set(new.extensions)),
        "features_lost": [
            name for name, had in old.features.items() if had and new.features.get(name) is False
        ],
        "layers_in_one_run_only": sorted(set(old.layers) ^ set(new.layers)),
    }
