"""The keys and values of a layout file, as the user writes them."""

from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from tileproof_lab.layout.engine_table import EngineTable
from tileproof_lab.layout.field_table import FieldTable
from tileproof_lab.layout.format_spellings import format_suggestion
from tileproof_lab.layout.formats import COLOUR_FORMATS, DEPTH_BITS, LIGHTING_FORMATS
from tileproof_lab.layout.model import PRECISIONS
from tileproof_lab.layout.words import STRICT, OneOrMore, one_of, shorthand_for


def _sample_count(count: int) -> int:
    if count not in (1, 2, 4, 8):
        raise ValueError(f"{count} is not a sample count; choose from 1, 2, 4, 8")
    return count


def _format(what: str, known: Collection[str]) -> AfterValidator:
    return one_of(what, known, "vk_format_", suggest=format_suggestion)


_Identifier = Annotated[str, Field(pattern=r"^[A-Za-z](_?[A-Za-z0-9])*$", max_length=40)]
_ColourFormat = Annotated[str, _format("a supported format", COLOUR_FORMATS)]
_LightingFormat = Annotated[str, _format("a lighting format", LIGHTING_FORMATS)]
_DepthFormat = Annotated[str, _format("a depth format", DEPTH_BITS)]
_Precision = Annotated[str, one_of("a precision", PRECISIONS)]
_SampleCount = Annotated[int, AfterValidator(_sample_count)]


class AttachmentTable(BaseModel):
    model_config = STRICT

    format: _ColourFormat
    stored: bool = False
    resolve: Annotated[str, one_of("a resolve", ("none", "sample_zero", "average"))] = "none"


class LayoutTable(BaseModel):
    model_config = STRICT

    extends: str | None = None
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$", max_length=64)]
    samples: Annotated[list[_SampleCount], OneOrMore, Field(min_length=1)] = [1]
    precisions: Annotated[list[_Precision], OneOrMore, Field(min_length=1)] = ["highp"]
    classes: Annotated[list[Annotated[str, Field(min_length=1)]], Field(max_length=256)] = []
    lighting_format: _LightingFormat = LIGHTING_FORMATS[0]
    lighting_location: Annotated[int, Field(ge=0, le=7)] = 0
    depth_format: _DepthFormat | None = None
    position_from_depth: bool = False
    decal_method: Annotated[str, one_of("a decal method", ("blend", "fetch"))] = "blend"
    attachments: Annotated[
        dict[_Identifier, Annotated[AttachmentTable, shorthand_for("format")]],
        Field(min_length=1, max_length=7),
    ]
    fields: Annotated[
        dict[_Identifier, Annotated[FieldTable, shorthand_for("at")]],
        Field(min_length=1, max_length=64),
    ]
    engine: EngineTable | None = None
