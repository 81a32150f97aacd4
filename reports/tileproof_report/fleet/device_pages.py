"""The names of a fleet's reports, and which files in their folder are the fleet's to touch."""

import hashlib
import re
from collections.abc import Collection, Hashable
from pathlib import Path

from tileproof_report.drivers import device_title, driver_title
from tileproof_report.files import InputError
from tileproof_report.outputs import is_ours
from tileproof_report.results import Device

_FOLDER = "devices"
_DIGITS = 12
# A report that a user has saved there under a name of their own is theirs.
_NAME = re.compile(rf"[a-z0-9-]*-[0-9a-f]{{{_DIGITS}}}\.html")


def name_of(device: Device | None, identity: Hashable) -> str:
    """Relative to the fleet's page."""
    title = f"{device_title(device)} {driver_title(device)}".lower()
    slug = "-".join(re.findall("[a-z0-9]+", title))[:60]
    return f"{_FOLDER}/{slug}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:_DIGITS]}.html"


def require_room(out: Path, names: Collection[str]) -> None:
    folder = out / _FOLDER
    in_the_way = [folder] if folder.exists() and not folder.is_dir() else []
    files = (out / name for name in names)
    in_the_way += [file for file in files if file.exists() and not is_ours(file, "report.html")]
    if in_the_way:
        raise InputError(
            f"{in_the_way[0]} was not written by tileproof, and is left as it is; "
            "choose another --out"
        )


def remove_others(out: Path, names: Collection[str]) -> None:
    kept = {out / name for name in names}
    for file in (out / _FOLDER).iterdir():
        if file not in kept and _NAME.fullmatch(file.name) and is_ours(file, "report.html"):
            file.unlink(missing_ok=True)
