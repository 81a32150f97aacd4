"""The engine's functions that a record's failures are blamed on, and the words for them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from tileproof_report.case import WRONG_FIELDS, Case
from tileproof_report.drivers import full_title
from tileproof_report.results import Device, UsersLayout
from tileproof_report.text import listed, one_line

# A layout has no more, so none is ever left out.
_MOST_FIELDS = 64


@dataclass
class WrongFunction:
    # Such as "pack". Empty if the runner could not tell.
    kind: str
    # The engine's own for it, if that is known.
    name: str
    fields: list[str]
    cases: list[str]
    # No value was judged in any of its cases.
    only_breaks_down: bool
    # There were no generated functions to compare it with.
    may_be_the_driver: bool = False
    # Other drivers that pass its cases. Only a fleet or a gate knows of any.
    passes_on: list[Device] = field(default_factory=list)

    @property
    def fault(self) -> str:
        name = f" {self.name}" if self.name not in ("", self.kind) else ""
        own = f"the layout's {self.kind} function{name}"
        subject = own if self.kind else "one of the layout's functions"
        if self.only_breaks_down:
            return f"{subject} makes the driver break down"
        where = f" for {listed(self.fields, most=_MOST_FIELDS)}" if self.fields else ""
        return f"{subject} is wrong{where}"

    def __str__(self) -> str:
        if not self.passes_on:
            return self.fault + ", or else the driver is at fault" * self.may_be_the_driver
        return f"this driver's shader compiler is the suspect, as here {self.fault}"

    @property
    def suspicion(self) -> str:
        """Empty unless it passes elsewhere."""
        if not self.passes_on:
            return ""
        others = listed(dict.fromkeys(map(full_title, self.passes_on)), most=3)
        return (
            f"The same bundle passes those cases on {others}. So either this driver compiles the "
            "function wrongly, or the function relies on undefined behaviour or on more precision "
            "than Vulkan promises."
        )


def wrong_functions_in(
    cases: Iterable[Case], layout: UsersLayout | None, is_of_a_frame: bool
) -> list[WrongFunction]:
    names = layout.functions if layout else {}
    only_one = next(iter(names)) if len(names) == 1 else ""
    by_kind: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        if case.faults_layout:
            by_kind[case.function or only_one].append(case)
    return [
        WrongFunction(
            one_line(kind, 40),
            one_line(names.get(kind, ""), 80),
            _fields(by_kind[kind]),
            [case.name for case in by_kind[kind]],
            only_breaks_down=all(case.rule_id == "renders" for case in by_kind[kind]),
            may_be_the_driver=is_of_a_frame or bool(layout and not layout.functions),
        )
        for kind in sorted(by_kind, key=lambda kind: (not kind, kind))
    ]


def _fields(cases: list[Case]) -> list[str]:
    """`field` may name a view, so it serves only where no case lists the layout's fields."""
    known = [name for case in cases for name in case.texts(WRONG_FIELDS)]
    names = dict.fromkeys(known or (case.field for case in cases if case.field))
    return [one_line(name, 80) for name in names]


def worth_naming(functions: list[WrongFunction]) -> list[WrongFunction]:
    """Beside a known function, wrong values of an unknown one tell a reader nothing more."""
    known = [each for each in functions if each.kind or each.only_breaks_down or each.passes_on]
    return known if any(each.kind for each in known) else functions


def headline_of(functions: list[WrongFunction]) -> str:
    text = "; ".join(map(str, worth_naming(functions)))
    return text[:1].upper() + text[1:]
