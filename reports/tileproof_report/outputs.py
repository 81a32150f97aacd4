"""Writing and removing our own files, and never another tool's of the same name."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

from tileproof_report.files import InputError, write_text

_TELLING_BYTES = 64 * 1024


@cache
def _signatures() -> dict[str, str]:
    """By a file's name, what its first bytes hold. The runner reads these too, as POSIX EREs."""
    table: dict[str, str] = json.loads(files(__package__).joinpath("own_files.json").read_bytes())
    return table


def is_ours(file: Path, like: str = "") -> bool:
    """`like` names its kind, if its own name does not."""
    signature = _signatures().get(like or file.name)
    if not signature or not file.is_file():
        return False
    with file.open("rb") as stream:
        start = stream.read(_TELLING_BYTES).removeprefix(BOM_UTF8)
    # A full disk can leave ours empty, and a power cut full of zeros.
    return not start.strip(b"\0") or bool(re.search(signature.encode(), start, re.DOTALL))


def require_ours(folder: Path, names: Iterable[str], like: str = "") -> None:
    for file in (folder / name for name in names):
        if file.exists() and not is_ours(file, like):
            raise InputError(
                f"{file} was not written by tileproof, and is left as it is; choose another --out"
            )


def withdraw(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        if is_ours(folder / name):
            (folder / name).unlink(missing_ok=True)


@contextmanager
def all_or_none(folder: Path, names: Iterable[str]) -> Iterator[None]:
    """Where writing fails, no mixture of new and earlier files is left."""
    names = list(names)
    require_ours(folder, names)
    try:
        yield
    except InputError:
        raise
    except BaseException:
        with suppress(OSError):
            withdraw(folder, names)
        raise


def write_all(folder: Path, texts: dict[str, str]) -> list[Path]:
    with all_or_none(folder, texts):
        for name, text in texts.items():
            write_text(folder / name, text)
    return [folder / name for name in texts]
