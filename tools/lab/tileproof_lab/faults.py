"""`tileproof-lab faults`: run the suite under each fault of the layer, and judge the suite."""

import os
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import typer

from tileproof_lab.errors import InputError
from tileproof_lab.programs import CHECKOUT
from tileproof_lab.simulation import (
    JUDGED_KINDS,
    Fault,
    Suite,
    choose,
    read_catalogue,
    read_witnesses,
    write_witnesses,
)
from tileproof_lab.terminal import reported_errors, say

LARGE_IN_SAMPLE = 3

NamesArgument = Annotated[
    list[str] | None, typer.Argument(help="Fault names, globs or kinds.", show_default="all")
]
BuildOption = Annotated[
    Path, typer.Option(metavar="DIR", help="The build folder.", show_default="build")
]
RunnerOption = Annotated[Path | None, typer.Option(help="Another tileproof program.")]
JobsOption = Annotated[int, typer.Option(min=1, help="Runs at a time.")]


@dataclass
class Verdict:
    fault: Fault
    outcome: str
    cases: list[str] = field(default_factory=list)  # Those that noticed the fault.
    problems: list[str] = field(default_factory=list)
    quick: bool = False


def judge_wrong(suite: Suite, fault: Fault, stages: Iterable[list[str]], full: bool) -> Verdict:
    """Runs one list of cases after another, each case once, until the fault is caught."""
    triggered = False
    seen: set[str] = set()
    for stage in stages:
        # A run stops early at a case that fails without the fault too; the rest is still to see.
        while rest := [n for n in stage if n not in seen and not suite.known_to_fail(fault, n)]:
            run = suite.run(fault.name, *([] if full else ["--fail-fast"]), only=rest)
            if not run.cases:
                return Verdict(fault, "CRASHED", problems=["no case ran"])
            seen |= {case.name for case in run.cases}
            triggered |= run.triggered
            failing = suite.healthy(fault, run.failing)
            names = [case.name for case in failing if case.wrong and case.blame == "driver"]
            quick = not set(suite.quick_names).isdisjoint(names)
            if died := [str(case) for case in failing if case.died]:
                return Verdict(fault, "CRASHED", names, died, quick)
            if names:
                return Verdict(fault, "caught", names, quick=quick)
    why = "no case noticed" if triggered else "no case met its trigger"
    return Verdict(fault, "MISSED", problems=[f"{why}: {fault.summary}"])


def cheapest_first(suite: Suite, witness: str | None, seeks_quick: bool) -> list[list[str]]:
    stages = [suite.quick_names, suite.names]
    if witness in suite.names:
        # A witness is a quick case wherever one will do, so only an update has to look for one.
        stages.insert(1 if seeks_quick and witness not in suite.quick_names else 0, [witness])
    return stages


def sample(suite: Suite, fault: Fault) -> list[str]:
    """One variant of each case: on the path that the fault adds, if any, or else a quick one."""
    quick = set(suite.quick_names)
    variants: dict[str, list[str]] = {}
    for name in suite.names:
        variants.setdefault(name.partition("/")[0], []).append(name)

    def rank(name: str) -> tuple[bool, bool, int]:
        # The checksum gives each fault other variants, and the same ones every time.
        return fault.name in name, name in quick, zlib.crc32(f"{name} {fault.name}".encode())

    chosen = [max(names, key=rank) for names in variants.values()]
    # Each of these takes as long as twenty others.
    large = sorted((name for name in chosen if ".phone_sized" in name), key=lambda n: rank(n)[2])
    return [name for name in chosen if name not in large[LARGE_IN_SAMPLE:]]


def judge_legal(suite: Suite, fault: Fault, full: bool) -> Verdict:
    run = suite.run(fault.name, only=[] if full else sample(suite, fault))
    failing = suite.healthy(fault, run.failing)
    problems = [str(case) for case in failing if case.died or case.basis != "contract"]
    if not run.complete:
        problems.append("the run did not finish")
    noticed = [case.name for case in failing if case.wrong]
    outcome = "contract" if noticed else "tolerated" if run.triggered else "not triggered"
    return Verdict(fault, "FALSE ALARM" if problems else outcome, noticed, problems)


def judge_device(suite: Suite, fault: Fault, full: bool) -> Verdict:
    run = suite.run(fault.name, "--validate", only=[] if full else sample(suite, fault))
    # The driver underneath has bugs of its own, but no fault of the suite is excused.
    own = [case for case in run.failing if case.blame != "driver"]
    failing = own + suite.healthy(fault, (c for c in run.failing if c.blame == "driver"))
    skipped = [case for case in run.cases if case.status == "skip"]
    problems = [str(case) for case in failing] + run.validation_messages
    problems += [f"{case.name}: skipped with no reason" for case in skipped if not case.message]
    if not run.complete:
        problems.append("the run did not finish")
    if len(skipped) == len(run.cases):
        problems.append("no case ran")
    outcome = "FALSE ALARM" if problems else f"clean, {len(skipped)} of {len(run.cases)} skipped"
    return Verdict(fault, outcome, [case.name for case in failing], problems)


def report(verdicts: list[Verdict], full: bool) -> str:
    rows = [("Fault", "Kind", "Outcome", "Quick", "Groups" if full else "First group")]
    for verdict in verdicts:
        groups = dict.fromkeys(name.partition(".")[0] for name in verdict.cases)
        quick = "" if verdict.fault.kind != "wrong" else "yes" if verdict.quick else "no"
        rows.append(
            (verdict.fault.name, verdict.fault.kind, verdict.outcome, quick, " ".join(groups))
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

    for verdict in verdicts:
        if verdict.problems:
            lines += ["", f"{verdict.outcome}: {verdict.fault.name}"]
            lines += [f"  {problem}" for problem in verdict.problems[:5]]
            if len(verdict.problems) > 5:
                lines.append(f"  and {len(verdict.problems) - 5} more")

    lines.append("")
    if wrong := [verdict for verdict in verdicts if verdict.fault.kind == "wrong"]:
        caught = sum(verdict.outcome == "caught" for verdict in wrong)
        quick_count = sum(verdict.quick for verdict in wrong)
        lines.append(
            f"Caught {caught} of {len(wrong)} simulated faults; "
            f"--quick catches {quick_count} ({quick_count / len(wrong):.0%})."
        )
    if others := [verdict for verdict in verdicts if verdict.fault.kind != "wrong"]:
        alarms = sum(bool(verdict.problems) for verdict in others)
        lines.append(f"False alarms on {alarms} of {len(others)} legal drivers.")
    return "\n".join(lines)


def leave_out(
    name: str, suite: Suite, chosen: list[Fault], witnesses: dict[str, str]
) -> list[Fault]:
    group = f"{name}."
    kept = [f for f in chosen if f.name != name and not witnesses.get(f.name, "").startswith(group)]
    cases = [case for case in suite.names if not case.startswith(group)]
    if (kept, cases) == (chosen, suite.names):
        raise InputError(f"--without: '{name}' is no group and no chosen fault")
    suite.names = cases
    suite.quick_names = [case for case in suite.quick_names if not case.startswith(group)]
    return kept


def save_witnesses(known: dict[str, str], verdicts: list[Verdict], quick: list[str]) -> None:
    for verdict in verdicts:
        if verdict.outcome == "caught":
            known[verdict.fault.name] = min(verdict.cases, key=lambda name: name not in quick)
    write_witnesses(known)


def faults(
    names: NamesArgument = None,
    full: Annotated[bool, typer.Option("--full", help="Run the whole suite each time.")] = False,
    list_only: Annotated[bool, typer.Option("--list", help="Print the catalogue.")] = False,
    update_witnesses: Annotated[
        bool,
        typer.Option("--update-witnesses", help="Record the case to try first for each fault."),
    ] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Leave out a fault, or a group and the faults it witnesses."
        ),
    ] = None,
    one_in: Annotated[
        int, typer.Option(min=1, metavar="N", help="Try only every Nth of the chosen faults.")
    ] = 1,
    build: BuildOption = CHECKOUT / "build",
    runner: RunnerOption = None,
    jobs: JobsOption = 2,
) -> None:
    """Show which groups catch each simulated driver fault. Exits 1 on a miss or a false alarm."""
    with reported_errors():
        catalogue = read_catalogue(build)
        if list_only:
            for fault in choose(catalogue, names or []):
                say(f"{fault.name:40}{fault.kind:8}{fault.summary}")
            return
        chosen = choose([f for f in catalogue if f.kind in JUDGED_KINDS], names or [])
        suite = Suite(build, runner)
        witnesses = read_witnesses()
        for name in without or []:
            chosen = leave_out(name, suite, chosen, witnesses)

        def judge(fault: Fault) -> Verdict:
            if fault.kind == "wrong":
                stages = cheapest_first(suite, witnesses.get(fault.name), update_witnesses)
                return judge_wrong(suite, fault, [suite.names] if full else stages, full)
            return (judge_legal if fault.kind == "legal" else judge_device)(suite, fault, full)

        verdicts = []
        with ThreadPoolExecutor(jobs) as pool:
            for verdict in pool.map(judge, chosen[::one_in]):
                verdicts.append(verdict)
                if os.isatty(2):
                    say(f"{verdict.fault.name}: {verdict.outcome}", err=True)
        say(report(verdicts, full))
        if update_witnesses:
            save_witnesses(witnesses, verdicts, suite.quick_names)
        if any(verdict.problems for verdict in verdicts):
            raise typer.Exit(1)
