"""The numbers in a module's uniform blocks and specialization constants, and which are read."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from operator import attrgetter

from tileproof_lab.shaders.engine_entry import CONSTANT_CLASSES, Entry, UnfitError
from tileproof_lab.shaders.engine_ports import scalar_kind
from tileproof_lab.shaders.spirv import Instruction, Module

_MOST_PARTS = 50_000  # A block of 64 KiB has fewer.
_MOST_DEPTH = 32
# The structures of one member that naga, Tint and Slang put around a value, as type.member.
_WRAPPER = re.compile(r".*\.|.*_block.*\.inner|_.*\.data")


@dataclass(eq=False)
class Scalar:
    variable: str  # Or the specialization constant.
    path: tuple[int, ...]
    type: Instruction
    name: str  # That of the whole vector, matrix or array. Empty in a stripped module.
    address: str
    offset: int = 0
    is_read: bool = False
    is_read_as_float: bool = False  # Tint declares a block as plain words, and casts them.


_Node = Scalar | list["_Node"]


class _TooLargeError(Exception):
    pass


def _scalars(node: _Node) -> Iterator[Scalar]:
    if isinstance(node, Scalar):
        yield node
    else:
        for child in node:
            yield from _scalars(child)


class _Block:
    """A variable's numbers, nested as its type nests them."""

    def __init__(self, module: Module, variable: Instruction) -> None:
        self._module = module
        self._variable = variable.result
        self._parts = 0
        found = module.decorations(variable.result)
        self._address = f"set{found.get('DescriptorSet', 0)}.binding{found.get('Binding', 0)}"
        if variable.operands[1] == "PushConstant":
            self._address = "push"
        type_id = module.pointee(variable)
        # Tint names the type after the variable, and leaves the variable without a name.
        type_name = re.sub(r"_block(_\w+)?$", "", module.name(type_id))
        self._prefix = module.name(variable.result) or type_name
        self.tree = self._node(type_id, (), (), 0, {})

    def _node(
        self,
        type_id: str,
        path: tuple[int, ...],
        names: tuple[str, ...],
        offset: int,
        member: Mapping[str, str],
        step: int = 0,  # Between a vector's components, if they are not side by side.
    ) -> _Node:
        module, declared = self._module, self._module.globals[type_id]
        self._parts += 1
        if self._parts > _MOST_PARTS or len(path) > _MOST_DEPTH:
            raise _TooLargeError
        if scalar_kind(declared):
            name = ".".join(filter(None, (self._prefix, *names))) if all(names) else ""
            address = f"{self._address}.offset{offset}"
            return Scalar(self._variable, path, declared, name, address, offset)
        if declared.op == "OpTypeStruct":
            return list(self._members(declared, path, names, offset))
        if declared.op not in ("OpTypeVector", "OpTypeMatrix", "OpTypeArray"):
            return []
        part, length = module.globals[declared.operands[0]], declared.operands[1]
        count = module.whole_number(length) if declared.op == "OpTypeArray" else int(length)
        if count is None:
            raise _TooLargeError
        inner_step = 0
        if declared.op == "OpTypeArray":
            stride = int(module.decorations(type_id).get("ArrayStride", 0))
        elif declared.op == "OpTypeVector":
            stride = step or self._size(part)
        else:
            stride = int(member.get("MatrixStride", 0))
            if "RowMajor" in member:
                stride, inner_step = self._size(module.globals[part.operands[0]]), stride
        is_numbered = part.op == "OpTypeStruct" and not self._is_wrapper(part)
        return [
            self._node(
                part.result,
                (*path, index),
                (*names, str(index)) if is_numbered else names,
                offset + index * stride,
                member,
                inner_step,
            )
            for index in range(count)
        ]

    def _members(
        self, struct: Instruction, path: tuple[int, ...], names: tuple[str, ...], offset: int
    ) -> Iterator[_Node]:
        for index, type_id in enumerate(struct.operands):
            name = self._module.name(struct.result, str(index))
            member = self._module.decorations(struct.result, str(index))
            own = names if self._is_wrapper(struct) else (*names, name)
            if not own and self._module.globals[type_id].op == "OpTypeArray" and name == "inner":
                own = ("",)  # Tint's plain words, which only an address tells apart.
            start = offset + int(member.get("Offset", 0))
            yield self._node(type_id, (*path, index), own, start, member)

    def _is_wrapper(self, struct: Instruction) -> bool:
        both = f"{self._module.name(struct.result)}.{self._module.name(struct.result, '0')}"
        return len(struct.operands) == 1 and bool(_WRAPPER.fullmatch(both))

    @staticmethod
    def _size(scalar: Instruction) -> int:
        return int(scalar.operands[0]) // 8 if scalar_kind(scalar) else 4


def _children(nodes: list[_Node], index: int | None) -> list[_Node]:
    """An index that is not constant may choose any."""
    lists = (node for node in nodes if isinstance(node, list))
    return [c for each in lists for c in (each if index is None else each[index : index + 1])]


def _mark_reads(entry: Entry, trees: Mapping[str, _Node]) -> None:
    """Follows pointers and values down to their parts. Any other use reads all that it is given."""
    module = entry.module
    may_be: dict[str, list[_Node]] = {variable: [tree] for variable, tree in trees.items()}
    followed = set()
    for position, (op, operands, result) in enumerate(entry.code):
        nodes = may_be.get(operands[1]) if len(operands) > 1 else None
        if not nodes:
            continue
        if op in ("OpAccessChain", "OpInBoundsAccessChain", "OpCompositeExtract"):
            for index in operands[2:]:
                number = module.whole_number(index) if index[0] == "%" else int(index)
                nodes = _children(nodes, number)
        elif op == "OpVectorShuffle" and operands[1] == operands[2]:
            vectors = (node for node in nodes if isinstance(node, list))
            nodes = [[each[int(i) % len(each)] for i in operands[3:]] for each in vectors]
        elif op not in ("OpLoad", "OpCopyObject"):
            continue
        may_be[result] = nodes
        followed.add(position)
    for position, each in enumerate(entry.code):
        for used in () if position in followed else each.ids:
            for scalar in _scalars(may_be.get(used, [])):
                scalar.is_read = True
                scalar.is_read_as_float |= each.op == "OpBitcast" and _is_float(module, each)


def _is_float(module: Module, value: Instruction) -> bool:
    declared = module.globals[value.operands[0]]
    if declared.op == "OpTypeVector":
        declared = module.globals[declared.operands[0]]
    return declared.op == "OpTypeFloat" and declared.operands[0] == "32"


def scalars_of(entry: Entry) -> list[Scalar]:
    """All of the module's, since one table of constants serves all its entry points."""
    module = entry.module
    trees = {}
    for variable in module.declared("OpVariable"):
        if variable.operands[1] not in CONSTANT_CLASSES:
            continue
        try:
            trees[variable.result] = _Block(module, variable).tree
        except _TooLargeError:
            if variable.result in entry.used:
                raise UnfitError(
                    f"{entry.name} reads a uniform block that is too large, or of no fixed size"
                ) from None
    _mark_reads(entry, trees)
    # In the order of memory, the only one on which compilers agree for a matrix.
    found = [s for tree in trees.values() for s in sorted(_scalars(tree), key=attrgetter("offset"))]
    for key, each in module.globals.items():
        number = module.decorations(key).get("SpecId")
        if number is not None:
            declared = module.globals[each.operands[0]]
            found.append(Scalar(key, (), declared, module.name(key), f"spec.id{number}"))
    return found
