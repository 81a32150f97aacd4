"""A layout with every default filled in and every name resolved."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields, is_dataclass
from typing import Any

from tileproof_lab.layout.engine_table import Engine
from tileproof_lab.layout.formats import CHANNELS, COLOUR_FORMATS, Format

STAGES = ("geometry", "decals", "ambient", "main_light", "after")
PRECISIONS = ("highp", "mediump", "float16")
INTEGER_ENCODINGS = ("integer", "flags")
NORMAL_COMPONENTS = {"octahedral": 2, "normal": 3, "normal_xy": 2}
CLASS_ROLES = ("smoothness", "roughness", "metallic", "translucency", "anisotropy")
ROLES = (
    "albedo",
    "class",
    "normal",
    *CLASS_ROLES,
    "specular",
    "emissive",
    "occlusion",
    "shadow",
    "depth",
)
# A field that is only named after one of these takes the role if it can, and is no mistake if not.
OPTIONAL_ROLES = ("roughness", "specular", "emissive", "depth")
# In place of an attachment's number.
LIGHTING = -1
STENCIL = -2
UNIT_RANGE = (0.0, 1.0)
LARGEST_NARROW = 4096  # Relaxed precision promises four times this.


@dataclass(frozen=True)
class Slice:
    attachment: int
    channel: int
    shift: int
    bits: int

    @property
    def mask(self) -> int:
        """The slice's bits within its channel."""
        return ((1 << self.bits) - 1) << self.shift


Component = tuple[Slice, ...]  # Least significant first.


def width(component: Component) -> int:
    return sum(part.bits for part in component)


@dataclass(frozen=True)
class Attachment:
    name: str
    format: str
    stored: bool


@dataclass(frozen=True)
class Curve:
    kind: str  # gamma, log or srgb
    parameter: float


@dataclass(frozen=True)
class Rounding:
    """A code is floor(x * scale + bias). Without a scale, that is the highest code."""

    bias: float
    scale: float | None = None


@dataclass(frozen=True)
class Condition:
    """Some bits of an integer field have one of these values, or none of them."""

    field: int
    mask: int
    values: tuple[int, ...]
    excludes: bool = False


@dataclass(frozen=True)
class OwnValue:
    """What the engine's functions make of a field that is their own business."""

    size: int
    is_direction: bool
    range: tuple[float, float]
    error: float
    relative_error: float


@dataclass(frozen=True)
class Field:
    name: str
    encoding: str
    components: tuple[Component, ...]
    role: str | None
    class_roles: dict[int, str | None]
    written: str
    last_read: str
    decals: bool
    signed: bool = False
    range: tuple[float, float] = UNIT_RANGE
    clamped: bool = True
    curve: Curve | None = None
    rounding: Rounding | None = None
    when: tuple[Condition, ...] = ()
    copied_to_depth: bool = False
    # Frames then carry arbitrary bits in its place, which the other members describe.
    own: OwnValue | None = None

    @property
    def is_integer(self) -> bool:
        return self.encoding in INTEGER_ENCODINGS

    @property
    def is_normal(self) -> bool:
        return self.encoding in NORMAL_COMPONENTS

    @property
    def size(self) -> int:
        """How many numbers its value has."""
        return 3 if self.is_normal or self.encoding == "rgb9e5" else len(self.components)

    @property
    def is_wide(self) -> bool:
        """Whether half precision cannot hold it, so that it has 32 bits under every precision."""
        numbers = (*self.range, self.curve.parameter if self.curve else 0)
        return self.role == "depth" or max(map(abs, numbers)) > LARGEST_NARROW

    @property
    def slices(self) -> list[Slice]:
        return [part for component in self.components for part in component]

    @property
    def attachments(self) -> set[int]:
        return {part.attachment for part in self.slices}

    @property
    def is_in_gbuffer(self) -> bool:
        return self.attachments.isdisjoint((LIGHTING, STENCIL))

    @property
    def outlives_ambient(self) -> bool:
        return STAGES.index(self.last_read) > STAGES.index("ambient")

    def role_for(self, class_id: int) -> str | None:
        return self.class_roles.get(class_id, self.role)


def _as_data(value: Any) -> Any:
    """Members at their defaults are left out, so that a new one changes no layout's hash."""
    if is_dataclass(value):
        members = ((each, getattr(value, each.name)) for each in fields(value))
        return {
            each.name: _as_data(held)
            for each, held in members
            if each.name != "engine" and (each.default is MISSING or held != each.default)
        }
    return [_as_data(each) for each in value] if isinstance(value, tuple) else value


@dataclass(frozen=True)
class Layout:
    name: str
    samples: tuple[int, ...]
    precisions: tuple[str, ...]
    classes: tuple[str, ...]
    lighting_format: str
    depth_format: str | None
    position_from_depth: bool
    attachments: tuple[Attachment, ...]
    fields: tuple[Field, ...]
    lighting_location: int = 0
    engine: Engine | None = None

    @property
    def geometry_fields(self) -> list[Field]:
        """What the geometry stage writes."""
        return [field for field in self.fields if field.written == "geometry"]

    @property
    def lighting_fields(self) -> list[Field]:
        """What is held after ambient."""
        return [field for field in self.fields if field.outlives_ambient]

    def field_with_role(self, role: str) -> Field | None:
        return next((field for field in self.fields if field.role == role), None)

    def field_in(self, place: int) -> Field | None:
        """The one in LIGHTING or in STENCIL."""
        return next((field for field in self.fields if place in field.attachments), None)

    def slot_of(self, attachment: int) -> int:
        """Its output location and input index."""
        if attachment == LIGHTING:
            return self.lighting_location
        return attachment + (attachment >= self.lighting_location)

    def channel_name(self, part: Slice) -> str:
        if part.attachment == STENCIL:
            return "stencil"
        name = "lighting" if part.attachment == LIGHTING else self.attachments[part.attachment].name
        return f"{name}.{CHANNELS[part.channel]}"

    def format_of(self, part: Slice) -> Format:
        others = {LIGHTING: self.lighting_format, STENCIL: "R8_UINT"}
        name = others.get(part.attachment) or self.attachments[part.attachment].format
        return COLOUR_FORMATS[name]

    def kind_of(self, part: Slice) -> str:
        return self.format_of(part).kind(part.channel)

    def channel_width(self, part: Slice) -> int:
        return self.format_of(part).widths[part.channel]

    def is_bit_field(self, field: Field, component: Component) -> bool:
        """Whether the shader makes the code. Otherwise the hardware rounds a whole channel."""
        first, kind = component[0], self.kind_of(component[0])
        if len(component) > 1 or first.bits != self.channel_width(first) or kind == "UINT":
            return True
        is_exact = field.is_integer or field.encoding == "rgb9e5" or field.rounding is not None
        return is_exact or (kind == "UNORM" and (field.signed or field.own is not None))

    def manifest(self, engine_tokens: Sequence[str] = ()) -> dict[str, Any]:
        """The runner's view. The hash covers all that decides a verdict, so not the name."""
        meaning = _as_data(self)
        del meaning["name"]
        for field, described in zip(self.fields, meaning["fields"], strict=True):
            described |= {"wide": True} if field.is_wide else {}
        meaning["engine_functions"] = self.engine is not None
        canonical = json.dumps([meaning, engine_tokens], sort_keys=True)
        digest = hashlib.sha256(canonical.encode()).hexdigest()
        return {"name": self.name, "hash": digest, **meaning}
