"""`tileproof-report`: its commands, their output and their exit codes."""

import errno
import math
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tileproof_report.advice import advise
from tileproof_report.console import COULD_NOT_FINISH, Program
from tileproof_report.device import report as device_report
from tileproof_report.files import InputError
from tileproof_report.fleet import report as fleet_report
from tileproof_report.fleet.collect import collect
from tileproof_report.gate import report as gate_report
from tileproof_report.gate.comparable import Allowed
from tileproof_report.gate.decision import decide
from tileproof_report.gate.waivers import read_waivers
from tileproof_report.outputs import all_or_none, withdraw
from tileproof_report.record import load
from tileproof_report.text import counted, listed, printable
from tileproof_report.version import version

BLOCKED, BAD_INPUT = 1, 2
_FAULTS_OF_THE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)

app = Program()


def _say(line: str, *, err: bool = False) -> None:
    typer.echo(printable(line), err=err)


def _say_written(files: list[Path]) -> None:
    _say(f"Wrote {listed([str(files[0]), *(file.name for file in files[1:])])}")


@contextmanager
def _reported_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        _say(str(error), err=True)
        raise typer.Exit(BAD_INPUT) from error
    except (OSError, BrokenExecutor) as error:
        path = getattr(error, "filename", None)
        reason = getattr(error, "strerror", None) or error
        _say(f"cannot write {path}: {reason}" if path else f"cannot finish: {reason}", err=True)
        is_the_users = path and getattr(error, "errno", None) not in _FAULTS_OF_THE_DISK
        raise typer.Exit(BAD_INPUT if is_the_users else COULD_NOT_FINISH) from error


def _path(word: str) -> Path:
    """An unset variable in a script must not come to mean the current folder."""
    if not word:
        raise typer.BadParameter("the name is empty")
    return Path(word)


def _print_version(wanted: bool) -> None:
    if wanted:
        _say(f"tileproof-report {version()}")
        raise typer.Exit


def _beside(source: Path) -> Path:
    return source.parent if source.is_file() else source


@app.callback()
def main(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Reports on the result folders of the tileproof Vulkan suite. Needs no GPU."""


@app.command()
def html(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", parser=_path, help="A result folder, or a folder of its shards."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", parser=_path, help="Where to write, if not into DIR."),
    ] = None,
) -> None:
    """Write one device's report: report.html, report.md, junit.xml and results.csv."""
    with _reported_errors():
        record = load(folder, out)
        advice = advise(record)
        written = device_report.write_report(record, advice, out or _beside(folder))
    for line in device_report.terminal_lines(record, advice):
        _say(line)
    _say_written(written)


class _Gate(TyperCommand):
    """An earlier verdict goes first, so that no refusal, crash or kill can leave it standing."""

    def make_context(self, info_name: str | None, args: list[str], *rest: Any, **more: Any) -> Any:
        lenient: dict[str, Any] = more | {"resilient_parsing": True, "ignore_unknown_options": True}
        # The empty word stands in for the value that a last option may lack.
        given = super().make_context(info_name, [*args, ""], *rest, **lenient).params
        candidate = given.get("candidate")
        with suppress(OSError):
            # An unset variable, or an unknown option that comes first, shifts the folders.
            if not candidate or str(given.get("baseline")).startswith("-"):
                words = map(Path, filter(None, reversed(args)))
                candidate = next((word for word in words if word.is_dir()), None)
            if "--help" not in args and (folder := given.get("out") or candidate):
                withdraw(_beside(folder), gate_report.FILES)
        return super().make_context(info_name, args, *rest, **more)


@app.command(cls=_Gate)
def gate(
    baseline: Annotated[
        Path, typer.Argument(metavar="BASELINE_DIR", parser=_path, help="The trusted driver.")
    ],
    candidate: Annotated[
        Path, typer.Argument(metavar="CANDIDATE_DIR", parser=_path, help="The new driver.")
    ],
    waivers: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", parser=_path, help="A TOML file of waivers. May be given several times."
        ),
    ] = None,
    max_slowdown: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT", min=0, help="Block where a timing is clearly slower by more."
        ),
    ] = None,
    allow_different_gpu: Annotated[
        bool, typer.Option("--allow-different-gpu", help="Compare two different GPUs.")
    ] = False,
    allow_different_suite: Annotated[
        bool, typer.Option("--allow-different-suite", help="Compare two builds of the suite.")
    ] = False,
    allow_different_layout: Annotated[
        bool, typer.Option("--allow-different-layout", help="Compare two G-buffer layouts.")
    ] = False,
    allow_dry_runs: Annotated[
        bool, typer.Option("--allow-dry-runs", help="Compare what broke down in two dry runs.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", parser=_path, help="Where to write, if not into CANDIDATE_DIR."
        ),
    ] = None,
) -> None:
    """Compare a driver with a baseline; exit 1 if it is worse. Writes gate.html, .md and .json."""
    if max_slowdown is not None and not math.isfinite(max_slowdown):
        raise typer.BadParameter("must be a finite number", param_hint="--max-slowdown")
    with _reported_errors():
        decision = decide(
            load(baseline, out, is_strict=True),
            load(candidate, out, is_strict=True),
            allowed=Allowed(
                allow_different_gpu, allow_different_suite, allow_different_layout, allow_dry_runs
            ),
            waivers=[waiver for file in waivers or [] for waiver in read_waivers(file)],
            today=datetime.now(UTC).date(),
            max_slowdown=max_slowdown,
        )
        for line in gate_report.terminal_lines(decision):
            _say(line)
        written = gate_report.write_report(decision, out or _beside(candidate))
    _say("")
    _say_written(written)
    _say(f"{decision.headline.upper()}: {decision.summary}")
    raise typer.Exit(BLOCKED if decision.blocking else 0)


@app.command()
def fleet(
    folders: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR...", parser=_path, help="Result folders, or folders that hold them."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", parser=_path, help="Where to write.")],
) -> None:
    """Write a page of many devices, a report on each, and fleet.json for an engine."""
    with _reported_errors(), all_or_none(out, fleet_report.FILES):
        collected = collect(folders, out)
        for problem in collected.problems:
            _say(f"left out: {problem}", err=True)
        for gap in collected.gaps:
            _say(f"incomplete: {gap}", err=True)
        if not collected.summaries:
            raise InputError("no result folder could be read")
        written = fleet_report.write_report(collected, out)
    for line in collected.findings_on_functions:
        _say(line)
    left_out = f"; {len(collected.problems):,} left out" if collected.problems else ""
    _say(f"{counted(len(collected.summaries), 'device report')}{left_out}")
    _say_written(written)
