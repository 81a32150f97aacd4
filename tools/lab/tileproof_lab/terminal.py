"""Printing, and ending a command with one clear message and the right exit code."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from tileproof_lab.errors import InputError, LabError


def say(text: str, *, err: bool = False) -> None:
    """Control characters from a user's file are shown, not obeyed."""
    shown = (c if c == "\n" or c.isprintable() else ascii(c)[1:-1] for c in text)
    typer.echo("".join(shown), err=err)


@contextmanager
def reported_errors() -> Iterator[None]:
    try:
        yield
    except LabError as error:
        say(str(error), err=True)
        raise typer.Exit(error.exit_code) from error
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error), err=True)
        raise typer.Exit(InputError.exit_code) from error
