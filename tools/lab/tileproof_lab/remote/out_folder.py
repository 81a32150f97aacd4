"""The --out folder: who may write to it, and which run it holds."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel, ValidationError

from tileproof_lab.errors import InputError
from tileproof_lab.remote.mirror import RESULTS
from tileproof_lab.remote.target import Target

RECORD = "remote.json"


class _Record(BaseModel):
    run_id: str
    targets: list[str]
    settings: dict[str, str]  # A hash of each thing that a resumed run must keep.


@contextmanager
def locked(out: Path) -> Iterator[None]:
    out.mkdir(parents=True, exist_ok=True)
    folder = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is writing to {out}") from None
        yield
    finally:
        os.close(folder)


def _read(file: Path) -> _Record | None:
    try:
        return _Record.model_validate_json(file.read_bytes()) if file.exists() else None
    except ValidationError:
        raise InputError(f"{file} is damaged; choose another --out") from None


def _remove_run(out: Path, targets: Sequence[Target], *, with_page: bool) -> None:
    for target in targets:
        if (out / target.folder_name).exists():
            shutil.rmtree(out / target.folder_name)
    if with_page:
        for file in (out / "index.html", out / "fleet.json", *out.glob("devices/*.html")):
            file.unlink(missing_ok=True)


def begin(
    out: Path, targets: Sequence[Target], settings: dict[str, str], *, resume: bool, overwrite: bool
) -> str:
    """Returns the run's id, by which a device tells it from an earlier run into this folder."""
    earlier = _read(out / RECORD)
    known = [Target(name) for name in earlier.targets] if earlier else []
    for target in targets:
        if target not in known and (out / target.folder_name).exists():
            raise InputError(f"{out / target.folder_name} is in the way; choose another --out")

    run_id = secrets.token_hex(8)
    has_results = any((out / target.folder_name / RESULTS).exists() for target in known)
    if earlier and resume and earlier.settings == settings:
        run_id = earlier.run_id
    elif earlier and has_results and resume:
        changed = (name for name in settings if settings[name] != earlier.settings.get(name))
        raise InputError(
            f"the run in {out} began with other {' and '.join(changed)}; "
            "repeat its command with --resume added"
        )
    elif has_results and not overwrite:
        raise InputError(
            f"{out} holds an earlier run; add --resume to finish it or --overwrite to replace it"
        )
    else:
        _remove_run(out, known, with_page=has_results)
        known = []

    names = list(dict.fromkeys(target.name for target in [*known, *targets]))
    draft = out / f"{RECORD}.new"
    draft.write_text(_Record(run_id=run_id, targets=names, settings=settings).model_dump_json())
    draft.replace(out / RECORD)
    return run_id
