"""Makes an entry point into a plain function over Private variables, ready to be linked.

The engine's instructions stay as they are. A new function around them sets the variables up on
each call, as the start of a shader would, and copies the parameters in and out.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tileproof_lab.shaders.engine_entry import CONSTANT_CLASSES, Entry
from tileproof_lab.shaders.engine_ports import Port
from tileproof_lab.shaders.engine_uniforms import Scalar
from tileproof_lab.shaders.spirv import Instruction, Module, parse

CALL = "%call"
_OUTSIDE = ("Input", "Output", *CONSTANT_CLASSES)
# The others lay out memory and interfaces, or are hints that Vulkan 1.1 does not have.
_ARITHMETIC_DECORATIONS = {"RelaxedPrecision", "NoContraction", "FPFastMathMode"}
_SCALAR_TYPES = {
    "float": ("OpTypeFloat", "32"),
    "int": ("OpTypeInt", "32", "1"),
    "uint": ("OpTypeInt", "32", "0"),
}
_CONVERSIONS = {"float": "OpFConvert", "int": "OpSConvert", "uint": "OpUConvert"}
_SIZED_CAPABILITIES = {"OpTypeFloat": "Float16", "OpTypeInt": "Int16"}
_HEAD = f"""
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment {CALL} "main"
OpExecutionMode {CALL} OriginUpperLeft
"""


@dataclass(frozen=True)
class Library:
    module: Module  # Valid by itself, with CALL as its entry point.
    variables: list[str]  # One of 32 bits for each port.


def _as_private(each: Instruction) -> Instruction:
    if each.op == "OpTypePointer" and each.operands[0] in _OUTSIDE:
        return each._replace(operands=("Private", each.operands[1]))
    if each.op == "OpVariable":
        return each._replace(operands=(each.operands[0], "Private"))
    return each


def _specialised(each: Instruction, word: int) -> Instruction:
    if each.op == "OpSpecConstant":
        return each._replace(operands=(each.operands[0], f"!{word}"))
    return each._replace(op=f"OpSpecConstant{bool(word)}")


class _Builder:
    def __init__(self, declarations: Sequence[Instruction]) -> None:
        self.declarations = list(declarations)
        self.body: list[Instruction] = []
        self._known = {(each.op, each.operands): each.result for each in declarations}

    def declare(self, op: str, *operands: str) -> str:
        if op == "OpVariable" or (op, operands) not in self._known:
            self._known[op, operands] = f"%global{len(self.declarations)}"
            self.declarations.append(Instruction(op, operands, self._known[op, operands]))
        return self._known[op, operands]

    def compute(self, op: str, *operands: str) -> str:
        self.body.append(Instruction(op, operands, f"%local{len(self.body)}"))
        return self.body[-1].result

    def store(self, pointer: str, value: str) -> None:
        self.body.append(Instruction("OpStore", (pointer, value)))

    def part(self, variable: str, path: Sequence[int], type_id: str) -> str:
        if not path:
            return variable
        uint = self.declare(*_SCALAR_TYPES["uint"])
        indices = [self.declare("OpConstant", uint, str(index)) for index in path]
        pointer = self.declare("OpTypePointer", "Private", type_id)
        return self.compute("OpAccessChain", pointer, variable, *indices)

    def copy(self, port: Port) -> str:
        """Copies into or out of the port, and returns the variable at the other end."""
        wide = self.declare(*_SCALAR_TYPES[port.scalar])
        if port.count > 1:
            wide = self.declare("OpTypeVector", wide, str(port.count))
        pointer = self.declare("OpTypePointer", "Private", wide)
        outer = self.declare("OpVariable", pointer, "Private"), wide
        inner = self.part(port.variable, port.path, port.type_id), port.type_id
        (source, source_type), (target, target_type) = (
            (inner, outer) if port.is_output else (outer, inner)
        )
        value = self.compute("OpLoad", source_type, source)
        if source_type != target_type:
            value = self.compute(_CONVERSIONS[port.scalar], target_type, value)
        self.store(target, value)
        return outer[0]


def _carried_over(entry: Entry) -> list[Instruction]:
    """Capabilities, imports and decorations. Many that a module has are for what is left behind."""
    module, code = entry.module, entry.code
    kept = [
        Instruction("OpCapability", (_SIZED_CAPABILITIES[each.op],))
        for each in entry.globals
        if each.op in _SIZED_CAPABILITIES and each.operands[0] == "16"
    ]
    if any(each.op.endswith(("Fine", "Coarse")) for each in code):
        kept.append(Instruction("OpCapability", ("DerivativeControl",)))
    sets = {each.operands[1] for each in code if each.op == "OpExtInst"}
    kept += [each for each in module.declared("OpExtInstImport") if each.result in sets]
    defined = entry.used | {each.result for each in code}
    return kept + [
        each
        for each in module.annotations
        if each.operands[0] in defined and _ARITHMETIC_DECORATIONS.intersection(each.operands)
    ]


def make_library(entry: Entry, ports: Sequence[Port], words: Mapping[Scalar, int]) -> Library:
    specialised = {scalar.variable: word for scalar, word in words.items() if not scalar.path}
    build = _Builder(
        [
            _specialised(each, specialised[each.result])
            if each.op.startswith("OpSpecConstant") and each.result in specialised
            else _as_private(each)
            for each in entry.globals
        ]
    )
    for each in entry.variables("Private", "Output"):
        if len(each.operands) > 2:
            build.store(each.result, each.operands[2])
        elif each.operands[1] == "Output":
            build.store(each.result, build.declare("OpConstantNull", entry.module.pointee(each)))
    for scalar, word in words.items():
        if scalar.is_read:
            place = build.part(scalar.variable, scalar.path, scalar.type.result)
            build.store(place, build.declare("OpConstant", scalar.type.result, f"!{word}"))
    void = build.declare("OpTypeVoid")
    variables = {port: build.copy(port) for port in ports if not port.is_output}
    build.compute("OpFunctionCall", void, entry.function)
    variables |= {port: build.copy(port) for port in ports if port.is_output}
    call = [
        Instruction("OpFunction", (void, "None", build.declare("OpTypeFunction", void)), CALL),
        Instruction("OpLabel", (), "%start"),
        *build.body,
        Instruction("OpReturn"),
        Instruction("OpFunctionEnd"),
    ]
    everything = (*parse(_HEAD), *_carried_over(entry), *build.declarations, *entry.code, *call)
    return Library(Module(everything), [variables[port] for port in ports])
