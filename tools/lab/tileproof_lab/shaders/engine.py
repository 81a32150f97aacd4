"""Turns an engine's own GLSL or HLSL functions into GLSL that layout.glsl can hold.

Each function is compiled alone, as a shader whose inputs and outputs are its parameters, and
SPIRV-Cross writes that back as GLSL with no names left. So the engine's names and macros cannot
clash with the harness's, and both languages take one route.
"""

import re
import struct
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tileproof_lab.errors import InputError
from tileproof_lab.layout.model import Engine, Field, Layout
from tileproof_lab.programs import ProgramFailedError, run_program
from tileproof_lab.shaders.packing import constructor, field_type, member, texel_type
from tileproof_lab.shaders.variants import VERSION_LINES

MAX_SOURCE_BYTES = 1024 * 1024
_CALLER = "tileproof-caller"  # The file name that errors in the generated call carry.
_INTERFACE = re.compile(r"^layout\(location = (\d+)\) (?:flat )?(?:in|out) (.+ (\w+));$", re.M)
_INCLUDE_MARKS = re.compile(r"^#(line |extension GL_GOOGLE_).*", re.M)
_FIRST_LOCATION = 64  # Clear of any inputs and outputs that the engine's file declares.
_OP_CAPABILITY = 17
_PLAIN_CAPABILITIES = {0, 1}  # Matrix and Shader.
_FLOAT16_CAPABILITY = 9


@dataclass(frozen=True)
class _Parameter:
    name: str
    type: str  # In GLSL.
    place: str  # Where layout.glsl keeps the value,
    place_type: str  # and as what.
    is_output: bool


@dataclass(frozen=True)
class EngineCode:
    """What layout.glsl takes in place of generated packing."""

    definitions: str
    calls: dict[str, list[str]]  # Statements over `Fields f` and `GBuffer g`, by the TOML's key.
    fingerprint: list[str]  # The source's tokens, after preprocessing.


def _field_parameter(layout: Layout, field: Field, is_output: bool) -> _Parameter:
    held_as = field_type(layout, field)
    passed_as = "float" if held_as == "real" else held_as.replace("real", "vec")
    return _Parameter(field.name, passed_as, f"f.{member(field)}", held_as, is_output)


def _parameters(layout: Layout, key: str) -> list[_Parameter]:
    is_packing = key != "unpack"
    fields = {"pack": layout.geometry_fields, "repack": layout.lighting_fields}
    values = [_field_parameter(layout, f, not is_packing) for f in fields.get(key, layout.fields)]
    texels = []
    for index, attachment in enumerate(layout.attachments):
        texel = texel_type(layout, index)
        texels.append(_Parameter(attachment.name, texel, f"g.slot{index + 1}", texel, is_packing))
    return values + texels if is_packing else texels + values


def _functions(engine: Engine) -> Iterator[tuple[str, str]]:
    for key in ("pack", "unpack", "repack"):
        if name := getattr(engine, key):
            yield key, name


def _type_in(language: str, glsl_type: str) -> str:
    in_hlsl = glsl_type.replace("uvec", "uint").replace("vec", "float")
    return in_hlsl if language == "hlsl" else glsl_type


def _signature(language: str, name: str, parameters: Sequence[_Parameter]) -> str:
    listed = (f"{'out ' * p.is_output}{_type_in(language, p.type)} {p.name}" for p in parameters)
    return f"void {name}({', '.join(listed)})"


def _caller(language: str, name: str, parameters: Sequence[_Parameter]) -> str:
    places = dict(enumerate(parameters, _FIRST_LOCATION))
    call = f"{name}({', '.join(f'tileproof{location}' for location in places)});"
    if language == "hlsl":
        listed = ",\n".join(
            f"[[vk::location({at})]] {'out' if p.is_output else 'nointerpolation in'} "
            f"{_type_in(language, p.type)} tileproof{at} : VALUE{at}"
            for at, p in places.items()
        )
        return f"void tileproof_main({listed}) {{ {call} }}\n"
    declared = "".join(
        f"layout(location = {at}) {'out' if p.is_output else 'flat in'} highp {p.type} "
        f"tileproof{at};\n"
        for at, p in places.items()
    )
    return f"{declared}void main() {{ {call} }}\n"


def _read_source(engine: Engine) -> str:
    """The engine's file, marked so that errors carry its own path and lines."""
    try:
        if engine.source.stat().st_size > MAX_SOURCE_BYTES:
            raise InputError(f"{engine.source}: a shader file may be at most 1 MiB")
        text = engine.source.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{engine.source}: {error.strerror}") from error
    if "\0" in text:
        raise InputError(f"{engine.source}: not UTF-8 text; save it as UTF-8")
    text = re.sub(r"^[ \t]*#[ \t]*version\b.*", "", text, flags=re.M)
    head = VERSION_LINES if engine.language == "glsl" else ""
    path = engine.source.as_posix().replace('"', "'")
    return f'{head}#line 1 "{path}"\n{text}\n#line 1 "{_CALLER}"\n'


def _explained(compiler_output: str, about_the_call: str) -> str:
    """The errors in the user's files or, if there are none, why the call to them failed."""
    errors = dict.fromkeys(line for line in compiler_output.splitlines() if "error:" in line)
    theirs = [line for line in errors if _CALLER not in line]
    if not theirs:
        reasons = (line.partition("error:")[2] for line in errors)
        return "\n ".join([about_the_call, *reasons])
    if found := re.match(r"(.+):1: error: '\ufffd'", theirs[0]):
        return f"{found[1]}:1: glslc cannot include a file that starts with a byte-order mark"
    return "\n".join(theirs)


def _capabilities(module: bytes) -> set[int]:
    """They are the first instructions, two words each, after a header of five."""
    words = struct.unpack(f"<{len(module) // 4}I", module)
    found = set()
    for opcode, operand in zip(words[5::2], words[6::2], strict=False):
        if opcode & 0xFFFF != _OP_CAPABILITY:
            break
        found.add(operand)
    return found


def _embedded(key: str, glsl: str, parameters: Sequence[_Parameter]) -> tuple[str, list[str]]:
    """Makes a whole shader a function over globals, and writes the statements that call it."""
    glsl = re.sub(r"\b(?:_(?=\d)|spv(?=[A-Z]))", f"engine_{key}_", glsl.partition("\n")[2])
    glsl = glsl.replace("void main()", f"void engine_{key}()")
    variables = {int(at): name for at, _, name in _INTERFACE.findall(glsl)}
    before, after = [], []
    for at, parameter in enumerate(parameters, _FIRST_LOCATION):
        # The optimiser drops the variables that the function never touches.
        if parameter.is_output:
            value = variables.get(at, "0")
            after.append(f"{parameter.place} = {constructor(parameter.place_type)}({value});")
        elif at in variables:
            before.append(f"{variables[at]} = {parameter.type}({parameter.place});")
    return _INTERFACE.sub(r"\2;", glsl), [*before, f"engine_{key}();", *after]


class EngineCompiler:
    def __init__(self, layout: Layout, engine: Engine, glslc: Path, spirv_cross: Path) -> None:
        self._layout = layout
        self._engine = engine
        self._glslc = glslc
        self._spirv_cross = spirv_cross
        self._source = _read_source(engine)

    def compile(self, precision: str) -> EngineCode:
        definitions, calls, fingerprint = [], {}, [self._engine.language]
        with tempfile.TemporaryDirectory() as temporary:
            shader = Path(temporary) / _CALLER
            for key, name in _functions(self._engine):
                parameters = _parameters(self._layout, key)
                glsl = self._translate(shader, precision, name, parameters)
                definition, calls[key] = _embedded(key, glsl, parameters)
                definitions.append(definition)
                fingerprint += [key, name]
            preprocessed = run_program([*self._command(precision), "-E", shader])
        fingerprint += re.findall(r"\w+|\S", _INCLUDE_MARKS.sub("", preprocessed))
        return EngineCode("\n".join(definitions), calls, fingerprint)

    def _command(self, precision: str) -> list[str | Path]:
        engine = self._engine
        command: list[str | Path] = [self._glslc, "--target-env=vulkan1.1", "-O", "-w"]
        command += ["-x", engine.language, "-fshader-stage=fragment", "-flimit=MaxDrawBuffers 256"]
        if engine.language == "hlsl":
            command += ["-fentry-point=tileproof_main", "-fauto-bind-uniforms"]
            command += ["-fhlsl-16bit-types"] if precision == "float16" else []
        command += [f"-I{folder}" for folder in (engine.source.parent, *engine.include_folders)]
        defines = {f"TILEPROOF_{precision.upper()}": "1", **engine.defines}
        return command + [f"-D{name}={value}" for name, value in defines.items()]

    def _translate(
        self, shader: Path, precision: str, name: str, parameters: Sequence[_Parameter]
    ) -> str:
        source, language = self._engine.source, self._engine.language
        module = shader.with_suffix(".spv")
        shader.write_text(self._source + _caller(language, name, parameters), encoding="utf-8")
        try:
            run_program([*self._command(precision), shader, "-o", module])
        except ProgramFailedError as error:
            signature = _signature(language, name, parameters)
            raise InputError(
                _explained(str(error), f"{source}: cannot call {signature}")
            ) from error
        allowed = _PLAIN_CAPABILITIES | ({_FLOAT16_CAPABILITY} if precision == "float16" else set())
        if not _capabilities(module.read_bytes()) <= allowed:
            raise InputError(
                f"{source}: {name} needs an optional Vulkan feature at the precision {precision}; "
                "only float16 may use 16-bit floats, and other sized types are not supported"
            )
        options = ("--vulkan-semantics", "--version", "450", "--remove-unused-variables")
        glsl = run_program([self._spirv_cross, module, *options])
        if re.search(r"^layout\(.*\) (\w+ )*(uniform|buffer) ", glsl, re.M):
            raise InputError(
                f"{source}: {name} reads a uniform, a buffer or a texture, which the suite cannot "
                "supply; pass the value as a constant or through engine.defines"
            )
        return glsl
