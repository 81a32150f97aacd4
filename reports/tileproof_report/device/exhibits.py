"""The figures of a device report that come from the cases' metrics."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from tileproof_report.case import FAILING, Case
from tileproof_report.evidence import Evidence
from tileproof_report.merging import has_wrong_feedback

SMOOTH_LEVELS = 2
# The runner's limit comes from the extreme codes, and it allows one between them a level more.
_LEVELS_PAST_LIMIT = 1


@dataclass
class Cell:
    failing: int
    # Failures that are not the driver's.
    unjudged: int
    warning: int
    checked: int
    skipped: int
    is_dry: bool

    @property
    def _sound(self) -> str:
        return "ran" if self.is_dry else "pass"

    @property
    def tone(self) -> str:
        if not self.checked:
            return "skip"
        if self.failing or self.unjudged:
            return "fail" if self.failing else "unknown"
        return "warn" if self.warning else self._sound

    @property
    def text(self) -> str:
        if not self.checked:
            return "skipped"
        if count := self.failing or self.unjudged or self.warning:
            return f"{count} of {self.checked} {self.tone}"
        return f"{self.checked} {self._sound}"


def group_by_path(cases: list[Case]) -> dict[str, dict[str, Cell]]:
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    kinds = Counter((c.group, c.path, c.status, c.blame) for c in cases)
    for (group, path, status, blame), n in kinds.items():
        failure = "failing" if blame == "driver" else "unjudged"
        counts[group][path][failure if status in FAILING else status] += n
    return {
        group: {
            path: Cell(
                n["failing"],
                n["unjudged"],
                n["warn"],
                n.total() - n["skip"],
                n["skip"],
                n["ran"] > 0,
            )
            for path, n in paths.items()
        }
        for group, paths in counts.items()
    }


@dataclass
class ByteGrid:
    paths: list[str]
    # By class * 32 + mask. None where the value is not a byte.
    stored: list[int | None]
    # Of a byte that is not exact. Rounding to the next code can be a mere warning.
    tone: str

    @property
    def wrong(self) -> int:
        return sum(byte != index for index, byte in enumerate(self.stored))


def byte_grids(cases: list[Case]) -> list[ByteGrid]:
    """One for each different outcome, the worst first."""
    alike: dict[tuple[int | None, ...], list[Case]] = defaultdict(list)
    for case in cases:
        if len(stored := case.numbers("stored_bytes")) == 256:
            as_bytes = (int(v) if v is not None and 0 <= v < 256 else None for v in stored)
            alike[tuple(as_bytes)].append(case)
    grids = [
        ByteGrid(
            [case.path for case in own],
            list(stored),
            "fail" if any(case.failing for case in own) else "warn",
        )
        for stored, own in alike.items()
    ]
    return sorted(grids, key=lambda grid: -grid.wrong)


@dataclass
class Panel:
    roughness: float | None
    score: float | None
    limit: float | None

    @property
    def tone(self) -> str:
        if self.score is None or self.limit is None or self.score > self.limit + _LEVELS_PAST_LIMIT:
            return "fail"
        return "pass" if self.score <= SMOOTH_LEVELS else "warn"


@dataclass
class BandingRow:
    label: str
    panels: list[Panel]
    picture: int | None


@dataclass
class BandingView:
    name: str
    path: str
    rows: list[BandingRow]
    golden: int | None = None


def banding_views(cases: list[Case], evidence: Evidence) -> list[BandingView]:
    views: dict[tuple[str, str], BandingView] = {}
    scored = [case for case in cases if case.numbers("banding_scores")]
    # Only some paths keep pictures. The scores of the others are in the list of cases.
    for case in [case for case in scored if "highlight" in case.images] or scored:
        unnamed = "phone-sized" if "large_target" in case.traits else ""
        key = (case.traits.get("view", unnamed), case.path)
        view = views.setdefault(key, BandingView(*key, []))
        pictures = evidence.attach(case)
        view.golden = pictures.get("highlight_golden", view.golden)
        columns = map(case.numbers, ("roughness", "banding_scores", "banding_limits"))
        panels = [Panel(*each) for each in zip(*columns, strict=False)]
        view.rows.append(BandingRow(_normals_label(case), panels, pictures.get("highlight")))
    return sorted(views.values(), key=lambda view: view.path != "subpass")


def fewest_smooth_bits(cases: list[Case]) -> dict[float, float]:
    """For each roughness, the most that any path needs. 0 means that no width is enough."""
    needs: dict[float, list[float]] = defaultdict(list)
    for case in cases:
        if widths := case.numbers("fewest_smooth_bits"):
            for roughness, bits in zip(case.numbers("roughness"), widths, strict=False):
                if roughness is not None and bits is not None:
                    needs[roughness].append(bits)
    return {roughness: max(bits) if all(bits) else 0 for roughness, bits in needs.items()}


def normal_errors(cases: list[Case]) -> dict[str, Case]:
    """For each way to store a normal, the variant with the largest mean error. No controls."""
    measured = [c for c in cases if c.number("mean_degrees") and "damage" not in c.metrics]
    by_error = sorted(measured, key=lambda case: case.number("mean_degrees") or 0)
    worst = {_normals_label(case): case for case in by_error}
    return {label: worst[label] for label in map(_normals_label, measured)}


def _normals_label(case: Case) -> str:
    return case.traits.get("normals", "the layout's own").replace("bit", "-bit")


@dataclass
class Subpass:
    name: str
    status: str
    description: str
    index: float | None


def subpasses_of(case: Case) -> list[Subpass]:
    texts = map(case.texts, ("merge_subpasses", "merge_statuses", "merge_descriptions"))
    return [Subpass(*each) for each in zip(*texts, case.numbers("merge_indices"), strict=False)]


@dataclass
class MergeCard:
    case: Case
    is_wrong: bool
    # Its subpasses, in the runs that the driver merged. Wrong feedback shows no run.
    runs: list[list[Subpass]]


def merge_feedback(cases: Iterable[Case]) -> list[MergeCard]:
    return [_merge_card(case) for case in cases if case.texts("merge_statuses")]


def _merge_card(case: Case) -> MergeCard:
    subpasses = subpasses_of(case)
    if has_wrong_feedback(case):
        return MergeCard(case, True, [[each] for each in subpasses])
    runs = groupby(subpasses, lambda each: each.index)
    return MergeCard(case, False, [list(run) for _, run in runs])
