"""results.json: the members that reports use. Others are ignored."""

from collections import Counter
from datetime import UTC, datetime
from typing import Annotated, Literal, Self, TypeVar

from pydantic import AfterValidator, AliasPath, BaseModel, Field, NonNegativeInt, model_validator

from tileproof_report import migration
from tileproof_report.case import FAILING, MODES, Case

MOST_CASES = 100_000


def _in_utc(text: str) -> str:
    """In the runner's spelling, which sorts as text."""
    try:
        time = datetime.fromisoformat(text)
        time = time.astimezone(UTC) if time.tzinfo else time
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text[:40]!r} is not a time") from error
    return time.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


Moment = Annotated[str, AfterValidator(_in_utc)]
_Names = Annotated[list[str], Field(max_length=MOST_CASES, fail_fast=True)]
_Item = TypeVar("_Item")
_Few = Annotated[list[_Item], Field(max_length=100, fail_fast=True)]


class Layout(BaseModel, frozen=True):
    name: str
    hash: str

    def __str__(self) -> str:
        return f"{self.name} ({self.hash[:12]})"


class UsersLayout(BaseModel):
    """What the layout of `--layout` uses."""

    samples: _Few[int]
    precisions: _Few[str]
    formats: _Few[str]
    # Empty if it takes any.
    depth_formats: _Few[str] = []
    # The engine's name for each kind of function that it has.
    functions: dict[str, str] = {}

    @property
    def has_msaa(self) -> bool:
        return bool(self.msaa_counts)

    @property
    def msaa_counts(self) -> list[str]:
        """As needs spell them."""
        return [f"{count}x" for count in self.samples if count > 1]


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
    extensions: _Names = []
    layers: _Names = []
    paths: _Names = []
    features: dict[str, bool] = {}
    limits: dict[str, float | None] = {}
    simulation: str = ""
    unloaded_drivers: _Names = []


class Host(BaseModel, frozen=True):
    """The phone or board."""

    brand: str = ""
    model: str = ""
    soc: str = ""
    build: str = ""
    kernel: str = ""

    @property
    def title(self) -> str:
        has_brand = self.model.casefold().startswith(self.brand.casefold())
        return self.model if has_brand else f"{self.brand} {self.model}".strip()

    def __str__(self) -> str:
        parts = self.title, self.soc, self.build and f"build {self.build}", self.kernel
        return ", ".join(filter(None, parts))


class Selection(BaseModel, frozen=True):
    filter: tuple[str, ...] = ()
    caselist: str | None = None
    quick: bool = False
    layout: str | None = None
    layout_only: bool = False
    frame: str | None = None
    shard: str | None = Field(None, pattern=r"^0*[1-9][0-9]{0,5}/0*[1-9][0-9]{0,5}$", max_length=40)
    recording: tuple[str, ...] = ()

    @property
    def shard_numbers(self) -> tuple[int, int]:
        index, count = (self.shard or "1/1").split("/")
        return int(index), int(count)

    @property
    def name_suffix(self) -> str:
        """What the ways of recording add to the name of each case."""
        return "_as_" + "_".join(self.recording) if self.recording else ""

    @property
    def options(self) -> str:
        """Those that may have left cases out, in words."""
        keeps_all = "*" in self.filter and not any("-" in glob for glob in self.filter)
        words = [] if keeps_all else [f"--filter {glob}" for glob in self.filter]
        words += [f"--caselist {self.caselist}"] * bool(self.caselist) + ["--quick"] * self.quick
        words += ["--layout-only"] * self.layout_only
        words += [f"--recording {','.join(self.recording)}"] * bool(self.recording)
        return " ".join(words + ["--frame"] * (self.frame is not None))


class Rendering(BaseModel):
    """How a driver's switch between tiled and direct rendering was used."""

    modes: list[str] = []
    user_settings: dict[str, str] = {}

    @property
    def modes_left_out(self) -> list[str]:
        return [mode for mode in MODES if mode not in self.modes]

    @property
    def settings_in_words(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.user_settings.items())

    def __str__(self) -> str:
        modes = " and ".join(self.modes) + " only" * (len(self.modes) == 1) or "the driver's choice"
        return f"{modes}, with the user's {self.settings_in_words}" if self.user_settings else modes


class Run(BaseModel):
    id: str = ""
    started: Moment
    seconds: float = 0
    cpu_seconds: float = 0
    selection: Selection
    rendering: Rendering | None = None
    stopped: str | None = None
    notes: _Names = []
    stray_faults: _Names = []


class Attempt(BaseModel):
    """A run or a measurement that did not start."""

    format: Literal[1]
    started: Moment
    reason: str


class Explored(BaseModel):
    """The seed of `explore`, and the random frames that it counts and does not list."""

    seed: int
    passed: NonNegativeInt
    skipped: NonNegativeInt


class _File(BaseModel):
    format: Literal[1, 2]
    dry_run: bool = False


class Header(_File):
    """What tells one device's files from another's. measurements.json begins the same way."""

    suite: Suite
    device: Device | None
    host: Host | None = None


class Outcomes(_File):
    """Every reader of cases derives from this, and so sees only the newest format."""

    complete: bool
    not_run: _Names = []
    cases: Annotated[list[Case], Field(max_length=MOST_CASES, fail_fast=True)]
    explored: Explored | None = None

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
            if case.status in (("pass", "warn") if self.dry_run else ("ran",)):
                kind = "a dry run" if self.dry_run else "a run that judges"
                raise ValueError(f"the case {case.name} cannot be '{case.status}' in {kind}")
            case.is_dry = self.dry_run
        return self


class Results(Outcomes, Header):
    run: Run
    suite_cases: _Names | None = None
    in_other_shards: _Names | None = None
    # Kept out of `suite`, which must equal that of the same layout's measurements.
    users_layout: UsersLayout | None = Field(
        None, validation_alias=AliasPath("suite", "users_layout")
    )

    @property
    def started(self) -> str:
        return self.run.started

    @property
    def has_only_the_layouts_cases(self) -> bool:
        """Before there was `users_layout`, `--layout` ran no others."""
        selection = self.run.selection
        is_of_the_suite = selection.frame is None and not self.explored
        is_old = selection.layout is not None and not self.users_layout
        return is_of_the_suite and (selection.layout_only or is_old)

    @model_validator(mode="after")
    def _upgrade_run(self) -> Self:
        if not self.run.id:
            self.run.stray_faults = migration.stray_faults(self.run.notes)
            self.run.id = migration.run_id((self.run.seconds, self.run.cpu_seconds), self.cases)
        return self
