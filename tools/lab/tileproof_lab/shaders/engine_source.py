"""Compiles a function in an engine's GLSL or HLSL to a module, under a generated entry point.

Each function is compiled alone, so the engine's names and macros cannot clash with the suite's.
"""

import codecs
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tileproof_lab.errors import InputError
from tileproof_lab.layout.engine_table import Engine, ShaderFile
from tileproof_lab.programs import ProgramFailedError, run_program
from tileproof_lab.shaders.engine_entry import MAGIC
from tileproof_lab.shaders.hlsl_half import widened
from tileproof_lab.shaders.parameters import Parameter
from tileproof_lab.shaders.spirv import TARGET
from tileproof_lab.shaders.variants import VERSION_LINES

MAX_SOURCE_BYTES = 1024 * 1024
CALLER_LOCATION = 64  # Clear of any inputs and outputs that the engine's file declares.
_CALLER = "tileproof-caller"  # The file name that errors in the generated call carry.
_HLSL_MAIN = "tileproof_main"
_INCLUDE_MARKS = re.compile(r"^#(line |extension GL_GOOGLE_).*", re.M)


@dataclass(frozen=True)
class Compiled:
    code: bytes
    entry_point: str
    is_widened: bool = False  # Its halves should have had 16 bits, and have 32.


def _type_in(language: str, glsl_type: str) -> str:
    in_hlsl = glsl_type.replace("uvec", "uint").replace("vec", "float")
    return in_hlsl if language == "hlsl" else glsl_type


def _signature(language: str, name: str, parameters: Sequence[Parameter]) -> str:
    listed = (f"{'out ' * p.is_output}{_type_in(language, p.type)} {p.name}" for p in parameters)
    return f"void {name}({', '.join(listed)})"


def _caller(language: str, name: str, parameters: Sequence[Parameter]) -> str:
    places = dict(enumerate(parameters, CALLER_LOCATION))
    call = f"{name}({', '.join(f'tileproof{location}' for location in places)});"
    if language == "hlsl":
        listed = ",\n".join(
            f"[[vk::location({at})]] {'out' if p.is_output else 'nointerpolation in'} "
            f"{_type_in(language, p.type)} tileproof{at} : VALUE{at}"
            for at, p in places.items()
        )
        return f"void {_HLSL_MAIN}({listed}) {{ {call} }}\n"
    declared = "".join(
        f"layout(location = {at}) {'out' if p.is_output else 'flat in'} highp {p.type} "
        f"tileproof{at};\n"
        for at, p in places.items()
    )
    return f"{declared}void main() {{ {call} }}\n"


def _read_source(file: ShaderFile) -> str:
    """The engine's file, marked so that errors carry its own path and lines."""
    try:
        if file.path.stat().st_size > MAX_SOURCE_BYTES:
            raise InputError(f"{file.path}: a shader file may be at most 1 MiB")
        text = file.path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{file.path}: {error.strerror}") from error
    if text.startswith(MAGIC.decode()):
        raise InputError(f'{file.path}: this is SPIR-V; set engine.language to "spirv"')
    if "\0" in text:
        raise InputError(f"{file.path}: not UTF-8 text; save it as UTF-8")
    text = re.sub(r"^[ \t]*#[ \t]*version\b.*", "", text, flags=re.M)
    head = VERSION_LINES if file.language == "glsl" else ""
    path = file.path.as_posix().replace('"', "'")
    return f'{head}#line 1 "{path}"\n{text}\n#line 1 "{_CALLER}"\n'


def _has_byte_order_mark(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(codecs.BOM_UTF8)


def _explained(compiler_output: str, path: Path, signature: str) -> str:
    """The errors in the user's files or, if there are none, why the call to them failed."""
    errors = dict.fromkeys(line for line in compiler_output.splitlines() if "error:" in line)
    theirs = [line for line in errors if _CALLER not in line]
    if not theirs:
        reasons = (line.partition("error:")[2] for line in errors)
        return "\n ".join([f"{path}: cannot call {signature}", *reasons])
    found = re.match(r"(.+):1: error: ", theirs[0])
    if found and Path(found[1]) != path and _has_byte_order_mark(Path(found[1])):
        return f"{found[1]}:1: glslc cannot include a file that starts with a byte-order mark"
    return "\n".join(f"{path}: " * line.startswith("shaderc:") + line for line in theirs)


class SourceCompiler:
    def __init__(
        self, engine: Engine, file: ShaderFile, precision: str, glslc: Path, optimises: bool = False
    ) -> None:
        self._file = file
        self._precision = precision
        self._source = _read_source(file)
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
            signature = _signature(language, name, parameters)
            raise InputError(_explained(str(error), self._file.path, signature)) from error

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
        if is_float16:
            # With 16-bit types glslc converts next to nothing implicitly, as HLSL says it should.
            with suppress(ProgramFailedError):
                code = self._run(text, *self._defines, "-fhlsl-16bit-types")
                return Compiled(code, _HLSL_MAIN)
        preprocessed = self._preprocessed(text)
        wide = widened(preprocessed)
        code = self._run(text, *self._defines) if wide == preprocessed else self._run(wide)
        return Compiled(code, _HLSL_MAIN, is_widened=is_float16)

    def _run(self, text: str, *options: str) -> bytes:
        with tempfile.TemporaryDirectory() as temporary:
            shader, output = Path(temporary) / _CALLER, Path(temporary) / "output"
            shader.write_text(text, encoding="utf-8")
            run_program([*self._command, *options, shader, "-o", output])
            return output.read_bytes()
