"""Whether a run finds the true cause of each simulated fault."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from statistics import median

from tileproof_lab.errors import InputError
from tileproof_lab.scoring.triggers import read_triggers
from tileproof_lab.scoring.verdict import Culprit, Explained, Score
from tileproof_lab.simulation import (
    TARGET_SHARE,
    Suite,
    choose,
    folder_for_results,
    read_catalogue,
    read_witnesses,
    seeded_sample,
)

HARMFUL_KINDS = ("wrong", "fatal")
EXPLAIN_SECONDS = 300
FATAL_TIMEOUT = 5  # A hang costs several of these.


def variants_of(witness: str, names: list[str]) -> list[str]:
    """The witness, and its test's most similar variant on each other path."""
    test, _, variant = witness.partition("/")
    words = set(variant.split("_"))
    by_path: dict[str, list[str]] = {}  # A variant's first word tells its path.
    for name in names:
        if name.startswith(f"{test}/"):
            by_path.setdefault(name.partition("/")[2].partition("_")[0], []).append(name)

    def distance(name: str) -> tuple[bool, int]:
        return name != witness, len(words ^ set(name.partition("/")[2].split("_")))

    return [min(variants, key=distance) for variants in by_path.values()]


def are_apart(first: Culprit, second: Culprit) -> bool:
    """Whether both always give wrong values, each for needs that are nothing to the other."""
    return first.trigger.traits.isdisjoint(second.trigger.traits) and all(
        each.fault.kind == "wrong" and each.trigger.needs and each.trigger.strikes == "always"
        for each in (first, second)
    )


def read_culprits(build: Path, names: Sequence[str]) -> list[Culprit]:
    harmful = [fault for fault in read_catalogue(build) if fault.kind in HARMFUL_KINDS]
    triggers = read_triggers()
    if unknown := [fault.name for fault in harmful if fault.name not in triggers]:
        raise InputError(f"triggers.toml has no entry for {unknown[0]}")
    # What a fault brings along is no healthy device if it is a fault too.
    return [
        Culprit(replace(fault, base="") if fault.base in triggers else fault, triggers[fault.name])
        for fault in choose(harmful, list(names))
    ]


def score_together(suite: Suite, culprits: Sequence[Culprit], out: Path, seconds: float) -> Score:
    faults = [culprit.fault for culprit in culprits]
    name = ",".join(fault.name for fault in faults)
    base = ",".join(filter(None, (fault.base for fault in faults)))
    options = ["--timeout", str(FATAL_TIMEOUT)] if faults[0].kind == "fatal" else []
    witnesses = read_witnesses()
    cases: list[str] = []
    for fault in faults:
        own = suite.passing(base, variants_of(witnesses.get(fault.name, ""), suite.names))
        if not own or (len(faults) > 1 and not suite.run(fault.name, only=own).failing):
            return Score(name, is_shown=False)
        cases += [case for case in own if case not in cases]
    folder = out / name
    run = suite.run(name, *options, "--explain-seconds", str(seconds), only=cases, out=folder)
    if not run.failing:
        return Score(name, is_shown=False)
    return Explained(suite, folder, run.cases, options).score(name, list(culprits))


def describe(score: Score) -> str:
    if not score.is_shown:
        return f"{score.name:40} not shown"
    outcome = "right" if score.is_right else "REMEDY FAILS" if score.failed_remedies else "WRONG"
    causes = " ".join(f"[{' '.join(needs)}]" for needs in score.found) or "no cause"
    remarks = [causes, *dict.fromkeys(score.problems + score.failed_remedies)]
    return f"{score.name:40} {outcome:12} {'; '.join(remarks)}"


def summarise(scores: list[Score], noun: str) -> tuple[str, bool]:
    """The totals, and whether they meet the target."""
    shown = [score for score in scores if score.is_shown]
    right = sum(score.is_right for score in shown)
    failed = sum(len(score.failed_remedies) for score in shown)
    share = right / len(shown) if shown else 0
    lines = [
        f"Right for {right} of {len(shown)} {noun} ({share:.1%}); "
        f"this driver did not show {len(scores) - len(shown)} more.",
        f"Remedies that fail: {failed}.",
    ]
    if draws := [count for score in shown for count in score.draws]:
        lines.append(f"Draws in a small frame: median {median(draws):g}.")
    if seconds := [each for score in shown for each in score.seconds]:
        lines.append(
            f"Seconds for a cause other than a hang: median {median(seconds):.1f}, "
            f"worst {max(seconds):.1f}."
        )
    return "\n".join(["", *lines]), share >= TARGET_SHARE and not failed


def score_causes(
    build: Path,
    names: Sequence[str] = (),
    *,
    runner: Path | None = None,
    sample: int | None = None,
    pairs: int | None = None,
    seed: int = 0,
    explain_seconds: float = EXPLAIN_SECONDS,
    jobs: int = 2,
    out: Path | None = None,
    say: Callable[[str], None] = print,
) -> bool:
    """Says a line for each fault or pair, and the totals. Returns whether they meet the target."""
    culprits = seeded_sample(read_culprits(build, names), sample, seed)
    groups: list[Sequence[Culprit]] = [[culprit] for culprit in culprits]
    if pairs is not None:
        groups = [pair for pair in combinations(culprits, 2) if are_apart(*pair)]
        if not (groups := seeded_sample(groups, pairs, seed)):
            raise InputError("no two of these faults have separate triggers")
    suite = Suite(build, runner)
    scores = []
    with folder_for_results(out) as folder, ThreadPoolExecutor(jobs) as pool:
        for score in pool.map(lambda g: score_together(suite, g, folder, explain_seconds), groups):
            scores.append(score)
            say(describe(score))
    totals, is_met = summarise(scores, "faults" if pairs is None else "pairs")
    say(totals)
    return is_met
