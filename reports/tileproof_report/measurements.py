"""measurements.json, format 1: the members that reports use. Others are ignored."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from tileproof_report.case import MEASURED, Blame, Case
from tileproof_report.results import Header, Moment

_Amount = Annotated[float, Field(ge=0, le=1e18)]
_Count = Annotated[int, Field(ge=0, le=10**18)]


class Interval(BaseModel):
    median: _Amount
    low: _Amount
    high: _Amount


class Temperature(BaseModel):
    sensor: str
    start_celsius: float
    end_celsius: float


class Conditions(BaseModel):
    started: Moment
    seconds: float
    frame_set: int = 1
    width: int
    height: int
    clock: Literal["gpu_timestamps", "wall_clock"]
    frames_per_sample: int
    frame_cap: float | None
    confidence: float
    validation: bool = Field(alias="validate")
    tiling_settings: dict[str, str] = {}
    temperatures: list[Temperature]


class Timing(BaseModel):
    id: str
    status: Literal["timed", "wrong", "skip"]
    message: str
    path: str
    formats: list[str]
    samples: int
    ms: Interval | None
    samples_ms: list[_Amount]
    yardstick_ms: list[_Amount] = []
    blame: Blame = "driver"
    basis: Literal["spec", "contract"] | None = None
    rule_id: str = ""


class Breakdown(BaseModel):
    """How the driver ended the measuring while it had a frame."""

    status: Literal["fail", "crash", "timeout"]
    timing: str
    path: str


class MergeLimit(BaseModel):
    bits: _Count
    status: str
    description: str


class Knee(BaseModel):
    below_bits: _Count
    above_bits: _Count
    ratio: Interval | None


class Point(BaseModel):
    timing: str
    bits: _Count
    attachments: int
    samples: int
    merge_status: str | None


class Sweep(BaseModel):
    id: str
    title: str
    points: list[Point]
    merge_limit: MergeLimit | None
    knee: Knee | None


class Budget(BaseModel):
    merge_limit: MergeLimit | None
    sweeps: list[Sweep]


class Cost(BaseModel):
    title: str
    baseline: str
    changed: str
    ratio: Interval | None
    verdict: Literal["faster", "slower", "unclear", "not_measured"]


class LedgerRow(BaseModel):
    id: str
    render_passes: _Count
    colour_bits_per_pixel: _Count
    bits_per_pixel: _Count
    bytes_per_tile: _Count
    load_bytes: _Count
    store_bytes: _Count
    resolve_bytes: _Count
    texture_bytes: _Count
    copy_bytes: _Count
    total_bytes: _Count
    gb_per_second: float
    bandwidth_share: float | None


class Ledger(BaseModel):
    width: int
    height: int
    tile_width: int
    tile_height: int
    frame_rate: float
    bandwidth_gb_per_second: float | None
    rows: list[LedgerRow]


class Counter(BaseModel):
    name: str
    description: str
    unit: str
    values: dict[str, float | None]


class TileSize(BaseModel):
    timing: str
    width: int
    height: int
    apron_width: int
    apron_height: int


class Tiles(BaseModel):
    extensions: list[str]
    properties: list[TileSize]


class Measurements(Header):
    format: Literal[1]
    complete: bool
    stopped: str | None
    breakdown: Breakdown | None = None
    merge_budget_bits: _Count | None
    conditions: Conditions
    budget: Budget | None
    costs: list[Cost] | None
    timings: list[Timing]
    ledger: Ledger
    counters: list[Counter]
    tiles: Tiles
    notes: list[str]

    @property
    def started(self) -> str:
        return self.conditions.started

    def timings_by_id(self) -> dict[str, Timing]:
        return {timing.id: timing for timing in self.timings}

    def timed_cases(self) -> set[str]:
        """The frames that were right, by the names that they would fail under."""
        return {f"{MEASURED}.{each.id}" for each in self.timings if each.status == "timed"}

    def failures(self) -> list[Case]:
        """A frame that is wrong counts as a case that fails, and so does one that crashes."""
        cases = [
            Case(
                f"{MEASURED}.{each.id}",
                "fail",
                each.basis,
                each.message,
                blame=each.blame,
                rule_id=each.rule_id,
                traits={"path": each.path},
            )
            for each in self.timings
            if each.status == "wrong"
        ]
        if end := self.breakdown:
            name, traits = f"{MEASURED}.{end.timing}", {"path": end.path}
            cases.append(
                Case(name, end.status, None, self.stopped or "", blame="driver", traits=traits)
            )
        return cases

    @model_validator(mode="after")
    def _timings_exist(self) -> Self:
        sweeps = self.budget.sweeps if self.budget else []
        named = {point.timing for sweep in sweeps for point in sweep.points}
        named.update(name for cost in self.costs or [] for name in (cost.baseline, cost.changed))
        if unknown := named - self.timings_by_id().keys():
            raise ValueError(f"there is no timing {min(unknown)}")
        return self
