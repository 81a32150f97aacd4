"""The --out folder: who may write to it, and which run it holds."""

import fcntl
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

from pydantic import BaseModel
from tileproof_report import files, outputs
from tileproof_report.explanation import CAUSES
from tileproof_report.fleet import device_pages
from tileproof_report.fleet.report import FILES as FLEET_FILES
from tileproof_report.folders import MEASUREMENTS, REPLACED_MEASUREMENTS, RESULTS

from tileproof_lab.errors import InputError, LabError
from tileproof_lab.remote.slot import Slot
from tileproof_lab.remote.target import Target

RECORD = "remote.json"
Settings = dict[str, str]  # A hash of each thing that a resumed run must keep.


class _Stage(BaseModel):
    run_id: str  # By this a device tells it from an earlier run into this folder.
    settings: Settings


class _Record(_Stage):
    """Its own id and settings are the suite's."""

    targets: list[str]
    measure: _Stage = _Stage(run_id="", settings={})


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


def _read(file: Path) -> _Record:
    if not file.exists():
        return _Record(run_id="", settings={}, targets=[])
    try:
        record = files.read_json(file, _Record)
        for name in record.targets:
            Target(name)
    except (files.InputError, InputError):
        raise InputError(
            f"{file} is damaged, or not from tileproof; choose another --out"
        ) from None
    return record


@contextmanager
def marked_if_refused(out: Path, names: Sequence[str]) -> Iterator[None]:
    """The files with these names were to be replaced, and must not pass for new ones."""
    try:
        yield
    except LabError as error:
        if names and (out / RECORD).is_file():
            with suppress(LabError, files.InputError), locked(out):
                for target, name in product(_read(out / RECORD).targets, names):
                    slot = Slot(out / Target(target).folder_name, name)
                    slot.require_ours()
                    if slot.file.exists():
                        slot.record_attempt(str(error))
        raise


def _require_ours(out: Path, folders: Sequence[Path]) -> None:
    try:
        outputs.require_ours(out, FLEET_FILES)
        for folder in folders:
            outputs.require_ours(folder, [REPLACED_MEASUREMENTS], like=MEASUREMENTS)
            outputs.require_ours(folder, [CAUSES])
            for name in (RESULTS, MEASUREMENTS):
                Slot(folder, name).require_ours()
    except files.InputError as error:
        raise InputError(str(error)) from error


def _begins_anew(
    out: Path, earlier: _Stage, settings: Settings, *, is_there: bool, resume: bool, overwrite: bool
) -> bool:
    if resume and earlier.settings == settings:
        return False
    if is_there and resume:
        changed = (name for name in settings if settings[name] != earlier.settings.get(name))
        raise InputError(
            f"the run in {out} began with other {' and '.join(changed)}; "
            "repeat its command with --resume added"
        )
    if is_there and not overwrite:
        raise InputError(
            f"{out} holds an earlier run; add --resume to finish it or --overwrite to replace it"
        )
    return True


def begin_explaining(out: Path, targets: Sequence[Target]) -> dict[str, str]:
    """Gives an id that no device has seen, so that each starts from the host's copy."""
    known = _read(out / RECORD).targets
    for target in targets:
        if target.name not in known or not (out / target.folder_name / RESULTS).is_file():
            raise InputError(f"{out} holds no run of {target.name} to explain")
    _require_ours(out, [out / target.folder_name for target in targets])
    return {RESULTS: secrets.token_hex(8)}


def all_targets(out: Path) -> list[Target]:
    return [Target(name) for name in _read(out / RECORD).targets]


def begin(
    out: Path,
    targets: Sequence[Target],
    wanted: Mapping[str, Settings],
    *,
    resume: bool,
    overwrite: bool,
) -> dict[str, str]:
    """Gives the run's id for each file that is wanted. Earlier results stay, marked as earlier."""
    record = _read(out / RECORD)
    known = [Target(name) for name in record.targets]
    for target in targets:
        if target not in known and (out / target.folder_name).exists():
            raise InputError(f"{out / target.folder_name} is in the way; choose another --out")
    folders = {target: out / target.folder_name for target in [*known, *targets]}
    _require_ours(out, list(folders.values()))

    stages = {RESULTS: record, MEASUREMENTS: record.measure}
    anew = []
    for name, settings in wanted.items():
        is_there = any((folder / name).exists() for folder in folders.values())
        flags = {"is_there": is_there, "resume": resume, "overwrite": overwrite}
        if _begins_anew(out, stages[name], settings, **flags):
            anew.append(name)

    # At once, so that no earlier file passes for this run's even if the host dies. But no folder
    # is made before the record knows it.
    for name in anew:
        stages[name].run_id, stages[name].settings = secrets.token_hex(8), wanted[name]
        for target, folder in folders.items():
            if (folder / name).exists():
                reason = "nothing has come from it" if target in targets else "it was not a target"
                Slot(folder, name).record_attempt(f"{target.name}: {reason}")
    record.targets = [target.name for target in folders]
    files.write_text(out / RECORD, record.model_dump_json())
    if anew:
        outputs.withdraw(out, FLEET_FILES)
        device_pages.remove_others(out, [])
    return {name: stages[name].run_id for name in wanted}
