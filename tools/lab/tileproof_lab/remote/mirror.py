"""The host's copy of one device's result folder. It is whole at every moment."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError, model_validator
from tileproof_report.files import cause_of
from tileproof_report.results import Outcomes

from tileproof_lab.remote.device import Device
from tileproof_lab.remote.link import DeviceError

RESULTS = "results.json"
ON_DEVICE = "results"

_FILES_PER_PULL = 500  # They share one command line on the device.
# A device may name nothing outside its own folder.
_EVIDENCE_PATH = re.compile(r"images(/[\w+-][\w.+-]*)+")


class _Run(BaseModel):
    stopped: str | None


class Results(Outcomes):
    """As much of results.json as it takes to follow a run."""

    run: _Run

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


def parse(content: bytes) -> Results | None:
    """None for a file that is missing or torn, which a later poll or start can mend."""
    try:
        return Results.model_validate_json(content)
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            return None
        raise DeviceError(f"its {RESULTS}: {cause_of(error)}") from error


class Mirror:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        file = folder / RESULTS
        self.results: Results | None = None
        # The device's own file replaces a copy that cannot be read.
        with suppress(FileNotFoundError, DeviceError):
            self.results = parse(file.read_bytes())

    def update(self, device: Device, content: bytes) -> bool:
        """Takes the device's results.json, unless it is missing, torn or behind this copy."""
        results = parse(content)
        if not results or len(results.cases) < self.done:
            return False
        new = results.evidence - (self.results.evidence if self.results else set())
        wanted = [f"{ON_DEVICE}/{name}" for name in sorted(new)]
        for first in range(0, len(wanted), _FILES_PER_PULL):
            for name, file in device.pull(wanted[first : first + _FILES_PER_PULL]).items():
                self.write(name.removeprefix(f"{ON_DEVICE}/"), file)
        self.write(RESULTS, content)
        self.results = results
        return True

    @property
    def done(self) -> int:
        return len(self.results.cases) if self.results else 0

    def write(self, name: str, content: bytes) -> None:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(f"{file.name}.new")
        draft.write_bytes(content)
        draft.replace(file)
