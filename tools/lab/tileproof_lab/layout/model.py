"""A layout with every default filled in and every name resolved."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tileproof_lab.layout.formats import CHANNELS, COLOUR_FORMATS, Format

STAGES = ("geometry", "decals", "ambient", "main_light", "after")
PRECISIONS = ("highp", "mediump", "float16")
INTEGER_ENCODINGS = ("integer", "flags")
NORMAL_COMPONENTS = {"octahedral": 2, "normal": 3, "normal_xy": 2}
ENCODINGS = (*INTEGER_ENCODINGS, "unorm", *NORMAL_COMPONENTS)
CLASS_ROLES = ("smoothness", "metallic", "translucency", "anisotropy")
ROLES = ("albedo", "class", "normal", *CLASS_ROLES, "occlusion", "shadow")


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
class Field:
    name: str
    encoding: str
    components: tuple[Component, ...]
    role: str | None
    class_roles: dict[int, str | None]
    written: str
    last_read: str
    decals: bool

    @property
    def is_integer(self) -> bool:
        return self.encoding in INTEGER_ENCODINGS

    @property
    def is_normal(self) -> bool:
        return self.encoding in NORMAL_COMPONENTS

    @property
    def slices(self) -> list[Slice]:
        return [part for component in self.components for part in component]

    @property
    def attachments(self) -> set[int]:
        return {part.attachment for part in self.slices}

    @property
    def outlives_ambient(self) -> bool:
        return STAGES.index(self.last_read) > STAGES.index("ambient")

    def role_for(self, class_id: int) -> str | None:
        return self.class_roles.get(class_id, self.role)


@dataclass(frozen=True)
class Engine:
    """The user's own pack and unpack functions."""

    source: Path
    language: str
    pack: str | None
    unpack: str | None
    repack: str | None
    include_folders: tuple[Path, ...]
    defines: dict[str, str]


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
    engine: Engine | None = None

    @property
    def geometry_fields(self) -> list[Field]:
        """What the G-buffer holds before ambient."""
        return [field for field in self.fields if field.written == "geometry"]

    @property
    def lighting_fields(self) -> list[Field]:
        """What it holds after."""
        return [field for field in self.fields if field.outlives_ambient]

    def field_with_role(self, role: str) -> Field | None:
        return next((field for field in self.fields if field.role == role), None)

    def channel_name(self, part: Slice) -> str:
        return f"{self.attachments[part.attachment].name}.{CHANNELS[part.channel]}"

    def format_of(self, part: Slice) -> Format:
        return COLOUR_FORMATS[self.attachments[part.attachment].format]

    def kind_of(self, part: Slice) -> str:
        return self.format_of(part).kind(part.channel)

    def channel_width(self, part: Slice) -> int:
        return self.format_of(part).widths[part.channel]

    def is_bit_field(self, field: Field, component: Component) -> bool:
        """Whether the shader makes the code. Otherwise the hardware rounds a whole channel."""
        first = component[0]
        whole = len(component) == 1 and first.bits == self.channel_width(first)
        return field.is_integer or not whole or self.kind_of(first) == "UINT"

    def manifest(self, engine_tokens: Sequence[str] = ()) -> dict[str, Any]:
        """The runner's view. The hash covers all that decides a verdict, so not the name."""
        meaning = asdict(self)
        del meaning["name"], meaning["engine"]
        meaning["engine_functions"] = self.engine is not None
        canonical = json.dumps([meaning, engine_tokens], sort_keys=True)
        digest = hashlib.sha256(canonical.encode()).hexdigest()
        return {"name": self.name, "hash": digest, **meaning}
