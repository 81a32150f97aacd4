"""Gives `%`, `fmod` and shifts their HLSL meaning in a module that glslc made from HLSL.

glslc gives them GLSL's. They are mended here because only the module says what the types are.
"""

from collections.abc import Mapping

from tileproof_lab.shaders.spirv import Instruction, Module

_SHIFTS = ("OpShiftLeftLogical", "OpShiftRightLogical", "OpShiftRightArithmetic")


def _signed_remainder(each: Instruction) -> list[Instruction]:
    """Not OpSRem, which Vulkan leaves undefined for negative operands."""
    kind, dividend, divisor = each.operands
    quotient, product = f"{each.result}_quotient", f"{each.result}_product"
    return [
        Instruction("OpSDiv", each.operands, quotient),
        Instruction("OpIMul", (kind, quotient, divisor), product),
        Instruction("OpISub", (kind, dividend, product), each.result),
    ]


def _count_mask(module: Module, kind: str) -> str:
    """Declares a constant of that integer type, with one less than its width in each component."""
    declared, name = module.globals[kind], f"{kind}_count_mask"
    if declared.op == "OpTypeVector":
        parts = [_count_mask(module, declared.operands[0])] * int(declared.operands[1])
        module.globals[name] = Instruction("OpConstantComposite", (kind, *parts), name)
    else:
        largest = str(int(declared.operands[0]) - 1)
        module.globals[name] = Instruction("OpConstant", (kind, largest), name)
    return name


def _wrapping_shift(module: Module, each: Instruction, count_kind: str) -> list[Instruction]:
    """HLSL takes the low bits of the count, where SPIR-V leaves a large one undefined."""
    kind, base, count = each.operands
    wrapped, mask = f"{each.result}_count", _count_mask(module, count_kind)
    return [
        Instruction("OpBitwiseAnd", (count_kind, count, mask), wrapped),
        each._replace(operands=(kind, base, wrapped)),
    ]


def _mended(
    module: Module, each: Instruction, computed: Mapping[str, Instruction]
) -> list[Instruction]:
    if each.op == "OpFMod":  # HLSL takes the sign of the dividend.
        return [each._replace(op="OpFRem")]
    if each.op == "OpSMod":
        return _signed_remainder(each)
    if each.op in _SHIFTS and (count := computed.get(each.operands[2])):
        return _wrapping_shift(module, each, count.operands[0])
    return [each]


def mend_operators(module: Module) -> None:
    for body in module.functions.values():
        computed = {each.result: each for each in body}
        body[:] = [new for each in body for new in _mended(module, each, computed)]
