"""`tileproof-lab remote`: its command line."""

import math
import os
import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from tileproof_lab.errors import InputError, ToolError
from tileproof_lab.programs import CHECKOUT, find_program
from tileproof_lab.remote.target import SCHEMES, Target
from tileproof_lab.terminal import reported_errors

_GOES_WITHOUT = {
    "--explain": "--explore --frame --caselist --split --measure --resume --overwrite",
    "--explore": "--frame --caselist --layout --measure-only",
    "--frame": "--caselist --layout --split --measure",
    "--resume": "--overwrite",
}


def _sort_words(words: list[str]) -> tuple[list[Target], list[str]]:
    """The targets, and the options that this command does not know, which are the runner's."""
    names = list(takewhile(lambda word: not word.startswith("-"), words))
    rest = words[len(names) :]
    names += [word for word in rest if word.startswith(SCHEMES)]
    if not names:
        raise InputError("name at least one target: adb:SERIAL or ssh:HOST")
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is named twice")
    targets = [Target(name) for name in names]
    for target in targets:
        if not shutil.which(target.program):
            raise ToolError(f"cannot find {target.program}, which {target.name} needs")
    return targets, [word for word in rest if not word.startswith(SCHEMES)]


def _given(options: list[str], names: set[str]) -> list[str]:
    """The options with these names, and their values."""
    words = []
    for index, word in enumerate(options):
        if word.partition("=")[0] in names:
            words += options[index : index + (1 if "=" in word else 2)]
    return words


def _options_of_measure(given: str, options: list[str], *, is_alone: bool) -> list[str]:
    try:
        own = shlex.split(given)
    except ValueError as error:
        raise InputError(f"--measure-options: {error}") from error
    names = {word.partition("=")[0] for word in own}
    if taken := names & {"--out", "--layout", "--device", "--overwrite"}:
        raise InputError(f"give {min(taken)} to remote itself, and not in --measure-options")
    if is_alone:
        return [*options, *own]
    return [*_given(options, {"--device", "--timeout"} - names), *own]


def _refuse_mixtures(given: dict[str, object]) -> None:
    for option, others in _GOES_WITHOUT.items():
        for other in others.split() if given[option] else ():
            if given[other]:
                raise InputError(f"give {option} or {other}, not both")


def remote(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="TARGET... [RUN OPTIONS]",
            help="adb:SERIAL or ssh:HOST, and any options of `tileproof run`.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the results and the fleet page.")],
    runner: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="The runner to push. Given several, a device gets the first that works on it.",
            show_default="this machine's",
        ),
    ] = None,
    split: Annotated[
        bool, typer.Option("--split", help="Give each device one shard of the cases.")
    ] = False,
    measure: Annotated[
        bool, typer.Option("--measure", help="Measure each device after its suite.")
    ] = False,
    measure_only: Annotated[
        bool,
        typer.Option("--measure-only", help="Run no suite. Other options are then measure's."),
    ] = False,
    measure_options: Annotated[
        str | None,
        typer.Option(metavar="WORDS", help="For `tileproof measure`. Implies --measure."),
    ] = None,
    explore: Annotated[
        bool,
        typer.Option("--explore", help="Run random frames. Other options are then explore's."),
    ] = False,
    explain: Annotated[
        bool,
        typer.Option("--explain", help="Explain the run in DIR. Other options are then explain's."),
    ] = False,
    frame: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One saved frame, to push and judge.")
    ] = None,
    caselist: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A list of cases, to push and run.")
    ] = None,
    layout: Annotated[
        Path | None, typer.Option(metavar="BUNDLE", help="Your own layout, to push and test.")
    ] = None,
    env: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable for the runner.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Finish the run in DIR.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the run in DIR.")] = False,
    wait: Annotated[
        float, typer.Option(metavar="SECONDS", min=0, help="How long a lost device is waited for.")
    ] = 300,
    device_folder: Annotated[
        str | None,
        typer.Option(
            metavar="DIR",
            help="Where to work on the devices.",
            show_default="/data/local/tmp for adb, /var/tmp for ssh",
        ),
    ] = None,
    ssh_config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="In place of ~/.ssh/config.")
    ] = None,
) -> None:
    """Test and measure many devices at once, and write their fleet page."""
    from tileproof_report.folders import MEASUREMENTS, RESULTS

    from tileproof_lab.remote.explain_session import ExplainSession
    from tileproof_lab.remote.out_folder import marked_if_refused
    from tileproof_lab.remote.rack import Rack
    from tileproof_lab.remote.session import Job
    from tileproof_lab.remote.suite_session import ExploreSession, SuiteSession

    measures = measure or measure_only or measure_options is not None
    wanted = [RESULTS] * (not measure_only) + [MEASUREMENTS] * measures
    replaced = wanted if overwrite and not (resume or explain) else []
    with reported_errors(), marked_if_refused(out, replaced):
        targets, options = _sort_words(words)
        if split and _given(options, {"--shard"}):
            raise InputError("give --split or --shard, not both")
        if measure_only and (split or caselist):
            raise InputError("--measure-only runs no cases, so it takes no --split or --caselist")
        _refuse_mixtures(
            {
                "--explain": explain,
                "--explore": explore,
                "--frame": frame,
                "--caselist": caselist,
                "--layout": layout,
                "--split": split,
                "--measure": measures,
                "--resume": resume,
                "--overwrite": overwrite,
                "--measure-only": measure_only,
            }
        )
        if frame and frame.resolve().is_relative_to(out.resolve()):
            raise InputError(f"{frame} lies in {out}, where this run could replace it")
        if measures and "--dry-run" in options:
            raise InputError("measuring judges pictures, so it cannot go with --dry-run")
        measuring = _options_of_measure(measure_options or "", options, is_alone=measure_only)
        if math.isnan(wait):
            raise InputError("--wait needs a number of seconds")
        if device_folder is not None and not device_folder.startswith("/"):
            raise InputError("--device-folder needs a path that starts with /")
        for variable in env or []:
            if not re.match(r"[A-Za-z_][A-Za-z0-9_]*=", variable):
                raise InputError(f"--env needs NAME=VALUE, not '{variable}'")

        here = [str(CHECKOUT / "build/bin"), *os.get_exec_path()]
        runners = runner or [find_program("tileproof", None, here)]
        given = {"caselist": caselist, "layout": layout, "frame": frame}
        inputs = {name: file for name, file in given.items() if file}
        for file in (*runners, *inputs.values(), ssh_config):
            if file and not file.is_file():
                raise InputError(f"{file}: {'not a file' if file.exists() else 'no such file'}")

        def job(own: list[str], pushed: dict[str, Path]) -> Job:
            naming = [f"--{name}={name}" for name in pushed]
            return Job(runners, pushed, env or [], [*own, *naming], wait)

        suite = None if measure_only else job(options, inputs)
        measurement = None
        if measures:
            measurement = job(measuring, {"layout": layout} if layout else {})
        kind = ExplainSession if explain else ExploreSession if explore else SuiteSession
        rack = Rack(targets, suite, kind, measurement, out, split, device_folder, ssh_config)
        raise typer.Exit(rack.run(resume=resume, overwrite=overwrite))
