"""Whether a failure of the driver's can touch the user's layout."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from tileproof_report.case import Case
from tileproof_report.explanation import FoundCause
from tileproof_report.features import NEEDS_OF_MSAA
from tileproof_report.results import UsersLayout
from tileproof_report.text import listed, one_line

Answer = Literal["yes", "maybe", "no"]

LABELS: dict[Answer, str] = {
    "yes": "Touches this layout",
    "maybe": "May touch this layout",
    "no": "Cannot touch this layout",
}
# What the need `samples` stands for, if it names no count.
_UNUSUAL_COUNTS = ["2x", "8x"]


class Touch(NamedTuple):
    answer: Answer
    reason: str
    # The need that the layout rules out, if one does.
    need: str = ""

    @property
    def label(self) -> str:
        return LABELS[self.answer]


_TOUCHES = Touch("yes", "It fails in a case that renders with the layout")
_MAY_TOUCH = Touch("maybe", "It is not known to need anything that the layout rules out")


def touch_of_cause(found: FoundCause, cases: Iterable[Case], layout: UsersLayout) -> Touch:
    if any(case.has_users_layout for case in cases):
        return _TOUCHES
    for need, what in _ruled_out(found, layout):
        return Touch("no", one_line(f"It needs {what}, which the layout does not use", 400), need)
    return _MAY_TOUCH


def touch_of_unexplained(case: Case, layout: UsersLayout) -> Touch:
    """A frame has many formats and shaders that its failure does not need, so they are no sign."""
    if case.has_users_layout:
        return _TOUCHES
    count = case.traits.get("samples")
    if count not in ("2x", "4x", "8x") or count in layout.sample_counts:
        return _MAY_TOUCH
    what = "another sample count" if layout.has_msaa else "MSAA"
    return Touch("no", f"Its frames have {what}, which the layout does not use", "samples")


def _ruled_out(found: FoundCause, layout: UsersLayout) -> Iterator[tuple[str, str]]:
    """A need with no values stands for all of them, and so does a layout's empty list."""
    needs = set(found.needs)
    if needs & NEEDS_OF_MSAA and not layout.has_msaa:
        yield "msaa", "MSAA"
    if "precision" in needs and set(layout.precisions) == {"highp"}:
        yield "precision", "half precision"
    for need, noun, any_value, used in (
        ("samples", "the sample count", _UNUSUAL_COUNTS, layout.sample_counts),
        ("colour_format", "the colour format", [], layout.formats),
        ("depth_format", "the depth format", [], layout.depth_formats),
    ):
        values = found.values.get(need) or any_value
        if need in needs and values and used and set(values).isdisjoint(used):
            yield need, f"{noun} {listed(values, 'or')}"
