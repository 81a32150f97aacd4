"""A run's own record of its time and memory, and a summary of it."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field
from tileproof_report import files, results

from tileproof_lab.errors import InputError, ToolError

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


class TimedResults(results.Outcomes, results.Header):
    run: Run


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
