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


def touch_of_unexplained(case: Case) -> Touch:
    """A frame has much that its failure does not need, so nothing in it rules the failure out."""
    return _TOUCHES if case.has_users_layout else _MAY_TOUCH


def _ruled_out(found: FoundCause, layout: UsersLayout) -> Iterator[tuple[str, str]]:
    """A layout's empty list stands for any value."""
    needs = set(found.needs)
    if needs & NEEDS_OF_MSAA and not layout.has_msaa:
        yield "msaa", "MSAA"
    if "precision" in needs and set(layout.precisions) == {"highp"}:
        yield "precision", "half precision"
    for need, noun, used in (
        ("samples", "the sample count", layout.msaa_counts),
        ("colour_format", "the colour format", layout.formats),
        ("depth_format", "the depth format", layout.depth_formats),
    ):
        failing, passing = found.values.get(need), found.passing_values.get(need, [])
        if need in needs and failing and used and set(used) <= set(passing):
            yield need, f"{noun} {listed(failing, 'or')}"
