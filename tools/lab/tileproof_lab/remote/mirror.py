"""The host's copy of one device's result folder. It is whole at every moment."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError

from tileproof_lab.remote.device import Device

RESULTS = "results.json"
ON_DEVICE = "results"

_FILES_PER_PULL = 500  # They share one command line on the device.
_FAILING = ("fail", "flake", "crash", "timeout")

# A device may name nothing outside its own folder.
_EvidencePath = Annotated[str, StringConstraints(pattern=r"^images(/[\w+-][\w.+-]*)+$")]


class _Case(BaseModel):
    status: str
    images: dict[str, _EvidencePath]
    values: _EvidencePath | None = None


class _Run(BaseModel):
    stopped: str | None


class Results(BaseModel):
    """As much of results.json as it takes to follow a run."""

    complete: bool
    run: _Run
    not_run: list[str]
    cases: list[_Case]

    @property
    def failing(self) -> int:
        return sum(case.status in _FAILING for case in self.cases)

    @property
    def checked(self) -> int:
        return sum(case.status != "skip" for case in self.cases)

    @property
    def evidence(self) -> set[str]:
        return {
            name for case in self.cases for name in (*case.images.values(), case.values) if name
        }


def parse(content: bytes) -> Results | None:
    try:
        return Results.model_validate_json(content)
    except ValidationError:
        return None


class Mirror:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        file = folder / RESULTS
        self.results = parse(file.read_bytes()) if file.is_file() else None

    def update(self, device: Device, content: bytes) -> bool:
        """Takes the device's results.json, unless it is missing, torn or behind this copy."""
        results = parse(content)
        if not results or len(results.cases) < self.done:
            return False
        new = results.evidence - (self.results.evidence if self.results else set())
        wanted = [f"{ON_DEVICE}/{name}" for name in sorted(new)]
        for first in range(0, len(wanted), _FILES_PER_PULL):
            for name, picture in device.pull(wanted[first : first + _FILES_PER_PULL]).items():
                self.write(name.removeprefix(f"{ON_DEVICE}/"), picture)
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
