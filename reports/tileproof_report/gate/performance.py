"""What changed between two sets of measurements: the merge budget, and the times."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tileproof_report.files import InputError
from tileproof_report.gate.findings import Finding, Kind, Slowdown
from tileproof_report.measurements import Measurements
from tileproof_report.text import listed

_SAME_CONDITIONS = (
    "width",
    "height",
    "clock",
    "frames_per_sample",
    "frame_cap",
    "validation",
    "tiling_settings",
)
# The ratio of the upper bound to the lower.
_NOISY = 1.5


@dataclass
class Performance:
    findings: list[Finding] = field(default_factory=list)
    timings: list[Slowdown] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def compare_measurements(
    old: Measurements | None, new: Measurements | None, max_slowdown: float | None
) -> Performance:
    """Times are always shown where they compare, and block only past `max_slowdown` percent."""
    if not old or not new:
        if max_slowdown is not None:
            role = "candidate" if old else "baseline"
            raise InputError(f"--max-slowdown needs a measurements.json, and the {role} has none")
        if old:
            return Performance(notes=["The candidate was not measured, and the baseline was."])
        if new:
            return Performance(
                [*_unfinished(candidate=new)], notes=["Only the candidate was measured."]
            )
        return Performance()

    result = Performance(
        [
            *_unfinished(baseline=old, candidate=new),
            *_budget_change(old, new),
            *_lost(old, new),
        ]
    )
    if obstacle := _why_times_differ(old, new):
        if max_slowdown is not None:
            raise InputError(f"--max-slowdown cannot be checked: {obstacle}")
        result.notes.append(f"Times were not compared: {obstacle}.")
        return result
    from tileproof_report.gate.slowdown import slowdowns

    result.timings = slowdowns(old, new)
    result.notes += [f"Time over all frames: {each}." for each in result.timings[:1]]
    if max_slowdown is None:
        result.notes.append("Times cannot block without --max-slowdown.")
        return result
    newly_wrong = {each.name for each in new.failures()} - {each.name for each in old.failures()}
    if not (result.timings or result.findings or newly_wrong):
        raise InputError("--max-slowdown cannot be checked: no frame was timed in both folders")

    limit = 1 + max_slowdown / 100
    if result.timings and (overall := result.timings[0]).high / overall.low > _NOISY:
        result.notes.append("The times are too noisy to show a small slowdown. Was the host busy?")
    for each in result.timings:
        if each.low > limit or each.high < 1 / limit:
            kind = Kind.SLOWER if each.low > limit else Kind.FASTER
            result.findings.append(Finding(kind, f"measure.{each.id}", str(each)))
    if unclear := [each.id for each in result.timings if each.low <= limit < each.ratio]:
        result.notes.append(
            f"Slower by over {max_slowdown:g}%, but within the noise: {listed(unclear, most=4)}."
        )
    return result


def _why_times_differ(old: Measurements, new: Measurements) -> str:
    if old.suite.layout.hash != new.suite.layout.hash:
        return "the layouts differ"
    was, now = old.conditions.frame_set, new.conditions.frame_set
    if was != now:
        earlier = "baseline" if was < now else "candidate"
        return (
            f"the {earlier} timed the frames of an earlier tileproof, which did other work "
            f"(frame_set was {was} and is {now}), so measure it again"
        )
    pairs = {n: (getattr(old.conditions, n), getattr(new.conditions, n)) for n in _SAME_CONDITIONS}
    return listed(
        f"{name} was {before} and is {after}"
        for name, (before, after) in pairs.items()
        if before != after
    )


def _unfinished(**by_role: Measurements) -> Iterator[Finding]:
    for role, each in by_role.items():
        # A breakdown is a failing case, which can be known or waived.
        if not (each.complete or each.breakdown):
            reason = f"Measuring did not finish: {each.stopped or 'it was cut off'}"
            yield Finding(Kind.INCOMPLETE, f"measure.{role}", reason)


def _budget_change(old: Measurements, new: Measurements) -> Iterator[Finding]:
    was, now = old.merge_budget_bits, new.merge_budget_bits
    if was is None or was == now:
        return
    if now is None:
        why = "the driver no longer says" if new.budget else "it was not measured"
        yield Finding(Kind.SMALLER_BUDGET, "measure.budget", f"{was} bits before; now {why}")
    else:
        kind = Kind.SMALLER_BUDGET if now < was else Kind.LARGER_BUDGET
        yield Finding(kind, "measure.budget", f"{was} → {now} colour bits per pixel")


def _lost(old: Measurements, new: Measurements) -> Iterator[Finding]:
    """A frame that is no longer timed could hide any slowdown."""
    timings = new.timings_by_id()
    for was in old.timings:
        now = timings.get(was.id)
        if was.status != "timed" or (now and now.status != "skip"):
            continue
        if now is None:
            yield Finding(Kind.MISSING, f"measure.{was.id}", "timed only in the baseline")
        else:
            yield Finding(Kind.LOST, f"measure.{was.id}", f"timed → skip: {now.message}")
