"""results.json: the members that reports use. Others are ignored."""

from collections import Counter
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from tileproof_report import migration
from tileproof_report.case import FAILING, Case


class Layout(BaseModel, frozen=True):
    name: str
    hash: str

    def __str__(self) -> str:
        return f"{self.name} ({self.hash[:12]})"


class Suite(BaseModel, frozen=True):
    version: str
    build: str
    layout: Layout


class Device(BaseModel):
    name: str
    type: str = "other"
    vendor_id: int = Field(ge=0)
    device_id: int = Field(ge=0)
    driver_id: int = 0
    driver_name: str = ""
    driver_info: str = ""
    driver_version: int = Field(ge=0)
    api_version: str = ""
    extensions: list[str] = []
    layers: list[str] = []
    paths: list[str] = []
    features: dict[str, bool] = {}
    limits: dict[str, float | None] = {}
    simulation: str = ""


class Selection(BaseModel, frozen=True):
    filter: tuple[str, ...] = ()
    caselist: str | None = None
    quick: bool = False
    frame: str | None = None
    shard: str | None = Field(None, pattern=r"^[1-9][0-9]{0,5}/[1-9][0-9]{0,5}$")


class Run(BaseModel):
    started: str
    seconds: float = 0
    selection: Selection
    stopped: str | None = None
    notes: list[str] = []


class _File(BaseModel):
    format: Literal[1, 2]


class Header(_File):
    """What tells one device's files from another's. measurements.json begins the same way."""

    suite: Suite
    device: Device | None


class Outcomes(_File):
    """Every reader of cases derives from this, and so sees only the newest format."""

    complete: bool
    not_run: list[str] = []
    cases: list[Case]

    @model_validator(mode="after")
    def _upgrade_and_check(self) -> Self:
        if self.format == 1:
            migration.upgrade(self.cases)
            self.format = 2
        if len({case.name for case in self.cases}) < len(self.cases):
            [(name, count)] = Counter(case.name for case in self.cases).most_common(1)
            raise ValueError(f"the case {name} has {count} results")
        for case in self.cases:
            if case.status in FAILING and not case.blame:
                raise ValueError(f"the case {case.name} fails and has no blame")
        return self


class Results(Outcomes, Header):
    run: Run
