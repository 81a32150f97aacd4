"""values.json: the decoded values of a failure."""

from pydantic import BaseModel, Field, FiniteFloat


class Lane(BaseModel):
    name: str
    labels: list[str]
    expected: list[FiniteFloat | None]
    actual: list[FiniteFloat | None]


class ValueWindow(BaseModel):
    x: int
    y: int
    width: int = Field(ge=0, le=64)
    height: int = Field(ge=0, le=64)
    lanes: list[Lane]
