"""The keys and values of a layout file, as the user writes them."""

import difflib
from collections.abc import Collection
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tileproof_lab.layout.formats import COLOUR_FORMATS, DEPTH_BITS, LIGHTING_FORMATS
from tileproof_lab.layout.model import CLASS_ROLES, ENCODINGS, PRECISIONS, ROLES, STAGES


def suggestion(word: str, known: Collection[str]) -> str:
    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    if close:
        return f"did you mean '{by_folded[close[0]]}'?"
    return f"choose from {', '.join(known)}" if known else "there are none"


def _one_of(what: str, known: Collection[str], prefix: str = "") -> AfterValidator:
    def choose(word: str) -> str:
        bare = word.casefold().removeprefix(prefix)
        for name in known:
            if name.casefold() == bare:
                return name
        raise ValueError(f"{word!r} is not {what}; {suggestion(bare, known)}")

    return AfterValidator(choose)


def _sample_count(count: int) -> int:
    if count not in (1, 2, 4, 8):
        raise ValueError(f"{count} is not a sample count; choose from 1, 2, 4, 8")
    return count


def _macro_value(value: Any) -> str:
    text = str(int(value) if isinstance(value, bool) else value)
    if not isinstance(value, str | int | float) or not text.isprintable():
        raise ValueError("a macro's value is a number or one line of text")
    return text


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _shorthand_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


_OneOrMore = BeforeValidator(_listed)
_Identifier = Annotated[str, Field(pattern=r"^[A-Za-z](_?[A-Za-z0-9])*$", max_length=40)]
_Function = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
_ColourFormat = Annotated[str, _one_of("a supported format", COLOUR_FORMATS, "vk_format_")]
_LightingFormat = Annotated[str, _one_of("a lighting format", LIGHTING_FORMATS, "vk_format_")]
_DepthFormat = Annotated[str, _one_of("a depth format", DEPTH_BITS, "vk_format_")]
_Precision = Annotated[str, _one_of("a precision", PRECISIONS)]
_SampleCount = Annotated[int, AfterValidator(_sample_count)]
_ClassRole = Annotated[str, _one_of("a role that can vary by class", (*CLASS_ROLES, "none"))]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class AttachmentTable(Table):
    format: _ColourFormat
    stored: bool = False
    resolve: Annotated[str, _one_of("a resolve", ("none", "sample_zero", "average"))] = "none"


class FieldTable(Table):
    at: Annotated[list[str], _OneOrMore, Field(min_length=1, max_length=4)]
    encoding: Annotated[str, _one_of("an encoding", ENCODINGS)] | None = None
    role: Annotated[str, _one_of("a role", (*ROLES, "none"))] | None = None
    class_roles: dict[str, _ClassRole] = {}
    written: Annotated[str, _one_of("a stage that writes", ("geometry", "ambient"))] = "geometry"
    last_read: Annotated[str, _one_of("a stage that reads", STAGES[1:])] = "main_light"
    decals: bool = False


class EngineTable(Table):
    source: str
    language: Annotated[str, _one_of("a shading language", ("glsl", "hlsl"))] | None = None
    pack: _Function | None = None
    unpack: _Function | None = None
    repack: _Function | None = None
    include_folders: Annotated[list[str], _OneOrMore] = []
    defines: dict[_Function, Annotated[str, BeforeValidator(_macro_value)]] = {}


class LayoutTable(Table):
    extends: str | None = None
    name: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$", max_length=64)]
    samples: Annotated[list[_SampleCount], _OneOrMore, Field(min_length=1)] = [1]
    precisions: Annotated[list[_Precision], _OneOrMore, Field(min_length=1)] = ["highp"]
    classes: Annotated[list[Annotated[str, Field(min_length=1)]], Field(max_length=256)] = []
    lighting_format: _LightingFormat = LIGHTING_FORMATS[0]
    depth_format: _DepthFormat | None = None
    position_from_depth: bool = False
    decal_method: Annotated[str, _one_of("a decal method", ("blend", "fetch"))] = "blend"
    attachments: Annotated[
        dict[_Identifier, Annotated[AttachmentTable, _shorthand_for("format")]],
        Field(min_length=1, max_length=7),
    ]
    fields: Annotated[
        dict[_Identifier, Annotated[FieldTable, _shorthand_for("at")]],
        Field(min_length=1, max_length=64),
    ]
    engine: EngineTable | None = None
