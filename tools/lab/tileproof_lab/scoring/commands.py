"""`tileproof-lab causes` and `tileproof-lab exploration`."""

from pathlib import Path
from typing import Annotated

import typer

from tileproof_lab.faults import BuildOption, JobsOption, NamesArgument, RunnerOption
from tileproof_lab.programs import CHECKOUT
from tileproof_lab.scoring.causes import EXPLAIN_SECONDS, score_causes
from tileproof_lab.scoring.exploration import FRAMES, SAMPLE, score_exploration
from tileproof_lab.terminal import reported_errors, say

_SAMPLE = typer.Option(min=1, metavar="N", help="Only so many of the faults, drawn by the seed.")
_SeedOption = Annotated[int, typer.Option(min=0, metavar="N", help="Which are drawn.")]
_OutOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="An empty folder that keeps each run's results.")
]


def causes(
    names: NamesArgument = None,
    sample: Annotated[int | None, _SAMPLE] = None,
    pairs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Score so many pairs of faults, each pair at once."),
    ] = None,
    seed: _SeedOption = 0,
    explain_seconds: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long each run may explain.")
    ] = EXPLAIN_SECONDS,
    out: _OutOption = None,
    build: BuildOption = CHECKOUT / "build",
    runner: RunnerOption = None,
    jobs: JobsOption = 2,
) -> None:
    """Score the causes found for simulated faults. Exits 1 under 90%, or if a remedy fails."""
    with reported_errors():
        is_met = score_causes(
            build,
            names or [],
            runner=runner,
            sample=sample,
            pairs=pairs,
            seed=seed,
            explain_seconds=explain_seconds,
            jobs=jobs,
            out=out,
            say=say,
        )
    raise typer.Exit(0 if is_met else 1)


def exploration(
    names: NamesArgument = None,
    sample: Annotated[int, _SAMPLE] = SAMPLE,
    seed: _SeedOption = 0,
    frames: Annotated[
        int, typer.Option(min=1, metavar="N", help="The most frames for each fault.")
    ] = FRAMES,
    out: _OutOption = None,
    build: BuildOption = CHECKOUT / "build",
    runner: RunnerOption = None,
    jobs: JobsOption = 2,
) -> None:
    """Show which simulated faults `tileproof explore` catches alone. Exits 1 under 90%."""
    with reported_errors():
        is_met = score_exploration(
            build,
            names or [],
            runner=runner,
            sample=sample,
            seed=seed,
            frames=frames,
            jobs=jobs,
            out=out,
            say=say,
        )
    raise typer.Exit(0 if is_met else 1)
