"""One result file in a device's folder on the host, and the attempt that stands beside it.

While the attempt is there the file is an earlier run's, and the gate blocks on the folder.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError
from tileproof_report import outputs
from tileproof_report.folders import ATTEMPTS
from tileproof_report.gate.report import FILES as GATE_FILES
from tileproof_report.record import identity
from tileproof_report.results import Attempt, Header

from tileproof_lab.remote.device import ON_DEVICE, Device
from tileproof_lab.remote.progress import one_line
from tileproof_lab.writing import write_if_changed

_FILES_PER_PULL = 500  # They share one command line on the device.
_REPORTS = ("report.html", "report.md", "junit.xml", "results.csv", *GATE_FILES)


def _identity(content: bytes) -> Hashable:
    try:
        return identity(Header.model_validate_json(content))
    except ValidationError:
        return None


def write_into(folder: Path, name: str, content: bytes) -> None:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    write_if_changed(folder / name, content)


@dataclass(frozen=True)
class Slot:
    folder: Path
    name: str

    @property
    def file(self) -> Path:
        return self.folder / self.name

    @property
    def _attempt(self) -> Path:
        return self.folder / ATTEMPTS[self.name]

    def require_ours(self) -> None:
        outputs.require_ours(self.folder, [self.name, self._attempt.name])

    def current(self) -> bytes:
        """Empty until this run has brought the file home."""
        return self.file.read_bytes() if self.file.exists() and not self._attempt.exists() else b""

    def is_outdated(self) -> bool:
        return self.file.exists() and self._attempt.exists()

    def is_of_another_driver_than(self, content: bytes) -> bool:
        return self.file.exists() and _identity(self.file.read_bytes()) != _identity(content)

    def record_attempt(self, reason: str) -> None:
        started = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        attempt = Attempt(format=1, started=started, reason=one_line(reason))
        write_into(self.folder, self._attempt.name, f"{attempt.model_dump_json()}\n".encode())
        outputs.withdraw(self.folder, GATE_FILES)

    def bring(self, device: Device, names: Sequence[str]) -> None:
        """Copies those of the device's results that exist."""
        wanted = [f"{ON_DEVICE}/{name}" for name in names]
        for first in range(0, len(wanted), _FILES_PER_PULL):
            for name, file in device.pull(wanted[first : first + _FILES_PER_PULL]).items():
                write_into(self.folder, name.removeprefix(f"{ON_DEVICE}/"), file)

    def to_push(self, names: Iterable[str]) -> dict[str, Path]:
        files = {f"{ON_DEVICE}/{name}": self.folder / name for name in names}
        return {name: file for name, file in files.items() if file.is_file()}

    def withdraw_reports(self) -> None:
        outputs.withdraw(self.folder, _REPORTS)

    def fill(self, content: bytes) -> None:
        self.withdraw_reports()
        write_into(self.folder, self.name, content)
        self._attempt.unlink(missing_ok=True)
