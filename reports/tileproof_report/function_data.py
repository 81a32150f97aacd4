"""A wrong function as fleet.json and gate.json both have it."""

from typing import Literal

from pydantic import BaseModel, Field

from tileproof_report.drivers import driver_version
from tileproof_report.wrong_functions import WrongFunction

_MOST_WITNESSES = 8


class OtherDriver(BaseModel):
    name: str = Field(description="Vulkan's deviceName.")
    driver: str = Field(description="The version as its vendor writes it.")


class FailingFunction(BaseModel):
    """A function of the engine's that fails where the generated one passes."""

    function: str | None = Field(
        description="`pack`, `unpack` or `repack`. Null if that is not known, as after a crash. "
        "Results of format 1 may give `unpack or repack`."
    )
    name: str | None = Field(description="The engine's name for it, if that is known.")
    fields: list[str] = Field(
        description="The layout's fields that it gets wrong, or if none is known, the wrong views."
    )
    cases: int = Field(description="The number of its failures.")
    example: str = Field(description="One of them.")
    suspect: Literal["compiler", "function"] = Field(
        description="`compiler` if another driver passes those cases: then this driver's shader "
        "compiler is wrong, or the function relies on what Vulkan does not promise."
    )
    passes_on: list[OtherDriver] = Field(description=f"Up to {_MOST_WITNESSES} such drivers.")


def function_data(function: WrongFunction) -> FailingFunction:
    return FailingFunction(
        function=function.kind or None,
        name=function.name or None,
        fields=function.fields,
        cases=len(function.cases),
        example=function.cases[0],
        suspect="compiler" if function.passes_on else "function",
        passes_on=[
            OtherDriver(name=each.name, driver=driver_version(each))
            for each in function.passes_on[:_MOST_WITNESSES]
        ],
    )
