"""A run's folder on a device: the host's side of device.sh."""

import io
import tarfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from tileproof_report.files import cause_of

from tileproof_lab.remote.link import DeviceError, Link

ON_DEVICE = "results"

_SCRIPT = files(__package__).joinpath("device.sh").read_text()
_Model = TypeVar("_Model", bound=BaseModel)


def parse(content: bytes, model: type[_Model], name: str) -> _Model | None:
    """None for a file that is missing or torn, which a later poll or start can mend."""
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            return None
        raise DeviceError(f"its {name}: {cause_of(error)}") from error


@dataclass(frozen=True)
class Poll:
    running: bool
    exit_code: int | None  # None also if the run never began, or went down with the device.
    content: bytes  # Of the file that was asked for.


@dataclass(frozen=True)
class Device:
    link: Link
    folder: str
    run_id: str

    def _do(self, *words: str, feed: bytes = b"") -> bytes:
        return self.link.run(["sh", "-c", _SCRIPT, "sh", self.folder, self.run_id, *words], feed)

    def poll(self, name: str) -> Poll:
        line, _, content = self._do("poll", name).partition(b"\n")
        state, _, code = line.partition(b" ")
        return Poll(state == b"running", int(code) if code.isdigit() else None, content)

    def prepare(self, *, keep_results: bool) -> None:
        """Stops and forgets any other run in the folder."""
        self._do("prepare", "with-results" if keep_results else "without-results")

    def push(self, sources: Mapping[str, Path]) -> None:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w", format=tarfile.GNU_FORMAT) as archive:
            for name, source in sources.items():
                content = source.read_bytes()
                member = tarfile.TarInfo(name)
                member.size, member.mode, member.mtime = len(content), 0o755, 86400
                archive.addfile(member, io.BytesIO(content))
        self._do("unpack", feed=packed.getvalue())

    def pull(self, names: Collection[str]) -> dict[str, bytes]:
        """Those of the files that exist."""
        packed = self._do("pack", feed="".join(f"{name}\n" for name in names).encode())
        try:
            with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as archive:
                return {
                    member.name: content.read()
                    for member in archive
                    if member.name in names
                    and member.isfile()
                    and (content := archive.extractfile(member))
                }
        except tarfile.TarError as error:
            raise DeviceError(f"the device's tar wrote a broken archive: {error}") from error

    def check(self, *command: str) -> None:
        self._do("try", *command)

    def start(self, *command: str) -> None:
        self._do("start", *command)

    def halt(self) -> None:
        self._do("halt")

    def remove(self) -> None:
        self._do("remove")
