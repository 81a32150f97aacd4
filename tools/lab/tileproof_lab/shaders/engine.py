"""Takes an engine's functions, as source or SPIR-V, to what layout.glsl and the linker need."""

import hashlib
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tileproof_lab.errors import InputError
from tileproof_lab.layout.engine_table import Engine, ShaderFile
from tileproof_lab.layout.model import Layout
from tileproof_lab.layout.words import suggestion
from tileproof_lab.programs import ProgramFailedError, find_shader_tool
from tileproof_lab.shaders.engine_constants import ConstantError, bind_constants, keys_of, not_given
from tileproof_lab.shaders.engine_entry import (
    Entry,
    UnfitError,
    complaint,
    find_entry,
    read_code,
    read_module,
)
from tileproof_lab.shaders.engine_library import Library, make_library
from tileproof_lab.shaders.engine_ports import Port, match_ports, needed_interface, scalar_kind
from tileproof_lab.shaders.engine_source import CALLER_LOCATION, Compiled, SourceCompiler
from tileproof_lab.shaders.engine_uniforms import scalars_of
from tileproof_lab.shaders.hlsl_operators import mend_operators
from tileproof_lab.shaders.linker import Linker
from tileproof_lab.shaders.parameters import Parameter, parameters_of
from tileproof_lab.shaders.spirv import SpirvTools

_LONGEST_HINT = 300


@dataclass(frozen=True)
class EngineCode:
    """What layout.glsl takes in place of generated packing, and what completes its shaders."""

    definitions: str
    calls: dict[str, list[str]]  # Statements over `Fields f` and `GBuffer g`, by the TOML's key.
    fingerprint: list[str]  # All of the engine's that enters the layout's hash.
    linker: Linker


def _refuse_sized_types(entry: Entry, precision: str) -> None:
    widths = {each.operands[0] for each in entry.globals if scalar_kind(each)}
    if not widths <= ({"16", "32"} if precision == "float16" else {"32"}):
        raise UnfitError(
            f"{entry.name} needs an optional Vulkan feature at the precision {precision}; "
            "only float16 may use 16-bit types, and other sized types are not supported"
        )


class EngineCompiler:
    def __init__(
        self, layout: Layout, engine: Engine, glslc: Path | None, tools: SpirvTools
    ) -> None:
        self.warnings: list[str] = []
        self._layout = layout
        self._engine = engine
        self._glslc = glslc  # As the user gave it: checking a module needs none.
        self._tools = tools
        self._known_constants: list[str] = []
        self._taken_constants: set[str] = set()
        self._missing_constants: list[str] = []

    def compile(self) -> dict[str, EngineCode]:
        """By precision."""
        codes = {precision: self._code(precision) for precision in self._layout.precisions}
        if mistakes := [*self._unknown_constants(), *dict.fromkeys(self._missing_constants)]:
            raise InputError("\n".join(mistakes))
        return codes

    def _unknown_constants(self) -> Iterator[str]:
        """Only known at the end: one function, or one precision, may be alone in having one."""
        known = list(dict.fromkeys(self._known_constants))
        path = next(iter(self._engine.files.values())).path
        for key in self._engine.constants:
            if key not in self._taken_constants:
                hint = textwrap.shorten(suggestion(key, known), _LONGEST_HINT)
                yield f"{path}: there is no constant for engine.constants.{key}; {hint}"

    def _code(self, precision: str) -> EngineCode:
        engine, linker = self._engine, Linker(self._tools)
        calls = {}
        for key, file in engine.files.items():
            parameters = parameters_of(self._layout, key)
            try:
                entry = self._usable_entry(key, parameters, precision)
                first = None if file.language == "spirv" else CALLER_LOCATION
                matched = match_ports(entry, parameters, first)
                library = self._library(file, entry, [port for port, _ in matched])
            except ConstantError as error:
                raise InputError(f"{file.path}: {error}") from error
            except UnfitError as error:
                needed = f"\n{needed_interface(key, parameters)}" * (file.language == "spirv")
                raise InputError(f"{file.path}: {error}{needed}") from error
            calls[key] = linker.add(key, library, matched, parameters)
        return EngineCode(linker.definitions, calls, self._fingerprint(precision), linker)

    def _fingerprint(self, precision: str) -> list[str]:
        engine = self._engine
        last_keys = {file: key for key, file in engine.files.items()}
        words = [file.language for file in last_keys]
        words += [word for pair in engine.functions.items() for word in pair]
        for file, key in last_keys.items():
            if file.language == "spirv":
                words.append(hashlib.sha256(read_code(file.path)).hexdigest())
            else:
                parameters = parameters_of(self._layout, key)
                words += self._source(file, precision).tokens(engine.functions[key], parameters)
        return words + [f"{name}={values}" for name, values in sorted(engine.constants.items())]

    def _source(self, file: ShaderFile, precision: str, optimises: bool = False) -> SourceCompiler:
        glslc = find_shader_tool("glslc", self._glslc)
        return SourceCompiler(self._engine, file, precision, glslc, optimises)

    def _usable_entry(self, key: str, parameters: Sequence[Parameter], precision: str) -> Entry:
        """Shared code may hold what cannot run here in a branch that this call never takes."""

        def entry_of(optimises: bool) -> Entry:
            compiled = self._compiled(key, parameters, precision, optimises)
            module = read_module(compiled.code, self._tools)
            if self._engine.files[key].language == "hlsl":
                mend_operators(module)
            entry = find_entry(module, compiled.entry_point, self._engine.functions[key])
            _refuse_sized_types(entry, precision)
            return entry

        if self._engine.files[key].language == "spirv":
            return entry_of(optimises=False)
        with suppress(UnfitError):
            scalars = scalars_of(entry := entry_of(optimises=False))
            words, taken = bind_constants(scalars, self._engine.constants)
            if not not_given(scalars, words):
                return entry
            self._known_constants += keys_of(scalars)
            self._taken_constants |= taken
        return entry_of(optimises=True)

    def _compiled(
        self, key: str, parameters: Sequence[Parameter], precision: str, optimises: bool
    ) -> Compiled:
        file, name = self._engine.files[key], self._engine.functions[key]
        if file.language == "spirv":
            return Compiled(read_code(file.path), name)
        compiled = self._source(file, precision, optimises).compile(name, parameters)
        if compiled.is_widened:
            self.warnings.append(
                f"{file.path}: warning: glslc cannot compile {name} with 16-bit types, so its half "
                "has 32 bits under float16 too; to test 16 bits, give the SPIR-V that "
                "`dxc -spirv -enable-16bit-types` makes"
            )
        if compiled.unmended:
            self.warnings.append(
                f"{file.path}: warning: {name} compiles only with its {compiled.unmended} as glslc "
                "reads them, which is not always as HLSL does; if right code fails, give DXC's "
                "SPIR-V"
            )
        return compiled

    def _library(self, file: ShaderFile, entry: Entry, ports: Sequence[Port]) -> Library:
        scalars = scalars_of(entry)
        words, taken = bind_constants(scalars, self._engine.constants)
        if lines := not_given(scalars, words):
            head = f"{file.path}: {entry.name} reads constants that [engine.constants] must give:"
            self._missing_constants.append("\n".join([head, *lines]))
        self._known_constants += keys_of(scalars)
        self._taken_constants |= taken
        library = make_library(entry, ports, words)
        try:
            self._tools.write(library.module)
        except ProgramFailedError as error:
            raise UnfitError(
                f"{entry.name} needs more than Vulkan 1.1 without optional features has; compile "
                f"it for SPIR-V 1.3 or earlier, with no extensions ({complaint(error)})"
            ) from error
        return library
