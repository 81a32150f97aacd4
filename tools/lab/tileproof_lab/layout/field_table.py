"""The keys and values of one field, as the user writes them."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from tileproof_lab.layout.model import (
    CLASS_ROLES,
    INTEGER_ENCODINGS,
    NORMAL_COMPONENTS,
    ROLES,
    STAGES,
)
from tileproof_lab.layout.words import STRICT, OneOrMore, one_of

OWN_SIZES = {"float": 1, "vec2": 2, "vec3": 3, "vec4": 4, "direction": 3}
_ENCODINGS = (*INTEGER_ENCODINGS, "unorm", "snorm", "float", "rgb9e5", *NORMAL_COMPONENTS, "custom")
_ENCODING_HINTS = {
    "half float16 float32 f16 f32 fp16 fp32 sfloat raw": "did you mean 'float'?",
    "uint u8 u16 u32 id": "did you mean 'integer'?",
    "int sint signed": "did you mean 'snorm', or 'integer' with signed = true?",
    "gamma sqrt": "give the field curve = { gamma = 2.2 }, or an sRGB attachment",
    "srgb": "give the field an sRGB attachment, or curve = 'srgb' if the shader converts",
    "log logarithm logarithmic": "give the field a range and curve = 'log'",
    "oct": "did you mean 'octahedral'?",
    "rgbe rgbm logluv ycocg spheremap own": "'custom' leaves it to the engine's functions",
}
_ROLE_HINTS = {
    "gloss glossiness": "did you mean 'smoothness'?",
    "perceptual_roughness": "did you mean 'roughness'?",
    "ao ambient_occlusion": "did you mean 'occlusion'?",
    "base_color base_colour basecolor color colour diffuse": "did you mean 'albedo'?",
    "metalness": "did you mean 'metallic'?",
    "reflectance reflectivity f0": "did you mean 'specular'?",
    "emission": "did you mean 'emissive'?",
    "position": "did you mean 'depth', from which lighting rebuilds the position?",
}
_CURVES: dict[str, dict[str, bool]] = {"log": {}, "srgb": {"srgb": True}}
_ROUNDINGS = {"nearest": None, "truncate": {"bias": 0}}

_Number = Annotated[float, Field(ge=-1e30, le=1e30)]
_Values = Annotated[list[Any], OneOrMore, Field(min_length=1, max_length=256)]


def _rising(ends: list[float]) -> list[float]:
    if ends[1] - ends[0] < 1e-6 * max(1, abs(ends[0])):
        raise ValueError("write the least value and then the greatest, which must be well apart")
    return ends


def _curve_word(value: Any) -> Any:
    if isinstance(value, str) and value.casefold() not in _CURVES:
        raise ValueError("write { gamma = 2.2 }, { log = 255 }, 'log' or 'srgb'")
    return _CURVES[value.casefold()] if isinstance(value, str) else value


def _rounding_word(value: Any) -> Any:
    if isinstance(value, str) and value.casefold() not in _ROUNDINGS:
        raise ValueError("write 'nearest', 'truncate', or a rule like { scale = 4095.5, bias = 0 }")
    return _ROUNDINGS[value.casefold()] if isinstance(value, str) else value


class CurveTable(BaseModel):
    """With no key, it is the plain logarithm of the field's range."""

    model_config = STRICT

    gamma: Annotated[float, Field(ge=0.125, le=8)] | None = None
    log: Annotated[float, Field(ge=1, le=1e12)] | None = None
    srgb: bool = False


class RoundingTable(BaseModel):
    model_config = STRICT

    scale: Annotated[float, Field(gt=0, le=2**24)] | None = None
    bias: Annotated[float, Field(ge=0, lt=1)] = 0


class FieldTable(BaseModel):
    model_config = STRICT

    at: Annotated[list[str], OneOrMore, Field(min_length=1, max_length=4)]
    encoding: Annotated[str, one_of("an encoding", _ENCODINGS, hints=_ENCODING_HINTS)] | None = None
    role: Annotated[str, one_of("a role", (*ROLES, "none"), hints=_ROLE_HINTS)] | None = None
    class_roles: dict[
        str,
        Annotated[str, one_of("a role that can vary by class", (*CLASS_ROLES, "none"))],
    ] = {}
    written: Annotated[str, one_of("a stage that writes", ("geometry", "ambient"))] = "geometry"
    last_read: Annotated[str, one_of("a stage that reads", STAGES[1:])] = "main_light"
    decals: bool = False
    signed: bool = False
    range: (
        Annotated[list[_Number], Field(min_length=2, max_length=2), AfterValidator(_rising)] | None
    ) = None
    clamped: bool = True
    curve: Annotated[CurveTable | None, BeforeValidator(_curve_word)] = None
    rounding: Annotated[RoundingTable | None, BeforeValidator(_rounding_word)] = None
    when: Annotated[dict[str, _Values], Field(max_length=4)] = {}
    unless: Annotated[dict[str, _Values], Field(max_length=4)] = {}
    copied_to: Annotated[str, one_of("a place to copy a class to", ("depth",))] | None = None
    value: Annotated[str, one_of("a kind of value", OWN_SIZES)] | None = None
    error: Annotated[_Number, Field(ge=0)] | None = None
    relative_error: Annotated[float, Field(ge=0, lt=1)] | None = None
