"""Builds the bundle of one layout, built-in or a user's."""

from collections.abc import Mapping
from typing import Any

from tileproof_lab.bundle import bundle_bytes
from tileproof_lab.layout.model import Layout
from tileproof_lab.shaders.compiler import Compiler
from tileproof_lab.shaders.engine import EngineCode
from tileproof_lab.shaders.layout_glsl import layout_glsl
from tileproof_lab.shaders.variants import layout_programs

EngineCodes = Mapping[str, EngineCode]  # By precision; empty without engine functions.


def manifest_of(layout: Layout, engine_codes: EngineCodes) -> dict[str, Any]:
    return layout.manifest([token for code in engine_codes.values() for token in code.fingerprint])


def layout_bundle(layout: Layout, engine_codes: EngineCodes, compiler: Compiler) -> bytes:
    programs = []
    for precision in layout.precisions:
        files = {"layout.glsl": layout_glsl(layout, engine_codes.get(precision))}
        programs += compiler.build(layout_programs(layout, precision), files)
    return bundle_bytes(manifest_of(layout, engine_codes), programs)
