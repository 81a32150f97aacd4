"""`tileproof-lab`: the list of its commands."""

from typing import Annotated

import typer
from tileproof_report.console import Program
from tileproof_report.version import version

from tileproof_lab.benchmark import benchmark
from tileproof_lab.faults import faults
from tileproof_lab.golden.commands import app as golden
from tileproof_lab.layout.commands import app as layout
from tileproof_lab.mutants import mutants
from tileproof_lab.remote.command import remote
from tileproof_lab.scoring.commands import causes, exploration

app = Program()
app.add_typer(layout, name="layout")
app.add_typer(golden, name="golden")
app.command()(faults)
app.command()(mutants)
app.command()(causes)
app.command()(exploration)
app.command(context_settings={"ignore_unknown_options": True})(remote)
app.command()(benchmark)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"tileproof-lab {version()}")
        raise typer.Exit


@app.callback()
def main(
    _: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Host-side tools of the tileproof Vulkan suite."""
