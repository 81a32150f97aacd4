"""Holding the causes of one run to the triggers of the faults that it ran under."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

from tileproof_lab.scoring.triggers import Trigger
from tileproof_lab.simulation import Case, Fault, Suite, read_json

Cause = dict[str, Any]  # As in causes.json.

# The remedies that no option of the runner applies, with the traits that each takes away.
TAKEN_AWAY = {
    "resolve_by_command": {"resolve_in_pass"},
    "resolve_in_pass": {"resolve_command"},
    "store_attachments": {"store_dont_care", "load_store_none"},
    "clear_by_command": {"load_clear"},
    "separate_passes": {"several_subpasses"},
    "full_precision": {"precision"},
}


@dataclass(frozen=True)
class Culprit:
    fault: Fault
    trigger: Trigger


@dataclass
class Score:
    name: str
    is_shown: bool = True
    problems: list[str] = field(default_factory=list)
    failed_remedies: list[str] = field(default_factory=list)
    found: list[list[str]] = field(default_factory=list)  # The needs of each cause.
    draws: list[int] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)  # Of the causes that are no hang.

    @property
    def is_right(self) -> bool:
        return self.is_shown and not self.problems and not self.failed_remedies


def count_draws(frame: dict[str, Any]) -> int:
    passes = [each["pass"] for each in frame["plan"]["operations"] if "pass" in each]
    steps = [step for each in passes for step in each["steps"]]
    return sum("draw" in command for step in steps for command in step.get("commands", []))


def wrong_needs(cause: Cause, frame: dict[str, Any], trigger: Trigger) -> Iterator[str]:
    needs = cause["needs"]
    yield from (f"missed {need}" for need in trigger.missed(needs))
    yield from (f"extra {need}" for need in trigger.extra(needs))
    values = cause.get("values", {}).get("shader_code", [])
    # A program with no tree goes by its name, and its operations are not known.
    names = {
        name
        for key, program in frame.get("programs", {}).items()
        for name in (key, program.get("meaning", {}).get("name"))
        if "tree" not in program
    }
    if "shader_code" in trigger.with_implied(needs) and names.isdisjoint(values):
        yield from (f"missed the operation {op}" for op in trigger.missed_ops(values))
    if trigger.strikes == "sometimes" and "rate" not in cause:
        yield "no rate"


class Explained:
    """A result folder with causes.json. Its own proofs count for nothing here."""

    def __init__(self, suite: Suite, folder: Path, cases: list[Case], options: list[str]) -> None:
        self.suite = suite
        self.folder = folder
        self.options = options
        self.frames = {case.name: case.frame for case in cases}

    def score(self, name: str, culprits: list[Culprit]) -> Score:
        score = Score(name)
        if not (path := self.folder / "causes.json").is_file():
            return Score(name, problems=["no causes.json"])
        file = read_json(path)
        causes: list[Cause] = file["causes"]
        culprits = [culprit for culprit in culprits if culprit.trigger.has_cause]
        if len(causes) != len(culprits):
            score.problems.append(f"{len(causes)} causes for {len(culprits)}")
        if culprits and file["unexplained"]:
            why = "" if file["finished"] else ", out of time"
            score.problems.append(f"{len(file['unexplained'])} unexplained{why}")
        if not culprits and not file["unexplained"]:
            score.problems.append("the failures are not listed as unexplained")

        frames = [read_json(self.folder / cause["frame"]) for cause in causes]
        score.found = [cause["needs"] for cause in causes]
        score.draws = [count_draws(frame) for frame in frames]
        score.seconds = [cause["seconds"] for cause in causes if cause["symptom"] != "hang"]
        for cause, frame, culprit in zip(
            causes, frames, assign(causes, frames, culprits), strict=False
        ):
            score.problems += wrong_needs(cause, frame, culprit.trigger)
            score.failed_remedies += [
                f"{remedy} {objection}"
                for remedy in cause["remedies"]
                if (objection := self.objection(remedy, cause, culprit))
            ]
        return score

    def objection(self, remedy: str, cause: Cause, culprit: Culprit) -> str | None:
        kind, _, name = remedy.partition(".")
        if kind == "path" and name not in culprit.trigger.spares:
            return "is a path on which the fault can strike"
        if kind == "path":
            return self.still_failing(cause, culprit.fault, "--path", name)
        if kind == "static_state":
            return self.still_failing(cause, culprit.fault, "--recording", kind)
        taken_away = {name} if kind == "without" else TAKEN_AWAY.get(kind, set())
        return None if taken_away & culprit.trigger.traits else "takes away nothing of the trigger"

    def still_failing(self, cause: Cause, fault: Fault, *remedy: str) -> str | None:
        members = filter(None, (self.frames.get(name) for name in cause["cases"]))
        for frame in [cause["frame"], *members]:
            options = [*self.options, "--frame", str(self.folder / frame), *remedy]
            # The driver underneath may have a bug of its own there.
            if self.fails(fault.name, options) and not self.fails(fault.base, options):
                return f"leaves {frame} failing"
        return None

    def fails(self, fault: str, options: list[str]) -> bool:
        return bool(self.suite.run(fault, *options).failing)


def assign(
    causes: list[Cause], frames: list[dict[str, Any]], culprits: list[Culprit]
) -> list[Culprit]:
    """The culprit that fits each cause best: a different one for each, if their numbers agree."""

    def misfit(at: int, culprit: Culprit) -> int:
        return len(list(wrong_needs(causes[at], frames[at], culprit.trigger)))

    if len(causes) == len(culprits):
        orders = permutations(culprits)
        return list(min(orders, key=lambda order: sum(misfit(*each) for each in enumerate(order))))
    places = range(len(causes) if culprits else 0)
    return [min(culprits, key=partial(misfit, at)) for at in places]
