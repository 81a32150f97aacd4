"""What the gate can find, and which of it blocks."""

from dataclasses import dataclass
from enum import Enum

from tileproof_report.case import Case


class Kind(Enum):
    """In the order of the report."""

    INCOMPLETE = "Incomplete runs", True
    NEW_FAILURE = "New failures", True
    WORSE = "Known failures that got worse", True
    EXPIRED = "Waivers that expired before a fix", True
    LOST = "Passes that became skips", True
    MISSING = "Missing cases", True
    UNMERGED = "Subpasses that no longer merge", True
    SMALLER_BUDGET = "Smaller merge budget", True
    SLOWER = "Slowdowns", True
    FIXED = "Fixes", False
    NEW_WARNING = "New warnings", False
    KNOWN = "Known failures, no worse", False
    NEW_CASE = "Failures in cases that are new to the suite", False
    UNCOMPARED = "Failing random frames that the baseline is not known to pass", False
    QUIET_FLAKE = "Flakes that passed this time", False
    HIDDEN = "Known failures that are now skipped", False
    GAINED = "Newly passing, not checked in the baseline", False
    LARGER_BUDGET = "Larger merge budget", False
    FASTER = "Speed-ups", False
    MOVED = "Pixels that moved within tolerance", False

    def __init__(self, title: str, blocks: bool) -> None:
        self.title = title
        self.blocks = blocks

    @property
    def id(self) -> str:
        """In a waiver, and in gate.json."""
        return self.name.lower()


@dataclass
class Finding:
    kind: Kind
    # A case's name, or a name under "measure." or "run.".
    name: str
    detail: str
    # The candidate's result.
    case: Case | None = None
    # Where a waiver has expired, the change that a new one must name.
    renewal: Kind | None = None


@dataclass
class Slowdown:
    id: str
    baseline_ms: float
    candidate_ms: float
    # The bounds of `ratio`.
    low: float
    high: float

    @property
    def ratio(self) -> float:
        return self.candidate_ms / self.baseline_ms

    def __str__(self) -> str:
        times = f"{self.baseline_ms:.3g} → {self.candidate_ms:.3g} ms"
        return f"{times}, {self.ratio - 1:+.0%} ({self.low - 1:+.0%} to {self.high - 1:+.0%})"
