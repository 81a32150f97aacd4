"""SPIR-V as the text of spirv-dis and spirv-as, which says which operands are ids."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tileproof_lab.errors import ToolError
from tileproof_lab.programs import run_program

TARGET = "vulkan1.1"
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s"]+|\n', re.S)
_PREAMBLE = (
    "OpCapability",
    "OpExtension",
    "OpExtInstImport",
    "OpMemoryModel",
    "OpEntryPoint",
    "OpExecutionMode",
    "OpExecutionModeId",
)
_DEBUG = ("OpSource", "OpString", "OpLine", "OpNoLine", "OpModuleProcessed")


class Instruction(NamedTuple):
    op: str
    operands: tuple[str, ...] = ()  # The result's type comes first.
    result: str = ""

    def __str__(self) -> str:
        return " ".join([f"{self.result} = {self.op}" if self.result else self.op, *self.operands])

    @property
    def ids(self) -> list[str]:
        return [operand for operand in self.operands if operand[0] == "%"]

    def renamed(self, names: Mapping[str, str]) -> "Instruction":
        operands = tuple(names.get(operand, operand) for operand in self.operands)
        return Instruction(self.op, operands, names.get(self.result, self.result))


def parse(text: str) -> Iterator[Instruction]:
    line: list[str] = []
    for token in _TOKEN.findall(f"{text}\n"):
        if token != "\n":
            line.append(token)
        elif line:
            result, (op, *operands) = (line[0], line[2:]) if line[0][0] == "%" else ("", line)
            yield Instruction(op, tuple(operands), result)
            line = []


class Module:
    """A valid module, in its sections. Of the debug instructions it keeps only names, apart."""

    def __init__(self, instructions: Iterable[Instruction]) -> None:
        self.preamble: list[Instruction] = []
        self.annotations: list[Instruction] = []
        self.globals: dict[str, Instruction] = {}
        self.functions: dict[str, list[Instruction]] = {}
        # By an id, or by a structure's id and a member's number.
        self._names: dict[tuple[str, ...], str] = {}
        self._decorations: dict[tuple[str, ...], dict[str, str]] = {}
        debug_sets: set[str] = set()
        body: list[Instruction] | None = None
        for each in instructions:
            op, operands, result = each
            if op == "OpExtInstImport" and re.search("NonSemantic|DebugInfo", operands[0]):
                debug_sets.add(result)
            elif op in _PREAMBLE:
                self.preamble.append(each)
            elif op in ("OpName", "OpMemberName"):
                self._names[operands[:-1]] = operands[-1][1:-1]
            elif op.startswith(_DEBUG) or debug_sets.intersection(operands[1:2]):
                continue
            elif "Decorat" in op:
                self._annotate(each)
            elif op == "OpFunction":
                body = self.functions[result] = [each]
            elif body is not None:
                body.append(each)
            else:
                self.globals[result or str(each)] = each

    def _annotate(self, each: Instruction) -> None:
        self.annotations.append(each)
        if length := {"OpDecorate": 1, "OpMemberDecorate": 2}.get(each.op):
            decoration, *values = each.operands[length:]
            self._decorations.setdefault(each.operands[:length], {})[decoration] = " ".join(values)

    def name(self, *target: str) -> str:
        return self._names.get(target, "")

    def decorations(self, *target: str) -> Mapping[str, str]:
        return self._decorations.get(target, {})

    def declared(self, op: str) -> list[Instruction]:
        return [each for each in (*self.preamble, *self.globals.values()) if each.op == op]

    def pointee(self, variable: Instruction) -> str:
        return self.globals[variable.operands[0]].operands[1]

    def whole_number(self, constant: str) -> int | None:
        found = self.globals.get(constant)
        if found and found.op == "OpConstant" and found.operands[1].isdecimal():
            return int(found.operands[1])
        return None

    def text(self) -> str:
        preamble = sorted(self.preamble, key=lambda each: _PREAMBLE.index(each.op))
        code = (each for body in self.functions.values() for each in body)
        return "\n".join(map(str, (*preamble, *self.annotations, *self.globals.values(), *code)))


class SpirvTools:
    """spirv-val, and the assembler and disassembler that are installed with it."""

    def __init__(self, spirv_val: Path) -> None:
        self._val = spirv_val
        self._as, self._dis = map(self._beside, ("spirv-as", "spirv-dis"))

    def _beside(self, name: str) -> str:
        folders = os.pathsep.join([str(self._val.parent), *os.get_exec_path()])
        if found := shutil.which(name, path=folders):
            return found
        raise ToolError(f"cannot find {name}; put it beside {self._val} or on the PATH")

    def read(self, code: bytes, validate: bool = False) -> Module:
        with tempfile.TemporaryDirectory() as temporary:
            path = Path(temporary) / "module.spv"
            path.write_bytes(code)
            if validate:
                # Not Vulkan's rules, which are about much that linking takes away.
                run_program([self._val, path])
            return Module(parse(run_program([self._dis, "--raw-id", "--no-header", path])))

    def write(self, module: Module) -> bytes:
        """Raises ProgramFailedError unless the module is valid on every device of the suite."""
        with tempfile.TemporaryDirectory() as temporary:
            text, path = Path(temporary) / "module.txt", Path(temporary) / "module.spv"
            text.write_text(module.text(), encoding="utf-8")
            run_program([self._as, "--target-env", TARGET, text, "-o", path])
            run_program([self._val, "--target-env", TARGET, path])
            return path.read_bytes()
