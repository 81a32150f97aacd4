"""Every shader that the runner may ask a bundle for, by name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tileproof_lab.layout.formats import COLOUR_FORMATS
from tileproof_lab.layout.model import Layout

VERSION_LINES = "#version 450\nprecision highp float;\nprecision highp int;\n"
_PRECISION = {"highp": [], "mediump": ["PRECISION_MEDIUMP"], "float16": ["PRECISION_FLOAT16"]}
_READS = ("texture", "input", "tile")


@dataclass(frozen=True)
class Variant:
    name: str
    program: str  # Relative to the shader folder.
    defines: list[str]

    @property
    def must_be_relaxed(self) -> bool:
        """Programs that only move fields have no mediump arithmetic when every field is wide."""
        only_moves_fields = self.name.startswith(("geometry", "decal", "decode"))
        return "PRECISION_MEDIUMP" in self.defines and not only_moves_fields

    @property
    def source(self) -> str:
        preamble = "".join(f"#define {define}\n" for define in self.defines)
        return f'{VERSION_LINES}{preamble}#include "{self.program}"\n'


def _each(macro: str, signature: str, slots: Iterable[int]) -> str:
    calls = (f" X({slot}, {'uint' if signature[slot] == 'u' else 'float'})" for slot in slots)
    return f"{macro}(X){''.join(calls)}"


def _slots(signature: str, inputs: Iterable[int], outputs: Iterable[int]) -> list[str]:
    return [_each("EACH_INPUT", signature, inputs), _each("EACH_OUTPUT", signature, outputs)]


def _readers(name: str, program: str, defines: list[str], multisampled: bool) -> Iterator[Variant]:
    for read in _READS:
        reading = [*defines, f"READ_{read.upper()}"]
        yield Variant(f"{name}.{read}", program, reading)
        if multisampled:
            yield Variant(f"{name}.{read}.ms", program, [*reading, "MULTISAMPLED"])


def layout_variants(layout: Layout, precision: str) -> Iterator[Variant]:
    formats = [COLOUR_FORMATS[attachment.format] for attachment in layout.attachments]
    signature = "f" + "".join("u" if texel.is_integer else "f" for texel in formats)
    gbuffer = range(1, len(signature))
    decals = sorted({a + 1 for f in layout.fields if f.decals for a in f.attachments})
    shadow = sorted({a + 1 for f in layout.fields if f.written == "ambient" for a in f.attachments})
    # Name, program, reads the G-buffer, output slots, defines.
    programs: list[tuple[str, str, bool, list[int], list[str]]] = [
        ("geometry", "geometry", False, [0, *gbuffer], []),
        ("geometry_discard", "geometry", False, [0, *gbuffer], ["DISCARD"]),
        ("geometry_depth", "geometry", False, [0, *gbuffer], ["DEPTH_OUTPUT"]),
        ("decal", "decal", False, decals, []),
        ("decal_fetch", "decal_fetch", True, decals, []),
        ("ambient", "ambient", True, [0, *shadow], []),
        ("light", "light", True, [0], []),
        ("light_depth", "light", True, [0], [f"DEPTH_INDEX {len(signature)}"]),
        ("decode", "decode", True, [0], []),
    ]
    for name, program, reads, outputs, extra in programs:
        if not outputs:
            continue
        defines = [
            *_slots(signature, gbuffer if reads else [], outputs),
            _each("EACH_GBUFFER_OUTPUT", signature, filter(None, outputs)),
            *_PRECISION[precision],
            *extra,
        ]
        variant = (f"{name}.{precision}", f"deferred/{program}.frag", defines)
        if reads:
            yield from _readers(*variant, multisampled=max(layout.samples) > 1)
        else:
            yield Variant(*variant)


def _signatures() -> Iterator[str]:
    for count in range(1, 9):
        yield "f" * count
        for slot in range(count) if count <= 4 else [count - 1]:
            yield "f" * slot + "u" + "f" * (count - slot - 1)


def _probes(signature: str) -> Iterator[Variant]:
    every = range(len(signature))
    paint = _slots(signature, [], every)
    gather = _slots(signature, every[1:], [0])
    yield Variant(f"paint.{signature}", "probe/paint.frag", paint)
    if len(signature) > 1:
        yield from _readers(f"gather.{signature}", "probe/gather.frag", gather, True)
    if len(signature) > 4:
        return
    for name, extra in [
        ("paint_discard", ["DISCARD"]),
        ("paint_early_discard", ["DISCARD", "EARLY_TESTS"]),
        ("paint_depth", ["DEPTH_OUTPUT"]),
    ]:
        yield Variant(f"{name}.{signature}", "probe/paint.frag", [*paint, *extra])
    fold = _slots(signature, every, every)
    yield from _readers(f"fold.{signature}", "probe/fold.frag", fold, True)
    with_depth = [*gather, f"DEPTH_INDEX {len(signature)}"]
    yield from _readers(f"gather_depth.{signature}", "probe/gather.frag", with_depth, True)


def common_variants() -> Iterator[Variant]:
    yield Variant("mesh.highp", "common/mesh.vert", [])
    yield Variant("mesh.mediump", "common/mesh.vert", ["PRECISION_MEDIUMP"])
    yield Variant("mesh.half_position", "common/mesh.vert", ["HALF_POSITION"])
    yield Variant("read_samples.f", "common/read_samples.comp", [])
    yield Variant("read_samples.u", "common/read_samples.comp", ["INTEGER"])
    yield Variant("post_sample", "probe/post.frag", [])
    yield Variant("post_outline", "probe/post.frag", ["OUTLINE"])
    yield Variant("post_gather", "probe/post.frag", ["GATHER"])
    for signature in _signatures():
        yield from _probes(signature)
    yield from _readers("copy.ff", "probe/copy.frag", _slots("ff", [1], [0]), False)
    depth_only = [*_slots("f", [], [0]), "DEPTH_INDEX 1"]
    yield from _readers("copy_depth.f", "probe/copy.frag", depth_only, False)
    yield Variant("paint.", "probe/paint.frag", _slots("", [], []))
    yield Variant("paint_centroid.ff", "probe/paint.frag", [*_slots("ff", [], [0, 1]), "CENTROID"])
    for name in ("scalar", "vector", "builtin", "bitfield", "float"):
        defines = [*_slots("uf", [1], [0]), name.upper()]
        yield from _readers(f"unpack_{name}.uf", "probe/unpack.frag", defines, False)
