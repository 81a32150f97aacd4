"""Finds an engine's entry point and all that it uses, and refuses what cannot run."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

from tileproof_lab.errors import InputError
from tileproof_lab.layout.words import suggestion
from tileproof_lab.programs import ProgramFailedError
from tileproof_lab.shaders.spirv import Instruction, Module, SpirvTools

MAX_MODULE_BYTES = 4 * 1024 * 1024
MAGIC = struct.pack("<I", 0x07230203)
CONSTANT_CLASSES = ("Uniform", "PushConstant")
_CLASSES = ("Function", "Private", "Input", "Output", *CONSTANT_CLASSES)
_DISCARDS = ("OpKill", "OpTerminateInvocation", "OpDemoteToHelperInvocation")
_FLOAT_MODES = ("Denorm", "RoundingMode", "SignedZeroInfNanPreserve", "FPFastMathDefault")


class UnfitError(InputError):
    """Why a module cannot serve, without the file's name."""


@dataclass(frozen=True)
class Entry:
    module: Module
    name: str
    function: str
    used: frozenset[str]  # The globals and functions that it reaches.

    @property
    def globals(self) -> list[Instruction]:
        return [each for key, each in self.module.globals.items() if key in self.used]

    @property
    def code(self) -> list[Instruction]:
        functions = self.module.functions
        return [each for key in functions if key in self.used for each in functions[key]]

    def variables(self, *classes: str) -> list[Instruction]:
        return [v for v in self.globals if v.op == "OpVariable" and v.operands[1] in classes]


def complaint(error: ProgramFailedError) -> str:
    """What a SPIR-V tool said, without its place in a file that the user does not have."""
    first = str(error).splitlines()[0]
    return re.sub(r"^error: (\S+\.spv: ?)?((line )?\d+: ?)*", "", first)[:300]


def read_code(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            code = stream.read(MAX_MODULE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(code) > MAX_MODULE_BYTES:
        raise UnfitError(f"a module may be at most {MAX_MODULE_BYTES >> 20} MiB")
    if code.startswith(MAGIC[::-1]):
        raise UnfitError("the module is big-endian; write its words as little-endian")
    if not code.startswith(MAGIC):
        raise UnfitError("not a binary SPIR-V module")
    return code


def read_module(code: bytes, tools: SpirvTools) -> Module:
    try:
        return tools.read(code, validate=True)
    except ProgramFailedError as error:
        raise UnfitError(f"the module is damaged or invalid: {complaint(error)}") from error


def _reached(module: Module, function: str) -> frozenset[str]:
    used, waiting = set(), [function]
    while waiting:
        key = waiting.pop()
        if key not in used and (key in module.globals or key in module.functions):
            used.add(key)
            for each in module.functions.get(key) or [module.globals[key]]:
                waiting += each.ids
    return frozenset(used)


def _refuse_what_cannot_run(entry: Entry) -> None:
    module, name = entry.module, entry.name
    for each in entry.globals:
        is_block = each.op == "OpTypeStruct" and "BufferBlock" in module.decorations(each.result)
        if is_block or (each.op == "OpTypePointer" and each.operands[0] not in _CLASSES):
            raise UnfitError(
                f"{name} uses a texture or a storage buffer, which the suite cannot supply; "
                "put its values in a uniform block and give them in [engine.constants]"
            )
    if any(each.op.startswith(_DISCARDS) for each in entry.code):
        raise UnfitError(f"{name} discards; it must give a result for every input")
    for each in module.declared("OpExecutionMode") + module.declared("OpExecutionModeId"):
        function, mode = each.operands[:2]
        if function == entry.function and mode.startswith(_FLOAT_MODES):
            raise UnfitError(
                f"{name} sets the mode {mode}, which would change the suite's arithmetic too; "
                "compile it without"
            )
    if any(each.op == "OpDecorationGroup" for each in module.annotations):
        raise UnfitError("it has decoration groups; remove them by spirv-opt --flatten-decorations")


def find_entry(module: Module, name: str, called: str) -> Entry:
    """`called` is what the user knows it as."""
    points = module.declared("OpEntryPoint")
    named = [each.operands for each in points if each.operands[2] == f'"{name}"']
    if not named:
        known = [each.operands[2][1:-1] for each in points]
        raise UnfitError(f"there is no entry point {name!r}; {suggestion(name, known)}")
    stages = [each for each in named if each[0] in ("Fragment", "Vertex")]
    if not stages:
        raise UnfitError(f"{name} is a {named[0][0]} entry point")
    function = stages[0][1]
    entry = Entry(module, called, function, _reached(module, function))
    _refuse_what_cannot_run(entry)
    return entry
