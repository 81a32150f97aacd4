"""Wrong packed bits that break no rule of Vulkan: legal rounding, and the engine's own code."""

from collections.abc import Collection
from dataclasses import dataclass

from tileproof_report.case import Case
from tileproof_report.text import listed, one_line

# A wrong function's codes can look like the device's rounding.
_RULES_ON_BITS = ("engine_functions", "packed_bits")


def was_rounded(case: Case) -> bool:
    return case.rule_id == "packed_bits"


@dataclass
class WrongFunction:
    """The layout's own function gave wrong bits before any attachment could round them."""

    name: str
    fields: list[str]

    @property
    def headline(self) -> str:
        where = f" for {listed(self.fields)}" if self.fields else ""
        return f"The layout's {self.name} function is wrong{where}"


def blame_wrong_function(cases: Collection[Case]) -> WrongFunction | None:
    """One case cannot tell a wrong function from a wrong driver, unless it sees the function's
    own output. If such a case fails, the wrong values of the others are the layout's fault too."""
    proof = [case for case in cases if case.blame == "layout" and case.status == "fail"]
    if not proof:
        return None
    for case in cases:
        if case.status == "fail" and case.faults_driver and case.rule_id in _RULES_ON_BITS:
            case.blame = "layout"
    name = "unpack or repack" if all(case.step == "ambient" for case in proof) else "pack"
    fields = (one_line(case.field, 80) for case in proof if case.field)
    return WrongFunction(name, list(dict.fromkeys(fields)))
