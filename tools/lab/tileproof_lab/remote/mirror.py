"""The host's copy of one device's result folder. It is whole at every moment."""

import re
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, Field, model_validator
from tileproof_report.case import Case
from tileproof_report.explanation import outline_of
from tileproof_report.folders import MEASUREMENTS, REPLACED_MEASUREMENTS, RESULTS
from tileproof_report.results import Outcomes, Rendering

from tileproof_lab.remote.causes_mirror import CausesMirror
from tileproof_lab.remote.device import Device, parse
from tileproof_lab.remote.link import DeviceError
from tileproof_lab.remote.slot import Slot

# A device may name nothing outside its own folder.
_EVIDENCE_PATH = re.compile(r"images(/[\w+-][\w.+-]*)+")


class _Run(BaseModel):
    id: str = ""
    stopped: str | None
    rendering: Rendering | None = None


def _files_of(case: Case) -> list[str]:
    frames = [case.frame, outline_of(case.frame)] if case.frame else []
    return [name for name in (*case.images.values(), case.values, *frames) if name]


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
        passed = self.explored.passed if self.explored else 0
        return passed + sum(case.status != "skip" for case in self.cases)

    @property
    def has_ended(self) -> bool:
        return self.complete or bool(self.run.stopped)

    @property
    def finished(self) -> int:
        """With the random frames that are only counted."""
        return len(self.cases) + (
            self.explored.passed + self.explored.skipped if self.explored else 0
        )

    @property
    def frames_to_explain(self) -> list[str]:
        return [case.frame for case in self.cases if case.faults_driver and case.frame]

    @property
    def laps(self) -> int:
        """How often the run goes through its cases: once for each mode of rendering."""
        return max(len(self.run.rendering.modes), 1) if self.run.rendering else 1

    @property
    def done(self) -> int:
        """A case counts once for each mode that it has run in."""
        listed = sum(len(case.modes) or self.laps for case in self.cases + self.halfway)
        return listed + (self.finished - len(self.cases)) * self.laps

    @property
    def evidence(self) -> dict[str, int]:
        """Each file, with the modes that its case has run in. The next may write it anew."""
        return {
            name: len(case.modes) for case in self.cases + self.halfway for name in _files_of(case)
        }


class Mirror:
    def __init__(self, slot: Slot) -> None:
        self._slot = slot
        self.causes = CausesMirror(slot)
        self.results: Results | None = None
        # The device's own file replaces a copy that cannot be read.
        with suppress(OSError, DeviceError):
            self.results = parse(slot.current(), Results, RESULTS)

    @property
    def done(self) -> int:
        return self.results.done if self.results else 0

    def files_to_go_on_from(self) -> list[str]:
        """What the runner reads of a run that it resumes or explains."""
        if not self.results:
            return []
        halfway = [case.frame for case in self.results.halfway if case.frame]
        frames = self.results.frames_to_explain + halfway
        return [RESULTS, *frames, *self.causes.files(self.results.run.id)]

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
        self._slot.bring(device, sorted(name for name, _ in new))
        self._slot.fill(content)
        self.results = results
        return True

    def _make_room(self, content: bytes) -> None:
        """Removes an earlier run's files, and sets aside measurements of another driver."""
        folder = self._slot.folder
        measurements = Slot(folder, MEASUREMENTS)
        if measurements.is_of_another_driver_than(content):
            if not (self._slot.is_outdated() or measurements.is_outdated()):
                raise DeviceError(
                    f"{folder} holds the measurements of another driver or build; "
                    "add --measure and --overwrite, or choose another --out"
                )
            measurements.file.replace(folder / REPLACED_MEASUREMENTS)
        self.causes.remove()
        earlier = None
        with suppress(FileNotFoundError, DeviceError):
            earlier = parse(self._slot.file.read_bytes(), Results, RESULTS)
        for name in earlier.evidence if earlier else ():
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):  # Until the last of its files has gone.
                (folder / name).parent.rmdir()
