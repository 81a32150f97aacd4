"""`tileproof-lab benchmark`: where a run's time and memory go."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from pydantic import BaseModel, Field
from tileproof_report import files, results

from tileproof_lab.errors import InputError, ToolError
from tileproof_lab.programs import CHECKOUT, find_program
from tileproof_lab.terminal import reported_errors, say

NO_SHADER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}

_Amount = Annotated[float, Field(ge=0, le=1e18)]


class Time(BaseModel):
    seconds: _Amount
    cpu_seconds: _Amount


class Phases(BaseModel):
    compile: Time = Field(title="driver compile")
    gpu: Time = Field(title="GPU")
    reference: Time
    comparison: Time
    output: Time


class Selection(results.Selection, frozen=True):
    repeat: int = Field(ge=1)


class Run(Time):
    peak_memory_bytes: _Amount
    phases: Phases
    jobs: int
    selection: Selection


class TimedResults(results.Header):
    complete: bool
    run: Run
    cases: list[results.Case]


def read(folder: Path) -> TimedResults:
    file = folder if folder.is_file() else folder / "results.json"
    try:
        timed = files.read_json(file, TimedResults)
    except files.InputError as error:
        raise InputError(str(error)) from error
    if not timed.complete or timed.run.cpu_seconds == 0:
        raise ToolError(f"{file}: the run did not finish, so its times say nothing")
    return timed


def summarise(timed: TimedResults) -> str:
    run, phases = timed.run, timed.run.phases
    # A skip takes no time, and would flatter the mean.
    ran = [case for case in timed.cases if case.status != "skip"]
    if not ran or not timed.device:
        raise ToolError("no case ran, so there is nothing to time")
    device, repeat = timed.device, run.selection.repeat

    def row(title: str, seconds: str, cpu: float) -> str:
        return f"{title:16}{seconds:>10}{cpu:13.2f}{cpu / run.cpu_seconds:10.1%}"

    own = sum(each.cpu_seconds for each in (phases.reference, phases.comparison, phases.output))
    rest = run.cpu_seconds - sum(time.cpu_seconds for _, time in phases)
    return "\n".join(
        [
            f"{device.name} ({device.driver_name} {device.driver_info})",
            *([f"SIMULATED: {device.simulation}"] if device.simulation else []),
            *([f"Layers: {', '.join(device.layers)}"] if device.layers else []),
            f"{len(ran):,} cases ran, {sum(case.failing for case in ran):,} of them failing, and "
            f"{len(timed.cases) - len(ran):,} were skipped; --jobs {run.jobs} --repeat {repeat}",
            "",
            f"{'':16}{'seconds':>10}{'CPU seconds':>13}{'of CPU':>10}",
            *(
                row(Phases.model_fields[name].title or name, f"{t.seconds:.2f}", t.cpu_seconds)
                for name, t in phases
            ),
            row("the rest", "", max(rest, 0)),
            "Seconds are summed over threads. The rest is the driver's own threads, start-up, and",
            "building frames. Own share is reference, comparison and output.",
            "",
            f"Wall time         {run.seconds:.2f} s",
            f"Mean per case     {1000 * run.seconds / (len(ran) * repeat):.2f} ms",
            f"Own share of CPU  {own / run.cpu_seconds:.1%}",
            f"Peak memory       {run.peak_memory_bytes / 1e6:,.0f} MB",
        ]
    )


def run_once(runner: Path, options: list[str]) -> TimedResults:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [runner, "run", "--out", folder, *options],
            env=os.environ | NO_SHADER_CACHE,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        # Failing cases take time like any others.
        if done.returncode in (0, 1):
            return read(Path(folder))
    said = (done.stderr.strip() or done.stdout.strip()).rpartition("\n")[2]
    raise (InputError if done.returncode == InputError.exit_code else ToolError)(
        said or f"{runner} ended with status {done.returncode}"
    )


def benchmark(
    options: Annotated[
        list[str] | None,
        typer.Argument(metavar="[-- RUN OPTIONS]", help="For `tileproof run`, such as --quick."),
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option("--results", metavar="DIR", help="Summarise this folder, and run nothing."),
    ] = None,
    runner: Annotated[Path | None, typer.Option(help="Another tileproof program.")] = None,
) -> None:
    """Time a run with the driver's shader cache off, and split the time by phase."""
    with reported_errors():
        if folder and (options or runner):
            raise InputError("--results runs nothing, so it takes no --runner or run options")
        if folder:
            say(summarise(read(folder)))
            say("Shader cache      not recorded in a result folder")
            return
        program = find_program("tileproof", runner, [CHECKOUT / "build/bin", *os.get_exec_path()])
        say(summarise(run_once(program, options or [])))
        say("Shader cache      off, where the driver is Mesa's or NVIDIA's")
