"""`tileproof-lab mutants`: which instructions the suite holds, and whether it notices a swap."""

import os
import textwrap
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

import typer

from tileproof_lab.errors import ToolError
from tileproof_lab.faults import BuildOption, JobsOption, RunnerOption, Verdict, judge_wrong
from tileproof_lab.programs import CHECKOUT
from tileproof_lab.simulation import Fault, Suite, choose, read_catalogue, read_layer_table
from tileproof_lab.terminal import reported_errors, say

COUNTER = "count_instructions"
FIRST_GROUP = "Shader."
RECENT_CATCHERS = 3
FAMILIES = {"core": "common opcodes", "extended": "GLSL.std.450 instructions"}


@dataclass(frozen=True)
class Instruction:
    name: str
    family: str
    mutant: str  # Empty where it has no behaviour to swap.


@dataclass(frozen=True)
class Part:
    """Some of the suite's cases, and the instructions that they hand to the driver."""

    cases: list[str]
    holds: set[str]


def count(suite: Suite) -> list[Part]:
    first = [name for name in suite.names if name.startswith(FIRST_GROUP)]
    rest = [name for name in suite.names if not name.startswith(FIRST_GROUP)]
    parts = []
    for cases in filter(None, [first, rest]):
        run = suite.run(COUNTER, only=cases)
        if not run.complete:
            raise ToolError("the run that counts instructions did not finish")
        suite.remember_health("", run.cases)
        parts.append(Part(cases, run.logged))
    return parts


def judge(suite: Suite, mutant: Fault, parts: list[Part], catchers: list[str]) -> Verdict:
    # Like instructions share a case, and their mutants come one after another.
    recent = [name for name in dict.fromkeys(catchers[::-1]) if name in parts[0].cases]
    stages = [recent[:RECENT_CATCHERS], *(part.cases for part in parts)]
    verdict = judge_wrong(suite, mutant, stages, full=False)
    catchers += verdict.cases[:1]
    return verdict


def listed(title: str, names: list[str]) -> list[str]:
    text = f"{title}: {', '.join(names)}" if names else ""
    return textwrap.wrap(text, 100, subsequent_indent="  ")


def report_counts(instructions: list[Instruction], held: set[str]) -> str:
    lines = []
    for key, title in FAMILIES.items():
        names = [instruction.name for instruction in instructions if instruction.family == key]
        missing = [name for name in names if name not in held]
        lines.append(f"The suite holds {len(names) - len(missing)} of {len(names)} {title}.")
        lines += listed("Missing", missing)
    return "\n".join(lines)


def report_verdicts(verdicts: list[Verdict], not_run: list[str], unswapped: list[str]) -> str:
    survivors = [verdict for verdict in verdicts if not verdict.cases]
    lines = [""]
    for verdict in verdicts:
        if verdict.cases:
            lines.append(f"{verdict.fault.name:40}caught by {verdict.cases[0]}")
    for verdict in survivors:
        lines.append(f"SURVIVED: {verdict.fault.name}")
        lines += [f"  {problem}" for problem in verdict.problems[:5]]
    lines.append("")
    lines += listed("Not run, since no case holds the instruction", not_run)
    lines += listed("No mutant", unswapped)
    lines.append(f"Caught {len(verdicts) - len(survivors)} of {len(verdicts)} mutants.")
    return "\n".join(lines)


def mutants(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Mutants or globs, such as 'swap.OpF*'.", show_default="all"),
    ] = None,
    count_only: Annotated[
        bool, typer.Option("--count", help="Only count the instructions.")
    ] = False,
    build: BuildOption = CHECKOUT / "build",
    runner: RunnerOption = None,
    jobs: JobsOption = 2,
) -> None:
    """Count the suite's SPIR-V instructions, and swap each in turn. Exits 1 on a survivor."""
    with reported_errors():
        instructions = [Instruction(*row) for row in read_layer_table(build, "instructions.tsv")]
        catalogue = [fault for fault in read_catalogue(build) if fault.kind == "mutant"]
        chosen = {fault.name: fault for fault in choose(catalogue, names or [])}
        suite = Suite(build, runner)
        parts = count(suite)
        held = {name for part in parts for name in part.holds}
        say(report_counts(instructions, held))
        if count_only:
            return

        catchers: list[str] = []

        def judge_one(instruction: Instruction) -> Verdict:
            holding = [part for part in parts if instruction.name in part.holds]
            verdict = judge(suite, chosen[instruction.mutant], holding, catchers)
            if os.isatty(2):
                say(f"{instruction.mutant}: {verdict.outcome}", err=True)
            return verdict

        wanted = [instruction for instruction in instructions if instruction.mutant in chosen]
        with ThreadPoolExecutor(jobs) as pool:
            verdicts = list(pool.map(judge_one, (i for i in wanted if i.name in held)))
        not_run = [i.mutant for i in wanted if i.name not in held]
        say(report_verdicts(verdicts, not_run, [i.name for i in instructions if not i.mutant]))
        if not all(verdict.cases for verdict in verdicts):
            raise typer.Exit(1)
