"""The host's copy of one device's result folder. It is whole at every moment."""

import re
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, Field, model_validator
from tileproof_report.case import Case
from tileproof_report.folders import MEASUREMENTS, REPLACED_MEASUREMENTS, RESULTS
from tileproof_report.results import Outcomes, Rendering

from tileproof_lab.remote.device import ON_DEVICE, Device, parse
from tileproof_lab.remote.link import DeviceError
from tileproof_lab.remote.slot import Slot, write_into

_FILES_PER_PULL = 500  # They share one command line on the device.
# A device may name nothing outside its own folder.
_EVIDENCE_PATH = re.compile(r"images(/[\w+-][\w.+-]*)+")


class _Run(BaseModel):
    stopped: str | None
    rendering: Rendering | None = None


class Results(Outcomes):
    """As much of results.json as it takes to follow a run."""

    run: _Run
    device: dict[str, object] | None = None
    halfway: list[Case] = Field(default_factory=list)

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
    def laps(self) -> int:
        """How often the run goes through its cases: once for each mode of rendering."""
        return max(len(self.run.rendering.modes), 1) if self.run.rendering else 1

    @property
    def done(self) -> int:
        """A case counts once for each mode that it has run in."""
        return sum(len(case.modes) or self.laps for case in self.cases + self.halfway)

    @property
    def evidence(self) -> dict[str, int]:
        """Each file, with the modes that its case has run in. The next may write it anew."""
        return {
            name: len(case.modes)
            for case in self.cases + self.halfway
            for name in (*case.images.values(), case.values, case.frame)
            if name
        }


class Mirror:
    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self.results: Results | None = None
        # The device's own file replaces a copy that cannot be read.
        with suppress(OSError, DeviceError):
            self.results = parse(slot.current(), Results, RESULTS)

    @property
    def done(self) -> int:
        return self.results.done if self.results else 0

    def update(self, device: Device, content: bytes) -> bool:
        """Takes the device's results.json, unless it is missing, torn or behind this copy."""
        results = parse(content, Results, RESULTS)
        if not results or results.done < self.done:
            return False
        if not self.results:
            if self._slot.is_outdated() and not results.device:
                return False  # No device has opened, so the earlier results stay.
            self._make_room(content)
        new = results.evidence.items() - (self.results.evidence if self.results else {}).items()
        wanted = [f"{ON_DEVICE}/{name}" for name, _ in sorted(new)]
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
