"""Builds the bundle of one layout, built-in or a user's."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from tileproof_lab.bundle import BuiltProgram, bundle_bytes
from tileproof_lab.layout.model import Layout
from tileproof_lab.shaders.compiler import Compiler
from tileproof_lab.shaders.engine import EngineCode
from tileproof_lab.shaders.layout_glsl import layout_glsl
from tileproof_lab.shaders.linker import Linker
from tileproof_lab.shaders.variants import layout_programs

EngineCodes = Mapping[str, EngineCode]  # By precision; empty without engine functions.


def manifest_of(layout: Layout, engine_codes: EngineCodes) -> dict[str, Any]:
    tokens = [token for code in engine_codes.values() for token in code.fingerprint]
    functions = {"functions": layout.engine.functions} if layout.engine else {}
    return layout.manifest(tokens) | functions


def _linked(programs: list[BuiltProgram], linker: Linker) -> list[BuiltProgram]:
    unlinked = list({code for program in programs for code in program.modules.values()})
    with ThreadPoolExecutor() as pool:
        linked = dict(zip(unlinked, pool.map(linker.link, unlinked), strict=True))
    return [
        replace(program, modules={read: linked[code] for read, code in program.modules.items()})
        for program in programs
    ]


def layout_bundle(layout: Layout, engine_codes: EngineCodes, compiler: Compiler) -> bytes:
    def build(precision: str, engine: EngineCode | None) -> list[BuiltProgram]:
        files = {"layout.glsl": layout_glsl(layout, engine)}
        return compiler.build(layout_programs(layout, precision), files)

    generated = [program for precision in layout.precisions for program in build(precision, None)]
    manifest = manifest_of(layout, engine_codes)
    if not engine_codes:
        return bundle_bytes(manifest, generated)
    programs = []
    for precision, engine in engine_codes.items():
        programs += _linked(build(precision, engine), engine.linker)
    return bundle_bytes(manifest, programs, generated)
