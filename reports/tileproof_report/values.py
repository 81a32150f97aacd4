"""values.json: the decoded values of a failure. `value_window` in the schema defines it."""

import base64
import zlib
from bisect import bisect_right
from itertools import accumulate

from pydantic import BaseModel, Field, FiniteFloat


class Lane(BaseModel):
    name: str
    labels: list[str]
    expected: list[FiniteFloat | None]
    actual: list[FiniteFloat | None]


class WrongLane(BaseModel):
    name: str
    labels: list[str]
    exponent_bits: int = Field(0, ge=0, le=8)
    mantissa_bits: int = Field(0, ge=0, le=23)


class Block(BaseModel):
    first_pixel: int
    last_pixel: int
    size: int
    data: str


class WrongValues(BaseModel):
    samples: int
    lanes: list[WrongLane]
    blocks: list[Block]


class ValueWindow(BaseModel):
    x: int
    y: int
    width: int = Field(ge=0, le=64)
    height: int = Field(ge=0, le=64)
    lanes: list[Lane]
    # The first release wrote neither.
    sample: int | None = None
    wrong: WrongValues | None = None

    def packed(self, room: int) -> str:
        """For values.js, with the first block and as many more as fit in `room` bytes."""
        kept = self
        if self.wrong:
            blocks = self.wrong.blocks
            ends = list(accumulate(len(block.data) for block in blocks))
            wrong = self.wrong.model_copy(
                update={"blocks": blocks[: bisect_right(ends, room) or 1]}
            )
            kept = self.model_copy(update={"wrong": wrong})
        return base64.b64encode(zlib.compress(kept.model_dump_json().encode(), 3)).decode()
