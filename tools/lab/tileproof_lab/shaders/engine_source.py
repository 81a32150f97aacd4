"""Compiles a function in an engine's GLSL or HLSL to a module, under a generated entry point.

Each function is compiled alone, so the engine's names and macros cannot clash with the suite's.
"""

import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tileproof_lab.errors import InputError
from tileproof_lab.layout.engine_table import Engine, ShaderFile
from tileproof_lab.programs import ProgramFailedError, run_program
from tileproof_lab.shaders.engine_files import EngineFiles
from tileproof_lab.shaders.hlsl_expressions import with_mended_expressions
from tileproof_lab.shaders.hlsl_globals import with_callers_for_globals
from tileproof_lab.shaders.hlsl_half import widened
from tileproof_lab.shaders.hlsl_intrinsics import PREFIX, with_own_intrinsics
from tileproof_lab.shaders.parameters import Parameter
from tileproof_lab.shaders.signatures import signature, type_in
from tileproof_lab.shaders.spirv import TARGET
from tileproof_lab.shaders.variants import VERSION_LINES

CALLER_LOCATION = 64  # Clear of any inputs and outputs that the engine's file declares.
_CALLER = "tileproof-caller"  # The file name that errors in the generated call carry.
_HLSL_MAIN = "tileproof_main"
_INCLUDE_MARKS = re.compile(r"^#(line |extension GL_GOOGLE_).*", re.M)
_OWN_MAIN = re.compile(r"\bvoid(\s+)main(?=\s*\()")
_MENDED_PARTS = ("expressions", "intrinsics", "initial values")
_VECTORS = {"glsl": r"\b[iu]?vec[234]\b", "hlsl": r"\b(float|half|u?int|min16float)[234]\b"}


@dataclass(frozen=True)
class Compiled:
    code: bytes
    entry_point: str
    is_widened: bool = False  # Its halves should have had 16 bits, and have 32.
    unmended: str = ""  # What keeps the meaning that glslc gives it.


def _caller(language: str, name: str, parameters: Sequence[Parameter]) -> str:
    places = dict(enumerate(parameters, CALLER_LOCATION))
    call = f"{name}({', '.join(f'tileproof{location}' for location in places)});"
    if language == "hlsl":
        listed = ",\n".join(
            f"[[vk::location({at})]] {'out' if p.is_output else 'nointerpolation in'} "
            f"{type_in(language, p.type)} tileproof{at} : VALUE{at}"
            for at, p in places.items()
        )
        return f"void {_HLSL_MAIN}({listed}) {{ {call} }}\n"
    declared = "".join(
        f"layout(location = {at}) {'out' if p.is_output else 'flat in'} highp {p.type} "
        f"tileproof{at};\n"
        for at, p in places.items()
    )
    return f"{declared}void main() {{ {call} }}\n"


def _without_main(glsl: str) -> str:
    """The caller needs that name."""
    return _OWN_MAIN.sub(r"void\1tileproof_unused_main", glsl)


def _mended(preprocessed: str, has_halves: bool = False, without: str = "") -> str:
    intrinsics = partial(with_own_intrinsics, has_halves=has_halves)
    steps: list[Callable[[str], str]] = [
        with_mended_expressions,
        intrinsics,
        with_callers_for_globals,
    ]
    for part, step in zip(_MENDED_PARTS, steps, strict=True):
        preprocessed = preprocessed if part == without else step(preprocessed)
    return preprocessed


def _language_hint(file: ShaderFile, files: EngineFiles) -> list[str]:
    text = "".join(files.copies.values())
    seen = {language for language, vectors in _VECTORS.items() if re.search(vectors, text)}
    if seen == {file.language} or not (file.is_language_guessed or len(seen) == 1):
        return []
    other = "glsl" if file.language == "hlsl" else "hlsl"
    how = f'if it is {other.upper()}, set engine.language to "{other}"'
    return [f"{file.path}: it was read as {file.language.upper()}; {how}"]


def _explained(compiler_output: str, file: ShaderFile, files: EngineFiles, needed: str) -> str:
    """The errors in the user's files or, if there are none, why the call to them failed."""
    said = compiler_output.replace(PREFIX, "").splitlines()
    errors = dict.fromkeys(files.explained(line) for line in said if "error:" in line)
    theirs = [line for line in errors if _CALLER not in line]
    if not errors:
        return f"{file.path}: {compiler_output}"
    if not theirs:
        reasons = (line.partition("error:")[2] for line in errors)
        return "\n ".join([f"{file.path}: cannot call {needed}", *reasons])
    placed = (f"{file.path}: " * line.startswith("shaderc:") + line for line in theirs)
    return "\n".join([*placed, *_language_hint(file, files)])


class SourceCompiler:
    def __init__(
        self, engine: Engine, file: ShaderFile, precision: str, glslc: Path, optimises: bool = False
    ) -> None:
        self._file = file
        self._precision = precision
        self._files = EngineFiles(file.path, engine.include_folders)
        self._copies = self._files.copies
        self._source = f'#include "{self._files.root}"\n#line 1 "{_CALLER}"\n'
        if file.language == "glsl":
            self._source = VERSION_LINES + self._source
            self._copies = {name: _without_main(text) for name, text in self._copies.items()}
        defines = {f"TILEPROOF_{precision.upper()}": "1", **engine.defines}
        self._command: list[str | Path] = [
            glslc,
            *(["-O", "-g"] if optimises else ["-O0"]),  # Constants go by the names that -g keeps.
            *(f"--target-env={TARGET}", "-w", "-x", file.language),
            *("-fshader-stage=fragment", "-fauto-bind-uniforms", "-flimit=MaxDrawBuffers 256"),
            *([f"-fentry-point={_HLSL_MAIN}"] if file.language == "hlsl" else []),
            *(f"-I{folder}" for folder in (file.path.parent, *engine.include_folders)),
        ]
        self._defines = [f"-D{name}={value}" for name, value in defines.items()]

    def compile(self, name: str, parameters: Sequence[Parameter]) -> Compiled:
        language = self._file.language
        try:
            return self._compile(self._source + _caller(language, name, parameters))
        except ProgramFailedError as error:
            needed = signature(language, name, parameters)
            raise InputError(_explained(str(error), self._file, self._files, needed)) from error

    def tokens(self, name: str, parameters: Sequence[Parameter]) -> list[str]:
        """Those of the source and its caller, after preprocessing."""
        text = self._preprocessed(self._source + _caller(self._file.language, name, parameters))
        return re.findall(r"\w+|\S", _INCLUDE_MARKS.sub("", text))

    def _preprocessed(self, text: str) -> str:
        return self._run(text, *self._defines, "-E").decode(errors="replace")

    def _compile(self, text: str) -> Compiled:
        if self._file.language == "glsl":
            return Compiled(self._run(text, *self._defines), "main")
        is_float16 = self._precision == "float16"
        preprocessed = self._preprocessed(text)
        if is_float16:
            # With 16-bit types glslc converts next to nothing implicitly, as HLSL says it should.
            with suppress(ProgramFailedError):
                code = self._run(_mended(preprocessed, has_halves=True), "-fhlsl-16bit-types")
                return Compiled(code, _HLSL_MAIN)
        wide = widened(preprocessed)
        try:
            return Compiled(self._run(_mended(wide)), _HLSL_MAIN, is_widened=is_float16)
        except ProgramFailedError:
            # Mending reads no grammar, so it can spoil a rare construct that glslc takes as it is.
            for part in _MENDED_PARTS:
                with suppress(ProgramFailedError):
                    code = self._run(_mended(wide, without=part))
                    return Compiled(code, _HLSL_MAIN, is_float16, unmended=part)
            raise

    def _run(self, text: str, *options: str) -> bytes:
        with tempfile.TemporaryDirectory() as temporary:
            shader, output = Path(temporary) / _CALLER, Path(temporary) / "output"
            for name, content in {**self._copies, _CALLER: text}.items():
                (Path(temporary) / name).write_text(content, encoding="utf-8")
            run_program([*self._command, *options, shader, "-o", output])
            return output.read_bytes()
