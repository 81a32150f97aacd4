"""Wrong packed bits that break no rule of Vulkan: legal rounding, and the engine's own code."""

import re
from dataclasses import dataclass

from tileproof_report.results import Case
from tileproof_report.text import listed, one_line

# It runs on one path, and tests the pack function that all of them use.
TEST_OF_PACKING = "RoundTrip.before_storage"
# The runner's words, in harness/check/rules.h and compare.cpp.
ENGINE_RULE = "The engine's pack and unpack functions must agree"
LEGAL_ROUNDING = "the channel was rounded to a neighbouring code, which is legal"

_FIELD = re.compile(r"(.{1,80}?) (?:is wrong|changed) ")
# These judge what the engine's function stored, but cite rules of their own.
_GROUPS_ON_NORMALS = ("Normal", "Banding")


def was_rounded(case: Case) -> bool:
    return LEGAL_ROUNDING in case.message


@dataclass
class WrongFunction:
    """The layout's own function gave wrong bits before any attachment could round them."""

    name: str
    fields: list[str]
    cases: list[Case]

    @property
    def headline(self) -> str:
        where = f" for {listed(self.fields)}" if self.fields else ""
        return f"The layout's {self.name} function is wrong{where}"


def find_wrong_function(cases: list[Case]) -> WrongFunction | None:
    failed = [case for case in cases if case.status == "fail"]
    proof = [c for c in failed if c.test == TEST_OF_PACKING and c.rule.startswith(ENGINE_RULE)]
    if not proof:
        return None
    fields = (one_line(found[1]) for case in proof if (found := _FIELD.match(case.message)))
    packs_well = all("after the ambient stage" in case.message for case in proof)
    others = [
        case
        for case in failed
        if case not in proof
        and (case.rule.startswith(ENGINE_RULE) or case.group in _GROUPS_ON_NORMALS)
    ]
    name = "unpack or repack" if packs_well else "pack"
    return WrongFunction(name, list(dict.fromkeys(fields)), proof + others)
