"""results.json, format 1: the members that reports use. Others are ignored."""

import sys
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, FiniteFloat, model_validator

Status = Literal["pass", "warn", "skip", "fail", "flake", "crash", "timeout"]

PATHS = ("sampled", "subpass", "dynamic", "local_read", "raster_order", "tile_image")
SEVERITY: dict[Status, int] = {
    "skip": 0,
    "pass": 1,
    "warn": 2,
    "flake": 3,
    "fail": 4,
    "timeout": 5,
    "crash": 5,
}
FAILING = frozenset({"fail", "flake", "crash", "timeout"})


def path_in(name: str) -> str:
    variant = name.partition("/")[2]
    return next((path for path in PATHS if variant.startswith(path)), "other")


def _finite(value: object) -> float | None:
    return value if isinstance(value, int | float) and abs(value) <= sys.float_info.max else None


@dataclass(slots=True)
class Case:
    name: str
    status: Status
    basis: Literal["spec", "contract"] | None = None
    message: str = ""
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    metrics: dict[str, Any] = field(default_factory=dict)
    images: dict[str, str] = field(default_factory=dict)
    rule: str = ""
    traits: dict[str, str] = field(default_factory=dict)
    attempts: int = 1
    failed_attempts: int = 0
    reproduce: str = ""
    values: str = ""
    images_omitted: bool = False

    @property
    def test(self) -> str:
        """`Group.case`, which all variants share."""
        return self.name.partition("/")[0]

    @property
    def group(self) -> str:
        return self.name.partition(".")[0]

    @property
    def path(self) -> str:
        return self.traits.get("path") or path_in(self.name)

    @property
    def failing(self) -> bool:
        return self.status in FAILING

    def number(self, metric: str) -> float | None:
        return _finite(self.metrics.get(metric))

    def numbers(self, metric: str) -> list[float | None]:
        values = self.metrics.get(metric)
        return list(map(_finite, values)) if isinstance(values, list) else []

    def texts(self, metric: str) -> list[str]:
        values = self.metrics.get(metric)
        return [str(value) for value in values] if isinstance(values, list) else []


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
    shard: str | None = Field(None, pattern=r"^[1-9][0-9]{0,5}/[1-9][0-9]{0,5}$")


class Run(BaseModel):
    started: str
    seconds: float = 0
    selection: Selection
    stopped: str | None = None
    notes: list[str] = []


class Header(BaseModel):
    """What tells one device's files from another's. measurements.json begins the same way."""

    format: Literal[1]
    suite: Suite
    device: Device | None


class Results(Header):
    complete: bool
    run: Run
    not_run: list[str] = []
    cases: list[Case]

    @model_validator(mode="after")
    def _names_are_unique(self) -> Self:
        for name, count in Counter(case.name for case in self.cases).most_common(1):
            if count > 1:
                raise ValueError(f"the case {name} has {count} results")
        return self


class Lane(BaseModel):
    name: str
    labels: list[str]
    expected: list[FiniteFloat | None]
    actual: list[FiniteFloat | None]


class ValueWindow(BaseModel):
    x: int
    y: int
    width: int = Field(ge=0, le=64)
    height: int = Field(ge=0, le=64)
    lanes: list[Lane]
