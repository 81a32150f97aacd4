"""The host's copy of one device's result folder. It is whole at every moment."""

import re
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, model_validator
from tileproof_report.folders import MEASUREMENTS, REPLACED_MEASUREMENTS, RESULTS
from tileproof_report.results import Outcomes

from tileproof_lab.remote.device import ON_DEVICE, Device, parse
from tileproof_lab.remote.link import DeviceError
from tileproof_lab.remote.slot import Slot, write_into

_FILES_PER_PULL = 500  # They share one command line on the device.
# A device may name nothing outside its own folder.
_EVIDENCE_PATH = re.compile(r"images(/[\w+-][\w.+-]*)+")


class _Run(BaseModel):
    stopped: str | None


class Results(Outcomes):
    """As much of results.json as it takes to follow a run."""

    run: _Run
    device: dict[str, object] | None = None

    @model_validator(mode="after")
    def _evidence_is_within_the_folder(self) -> Self:
        for name in self.evidence:
            if not _EVIDENCE_PATH.fullmatch(name):
                raise ValueError(f"{name} is not a file among its images")
        return self

    @property
    def failing(self) -> int:
        return sum(case.failing for case in self.cases)

    @property
    def checked(self) -> int:
        return sum(case.status != "skip" for case in self.cases)

    @property
    def evidence(self) -> set[str]:
        files = ((*case.images.values(), case.values, case.frame) for case in self.cases)
        return {name for names in files for name in names if name}


class Mirror:
    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self.results: Results | None = None
        # The device's own file replaces a copy that cannot be read.
        with suppress(OSError, DeviceError):
            self.results = parse(slot.current(), Results, RESULTS)

    @property
    def done(self) -> int:
        return len(self.results.cases) if self.results else 0

    def update(self, device: Device, content: bytes) -> bool:
        """Takes the device's results.json, unless it is missing, torn or behind this copy."""
        results = parse(content, Results, RESULTS)
        if not results or len(results.cases) < self.done:
            return False
        if not self.results:
            if self._slot.is_outdated() and not results.device:
                return False  # No device has opened, so the earlier results stay.
            self._make_room(content)
        new = results.evidence - (self.results.evidence if self.results else set())
        wanted = [f"{ON_DEVICE}/{name}" for name in sorted(new)]
        for first in range(0, len(wanted), _FILES_PER_PULL):
            for name, file in device.pull(wanted[first : first + _FILES_PER_PULL]).items():
                write_into(self._slot.folder, name.removeprefix(f"{ON_DEVICE}/"), file)
        self._slot.fill(content)
        self.results = results
        return True

    def _make_room(self, content: bytes) -> None:
        """Removes an earlier run's pictures, and sets aside measurements of another driver."""
        folder = self._slot.folder
        measurements = Slot(folder, MEASUREMENTS)
        if measurements.is_of_another_driver_than(content):
            if not (self._slot.is_outdated() or measurements.is_outdated()):
                raise DeviceError(
                    f"{folder} holds the measurements of another driver or build; "
                    "add --measure and --overwrite, or choose another --out"
                )
            measurements.file.replace(folder / REPLACED_MEASUREMENTS)
        earlier = None
        with suppress(FileNotFoundError, DeviceError):
            earlier = parse(self._slot.file.read_bytes(), Results, RESULTS)
        for name in earlier.evidence if earlier else ():
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # Until the last of its files has gone.
                (folder / name).parent.rmdir()
