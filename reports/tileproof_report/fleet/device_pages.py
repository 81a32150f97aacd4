"""The names of a fleet's reports, and which files in their folder are the fleet's to touch."""

import hashlib
import re
from collections.abc import Collection, Hashable
from pathlib import Path

from tileproof_report.drivers import device_title, driver_title
from tileproof_report.outputs import is_ours, require_ours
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
    if not (out / _FOLDER).is_dir():
        require_ours(out, [_FOLDER])
    require_ours(out, names, like="report.html")


def remove_others(out: Path, names: Collection[str]) -> None:
    kept = {out / name for name in names}
    for file in out.glob(f"{_FOLDER}/*"):
        if file not in kept and _NAME.fullmatch(file.name) and is_ours(file, "report.html"):
            file.unlink(missing_ok=True)
