"""The variants of each program, from the TOML in the `//|` lines at the top of its GLSL.

docs/adding-a-case.md describes that header.
"""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from tileproof_lab.layout.formats import COLOUR_FORMATS
from tileproof_lab.layout.model import STENCIL, Layout
from tileproof_lab.programs import CHECKOUT

_IN_WHEEL = Path(__file__).resolve().parents[1] / "glsl"
SHADER_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else CHECKOUT / "harness" / "shaders"
VERSION_LINES = "#version 450\nprecision highp float;\nprecision highp int;\n"

_STAGES = {".vert": "vertex", ".frag": "fragment", ".comp": "compute"}
_READS = ("texture", "input", "tile")
_GLSL_TYPES = {"f": "float", "u": "uint"}
_SCALARS = {"f": "real", "u": "integer"}
_FIRST_CONSTANT = 64  # After the transform.
_WORDS = {"uint": 1, "uvec4": 4, "float": 1, "vec2": 2, "vec3": 3, "vec4": 4}

Slots = Literal["none", "all", "lighting", "gbuffer", "decals", "lighting_and_shadow"]


class _Choice(BaseModel, extra="forbid"):
    textures: str = ""  # A letter for each: f, or u for integers.
    effect: str = "none"
    style: str = ""
    precision: str = "highp"
    reads_depth: bool = False
    multisampled: bool = False
    only_for: Literal["any", "own_fields", "class_in_depth"] = "any"  # Kinds of layout.


class _Header(BaseModel, extra="forbid"):
    inputs: Slots = "none"
    outputs: Slots = "none"
    buffer: Literal["none", "read", "written"] = "none"
    constants: dict[str, Literal["uint", "uvec4", "float", "vec2", "vec3", "vec4"]] = {}
    variants: list[_Choice] = [_Choice()]
    # One that only moves fields has no mediump arithmetic when every field is wide.
    always_computes: bool = False
    knows_packing: bool = True


@dataclass(frozen=True)
class Variant:
    """One module to compile."""

    name: str
    program: str  # Relative to the shader folder.
    defines: list[str]
    must_be_relaxed: bool = False

    @property
    def source(self) -> str:
        preamble = "".join(f"#define {define}\n" for define in self.defines)
        return f'{VERSION_LINES}{preamble}#include "{self.program}"\n'


@dataclass(frozen=True)
class Program:
    """As a bundle lists it. One that reads attachments has a module for each way of reading."""

    meaning: dict[str, Any]
    interface: dict[str, Any]
    modules: Mapping[str | None, Variant]


def _headers(folder: str) -> Iterator[tuple[Path, _Header]]:
    for path in sorted((SHADER_FOLDER / folder).iterdir()):
        if path.suffix in _STAGES:
            lines = path.read_text(encoding="utf-8").splitlines()
            toml = "\n".join(line.removeprefix("//|") for line in lines if line.startswith("//|"))
            yield path.relative_to(SHADER_FOLDER), _Header(**tomllib.loads(toml))


def _select(slots: Slots, layout: Layout | None) -> list[int]:
    if not layout:
        return []
    lighting = {layout.lighting_location}
    gbuffer = set(map(layout.slot_of, range(len(layout.attachments))))
    decals = {layout.slot_of(a) for f in layout.fields if f.decals for a in f.attachments}
    late = (field for field in layout.fields if field.written == "ambient")
    shadow = {layout.slot_of(attachment) for field in late for attachment in field.attachments}
    chosen: dict[Slots, set[int]] = {
        "none": set(),
        "all": lighting | gbuffer,
        "lighting": lighting,
        "gbuffer": gbuffer,
        "decals": decals,
        "lighting_and_shadow": lighting | shadow,
    }
    return sorted(chosen[slots])


def _constants(types: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """Laid out as GLSL lays out a block of push constants."""
    offset = _FIRST_CONSTANT
    for name, kind in types.items():
        count = _WORDS[kind]
        offset += -offset % (4 * (4 if count == 3 else count))
        scalar = "integer" if kind.startswith("u") else "real"
        yield {"name": name, "type": scalar, "count": count, "offset": offset}
        offset += 4 * count


def _each(macro: str, signature: str, slots: list[int]) -> str:
    return f"{macro}(X)" + "".join(f" X({slot}, {_GLSL_TYPES[signature[slot]]})" for slot in slots)


def _types(signature: str, slots: list[int]) -> list[str]:
    return [_SCALARS[letter] if i in slots else "unused" for i, letter in enumerate(signature)]


def _program(
    path: Path, header: _Header, choice: _Choice, signature: str, layout: Layout | None
) -> Program:
    inputs = _select(header.inputs, layout)
    outputs = _select(header.outputs, layout)
    reads = header.inputs != "none"
    textures = list(range(len(choice.textures)))
    lighting = layout.lighting_location if layout else 0
    constants = dict(header.constants)
    if layout and layout.field_in(STENCIL) and header.knows_packing:
        constants["class_id"] = "uint"
    defines = [
        f"LIGHT output{lighting}",
        _each("EACH_INPUT", signature, inputs),
        _each("EACH_OUTPUT", signature, outputs),
        _each("EACH_GBUFFER_OUTPUT", signature, [slot for slot in outputs if slot != lighting]),
        _each("EACH_TEXTURE", choice.textures, textures),
        "CONSTANTS" + "".join(f" highp {kind} {name};" for name, kind in constants.items()),
        f"PRECISION_{choice.precision.upper()}",
        f"EFFECT_{choice.effect.upper()}",
        f"STYLE_{choice.style.upper()}",
        *([f"DEPTH_INDEX {len(signature)}"] if choice.reads_depth else []),
        *([f"FIRST_TEXTURE {len(signature) + choice.reads_depth}"] if textures else []),
        *(["MULTISAMPLED"] if choice.multisampled else []),
    ]
    meaning = {"name": path.stem, **choice.model_dump(include={"effect", "precision", "style"})}
    interface = {
        "stage": _STAGES[path.suffix],
        "inputs": _types(signature, inputs) if reads else [],
        "reads_depth": choice.reads_depth,
        "textures": _types(choice.textures, textures),
        "multisampled": choice.multisampled,
        "outputs": _types(signature[: max(outputs, default=-1) + 1], outputs),
        "buffer": header.buffer,
        "constants": list(_constants(constants)),
    }
    words = [*meaning.values(), signature, choice.textures]
    words += [key for key in ("reads_depth", "multisampled") if interface[key]]
    name = ".".join(word for word in words if word not in ("", "none"))
    relaxed = header.always_computes and choice.precision == "mediump"

    def variant(read: str | None) -> Variant:
        own = [*defines, f"READ_{read.upper()}"] if read else defines
        return Variant(f"{name}.{read}" if read else name, path.as_posix(), own, relaxed)

    return Program(
        meaning,
        interface,
        {read: variant(read) for read in _READS} if reads else {None: variant(None)},
    )


def layout_programs(layout: Layout, precision: str) -> Iterator[Program]:
    formats = [COLOUR_FORMATS[attachment.format] for attachment in layout.attachments]
    letters = ["u" if texel.is_integer else "f" for texel in formats]
    letters.insert(layout.lighting_location, "f")
    signature = "".join(letters)
    is_for = {
        "any": True,
        "own_fields": any(field.own for field in layout.fields),
        "class_in_depth": any(field.copied_to_depth for field in layout.fields),
    }
    for path, header in _headers("deferred"):
        if header.outputs != "none" and not _select(header.outputs, layout):
            continue
        for listed in (each for each in header.variants if is_for[each.only_for]):
            choice = listed.model_copy(update={"precision": precision})
            yield _program(path, header, choice, signature, layout)
            if max(layout.samples) > 1 and header.inputs != "none":
                each_sample = choice.model_copy(update={"multisampled": True})
                yield _program(path, header, each_sample, signature, layout)


def common_programs() -> Iterator[Program]:
    for path, header in _headers("common"):
        for choice in header.variants:
            yield _program(path, header, choice, "", None)
