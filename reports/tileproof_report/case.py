"""The result of one case. Its message is for people: no report draws a conclusion from it."""

import dataclasses
import shlex
import sys
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

Status = Literal["ran", "pass", "warn", "skip", "fail", "flake", "crash", "timeout"]
Blame = Literal["driver", "layout", "suite", "host"]
Basis = Literal["spec", "contract"]

PATHS = ("sampled", "subpass", "dynamic", "local_read", "raster_order", "tile_image")
MODES = ("direct", "tiled")
SEVERITY: dict[Status, int] = {
    "skip": 0,
    "ran": 1,
    "pass": 1,
    "warn": 2,
    "flake": 3,
    "fail": 4,
    "timeout": 5,
    "crash": 5,
}
FAILING = frozenset({"fail", "flake", "crash", "timeout"})
# A trait that begins so names one of the colour formats in use.
FORMAT_TRAIT = "format."
# The metric that lists the fields which an engine's function gets wrong.
WRONG_FIELDS = "wrong_fields"

# The group of the frames that `measure` times.
MEASURED = "measure"
# That of the random frames of `explore`.
EXPLORED = "Explore"

_NUMBER = int | float


def path_in(name: str) -> str:
    variant = name.partition("/")[2]
    return next((path for path in PATHS if variant.startswith(path)), "other")


def frame_command(frame: str, is_dry: bool) -> str:
    """Judges a saved frame from within its result folder."""
    options = f"--frame {shlex.quote(frame)}{' --dry-run' * is_dry}"
    return f"tileproof run {options} --out results-repro --overwrite"


def _finite(value: object) -> float | None:
    return value if isinstance(value, _NUMBER) and abs(value) <= sys.float_info.max else None


@dataclass(frozen=True)
class Lack:
    """Why a case was skipped."""

    kind: str
    name: str
    use: str = ""
    needed: int | None = None
    offered: int | None = None


@dataclass(frozen=True)
class OtherFailure:
    """A case's failure in the mode of rendering that its result is not from."""

    blame: Blame
    basis: Basis | None
    rule_id: str
    message: str
    metrics: dict[str, Any]


@dataclass(slots=True)
class Case:
    name: str
    status: Status
    basis: Basis | None = None
    message: str = ""
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0
    metrics: dict[str, Any] = dataclasses.field(default_factory=dict)
    images: dict[str, str] = dataclasses.field(default_factory=dict)
    blame: Blame | None = None
    rule_id: str = ""
    rule: str = ""
    function: str = ""
    field: str = ""
    step: str = ""
    on_path: str = ""
    call: str = ""
    lacks: Lack | None = None
    topic: str = ""
    traits: dict[str, str] = dataclasses.field(default_factory=dict)
    mode: str = ""
    modes: dict[str, Status] = dataclasses.field(default_factory=dict)
    other_failure: OtherFailure | None = None
    attempts: int = 1
    failed_attempts: int = 0
    reproduce: str = ""
    frame: str = ""
    values: str = ""
    images_omitted: bool = False
    # Not in the file, which says it once for all its cases.
    is_dry: bool = False
    # Only from format 1: another case may yet show that its failure is the layout's.
    is_blame_open: bool = False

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

    @property
    def faults_driver(self) -> bool:
        """No other failure says anything about a device."""
        return self.blame == "driver" and self.failing

    @property
    def faults_layout(self) -> bool:
        return self.blame == "layout" and self.failing

    @property
    def has_users_layout(self) -> bool:
        return self.traits.get("users_layout") == "yes"

    @property
    def is_judged(self) -> bool:
        """Its pictures were drawn and compared."""
        has_verdict = self.status in ("pass", "warn", "flake") or bool(self.failing and self.basis)
        return has_verdict and not self.is_dry

    @property
    def failing_modes(self) -> set[str]:
        return {mode for mode, status in self.modes.items() if status in FAILING}

    @property
    def only_failing_mode(self) -> str:
        """Empty unless it also ran in another, and did not fail there."""
        return self.mode if self.failing_modes == {self.mode} < self.modes.keys() else ""

    @property
    def checked_modes(self) -> set[str]:
        return {mode for mode, status in self.modes.items() if status != "skip"}

    def could_show(self, failure: "Case") -> bool:
        """It ran in each mode of rendering in which the other may have failed."""
        if not self.modes or not failure.failing:
            return True
        return (failure.failing_modes or set(MODES)) <= self.checked_modes

    def in_mode(self, mode: str) -> "Case | None":
        """What it came to there. A result that names no mode stands for any."""
        if not self.modes or mode == self.mode:
            return self
        if mode not in self.modes:
            return None
        failure = vars(self.other_failure) if self.other_failure else {}
        return Case(self.name, self.modes[mode], mode=mode, **failure)

    @property
    def failures(self) -> list["Case"]:
        """One for each mode of rendering in which it failed. Itself, if it names no mode."""
        results = map(self.in_mode, sorted(self.modes) or [""])
        return [each for each in results if each and each.failing]

    @property
    def tells_of_driver(self) -> bool:
        return self.status in ("pass", "warn") or self.faults_driver

    @property
    def facts(self) -> dict[str, str]:
        """Whose fault it is and where it showed. Those that do not apply are empty."""
        return {
            "Blame": self.blame or "",
            "Function": self.function,
            "Field": self.field,
            "Wrong fields": ", ".join(self.texts(WRONG_FIELDS)),
            "Step": self.step,
            "Call": self.call,
            "Rendering": ", ".join(f"{mode}: {status}" for mode, status in self.modes.items()),
        }

    @property
    def frame_command(self) -> str:
        return frame_command(self.frame, self.is_dry) if self.frame else ""

    def number(self, metric: str) -> float | None:
        return _finite(self.metrics.get(metric))

    def numbers(self, metric: str) -> list[float | None]:
        values = self.metrics.get(metric)
        return list(map(_finite, values)) if isinstance(values, list) else []

    def texts(self, metric: str) -> list[str]:
        values = self.metrics.get(metric)
        return [str(value) for value in values] if isinstance(values, list) else []
