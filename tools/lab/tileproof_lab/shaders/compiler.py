"""Compiles variants to validated SPIR-V, many to a process and on every core."""

import hashlib
import os
import re
import struct
import tempfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tileproof_lab.bundle import BuiltProgram
from tileproof_lab.errors import ToolError
from tileproof_lab.programs import run_program
from tileproof_lab.shaders.variants import SHADER_FOLDER, Program, Variant

# The limit leaves room for the outputs that stand in for an engine's functions.
_OPTIONS = ("--target-env=vulkan1.1", "-O", "-flimit=MaxDrawBuffers 1024")
_DECORATE = struct.pack("<HH", 71, 3)  # OpDecorate with no operands after the decoration.
_RELAXED_PRECISION = re.compile(re.escape(_DECORATE) + b"....\0\0\0\0", re.S)


@cache
def _with_includes(program: str) -> str:
    """The text of a harness shader and of all that it may include."""
    text = (SHADER_FOLDER / program).read_text(encoding="utf-8")
    names = re.findall(r'^#include "(.+/.+)"', text, re.M)
    return text + "".join(map(_with_includes, names))


class Compiler:
    """Keeps each module in `cache_folder` under a hash of all that went into it."""

    def __init__(self, glslc: Path, spirv_val: Path, cache_folder: Path) -> None:
        self._glslc = glslc.absolute()
        self._spirv_val = spirv_val.absolute()
        self._cache = cache_folder.absolute()
        self._cache.mkdir(parents=True, exist_ok=True)
        self._version = run_program([self._glslc, "--version"])
        self._used: set[Path] = set()

    def compile(self, variants: Iterable[Variant], files: Mapping[str, str]) -> dict[str, bytes]:
        """`files` are generated includes, by name."""
        modules = {}
        missing = []
        for variant in variants:
            text = _with_includes(variant.program)
            included = {name: file for name, file in files.items() if f'"{name}"' in text}
            inputs = (self._version, _OPTIONS, variant.source, text, included)
            module = self._cache / f"{hashlib.sha256(repr(inputs).encode()).hexdigest()}.spv"
            modules[variant.name] = module
            if not module.exists():
                missing.append((variant, module))
        jobs = min(os.cpu_count() or 1, len(missing))
        with ThreadPoolExecutor() as pool:
            batches = [missing[start::jobs] for start in range(jobs)]
            list(pool.map(lambda batch: self._compile_batch(batch, files), batches))
        self._used.update(modules.values())
        return {name: module.read_bytes() for name, module in modules.items()}

    def build(self, programs: Iterable[Program], files: Mapping[str, str]) -> list[BuiltProgram]:
        wanted = list(programs)
        code = self.compile((each for one in wanted for each in one.modules.values()), files)
        return [
            BuiltProgram(
                one.meaning,
                one.interface,
                {read: code[variant.name] for read, variant in one.modules.items()},
            )
            for one in wanted
        ]

    def forget_unused(self) -> None:
        for module in set(self._cache.glob("*.spv")) - self._used:
            module.unlink()

    def _compile_batch(self, batch: list[tuple[Variant, Path]], files: Mapping[str, str]) -> None:
        with tempfile.TemporaryDirectory(dir=self._cache) as temporary:
            folder = Path(temporary)
            sources = {v.name + Path(v.program).suffix: v.source for v, _ in batch}
            for name, text in {**files, **sources}.items():
                (folder / name).write_text(text, encoding="utf-8")
            run_program(
                [self._glslc, *_OPTIONS, "-I.", "-I", SHADER_FOLDER, "-c", *sources], folder
            )
            run_program([self._spirv_val, "--target-env", "vulkan1.1", folder])
            for name, (variant, module) in zip(sources, batch, strict=True):
                output = folder / f"{name}.spv"
                if variant.must_be_relaxed and not _RELAXED_PRECISION.search(output.read_bytes()):
                    raise ToolError(f"{self._glslc} dropped mediump from {variant.name}")
                output.replace(module)
