"""`tileproof-lab golden`. OpenImageIO is slow to load, so only these commands import it."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tileproof_lab.errors import InputError, ToolError
from tileproof_lab.programs import CHECKOUT, find_program
from tileproof_lab.terminal import reported_errors, say

if TYPE_CHECKING:
    from tileproof_lab.golden.store import Images

app = typer.Typer(no_args_is_help=True, help="Keep the golden images equal to the CPU reference's.")

_IN_CHECKOUT = CHECKOUT / "golden"
_DEFAULT_FOLDER = _IN_CHECKOUT if (CHECKOUT / "harness").is_dir() else Path("golden")
Folder = Annotated[
    Path, typer.Option("--golden", metavar="DIR", help="The images.", show_default="golden")
]
Runner = Annotated[Path | None, typer.Option(help="The tileproof program, if it is not found.")]


def _reference(runner: Path | None) -> "Images":
    if not find_spec("OpenImageIO"):
        raise ToolError("the golden commands need OpenImageIO; install tileproof[golden]")
    from tileproof_lab.golden.store import reference_images

    folders = [Path(sys.argv[0]).parent, *map(Path, os.get_exec_path()), CHECKOUT / "build/bin"]
    return reference_images(find_program("tileproof", runner, folders))


def _conclude(folder: Path, fresh: "Images", advice: str) -> None:
    from tileproof_lab.golden.store import problems

    if found := list(problems(folder, fresh)):
        say("\n".join([*found, advice]))
        raise typer.Exit(1)
    say(f"{len(fresh)} golden images are current")


@app.command()
def check(folder: Folder = _DEFAULT_FOLDER, runner: Runner = None) -> None:
    """Exit 1 if an image is stale, missing or extra, or does not match the manifest."""
    with reported_errors():
        advice = "See the change with `golden diff`; if it is meant, run `golden update`."
        _conclude(folder, _reference(runner), advice)


@app.command()
def update(folder: Folder = _DEFAULT_FOLDER, runner: Runner = None) -> None:
    """Rewrite the images that changed, and the manifest."""
    with reported_errors():
        fresh = _reference(runner)
        from tileproof_lab.golden import store

        for change in store.update(folder, fresh):
            say(change)
        _conclude(folder, fresh, "The update cannot put that right; correct it by hand.")


@app.command()
def diff(
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the difference images.")] = Path(
        "results-golden"
    ),
    folder: Folder = _DEFAULT_FOLDER,
    runner: Runner = None,
) -> None:
    """Measure and draw how the reference differs from the images. Exits 1 if it does."""
    with reported_errors():
        fresh = _reference(runner)
        from tileproof_lab.golden.images import DIFFERENCE_GAIN, is_signed, write_image
        from tileproof_lab.golden.store import differences

        found = list(differences(folder, fresh))
        drawn = [name for name, _, image in found if image is not None]
        for file in (
            out / f"{n}.{kind}.png" for n in drawn for kind in ("reference", "difference")
        ):
            if file.exists() and not is_signed(file):
                raise InputError(f"{file} was not written by tileproof; choose another --out")
        for name, problem, image in found:
            say(f"{name}: {problem}")
            if image is not None:
                out.mkdir(parents=True, exist_ok=True)
                write_image(out / f"{name}.reference.png", fresh[name])
                write_image(out / f"{name}.difference.png", image)
                say(f"  {out / name}.difference.png shows it {DIFFERENCE_GAIN} times brighter")
        if found:
            raise typer.Exit(1)
        say(f"{len(fresh)} golden images equal the reference's")
