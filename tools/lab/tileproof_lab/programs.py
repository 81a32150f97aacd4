"""Finding and running the other programs that the commands need."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from tileproof_lab.errors import InputError, ToolError

CHECKOUT = Path(__file__).resolve().parents[3]  # Holds none of its folders when installed.


class ProgramFailedError(ToolError):
    """The program ran and refused its input. The message is all that it printed."""


def find_program(name: str, given: Path | None, folders: Iterable[Path | str]) -> Path:
    """The program that the option named after it gives, or else the first in `folders`."""
    found = shutil.which(given.absolute()) or shutil.which(given) if given else None
    if given and not found:
        raise InputError(f"{given} is not a program")
    found = found or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if not found:
        option = "--runner" if name == "tileproof" else f"--{name}"
        raise ToolError(f"cannot find {name}; put it on the PATH or give {option}")
    return Path(found).absolute()


def find_shader_tool(name: str, given: Path | None) -> Path:
    """The PATH comes last, because a distribution's glslc may be too old for tile images."""
    sdk = [Path(folder) / "bin" for folder in [os.environ.get("VULKAN_SDK")] if folder]
    return find_program(name, given, [CHECKOUT / ".deps/vulkan/bin", *sdk, *os.get_exec_path()])


def run_program(command: Sequence[str | Path], folder: Path | None = None) -> str:
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace"
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        said = (done.stderr + done.stdout).strip()
        raise ProgramFailedError(said or f"{command[0]} ended with status {done.returncode}")
    return done.stdout
