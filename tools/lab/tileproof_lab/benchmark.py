"""`tileproof-lab benchmark`: where a run's time and memory go."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from tileproof_lab.errors import InputError, ToolError
from tileproof_lab.programs import CHECKOUT, find_program
from tileproof_lab.terminal import reported_errors, say

NO_SHADER_CACHE = {"MESA_SHADER_CACHE_DISABLE": "true", "__GL_SHADER_DISK_CACHE": "0"}


def run_once(runner: Path, options: list[str], folder: Path) -> None:
    done = subprocess.run(
        [runner, "run", "--out", folder, *options],
        env=os.environ | NO_SHADER_CACHE,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    # Failing cases take time like any others.
    if done.returncode in (0, 1):
        return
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
    # Here, so that the other commands start without pydantic.
    from tileproof_lab.timed_run import read, summarise

    with reported_errors():
        if folder and (options or runner):
            raise InputError("--results runs nothing, so it takes no --runner or run options")
        if folder:
            say(summarise(read(folder)))
            say("Shader cache      not recorded in a result folder")
            return
        program = find_program("tileproof", runner, [CHECKOUT / "build/bin", *os.get_exec_path()])
        with tempfile.TemporaryDirectory() as temporary:
            run_once(program, options or [], Path(temporary))
            say(summarise(read(Path(temporary))))
        say("Shader cache      off, where the driver is Mesa's or NVIDIA's")
