"""Links an engine's functions into the suite's compiled shaders.

GLSL cannot call what it does not define, and the optimiser would inline a stub. So the suite's side
writes and reads stand-in outputs, which an optimiser must leave alone. Linking puts the library's
variables in their place, and makes a call of each store to the first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tileproof_lab.shaders.engine_library import CALL, Library
from tileproof_lab.shaders.engine_ports import Port
from tileproof_lab.shaders.field_types import constructor
from tileproof_lab.shaders.parameters import Parameter
from tileproof_lab.shaders.spirv import Instruction, Module, SpirvTools

_FIRST_LOCATION = 64  # Clear of the suite's own outputs.
_AGGREGATES = ("OpTypeStruct", "OpTypeArray")  # Alike ones may differ in their decorations.


@dataclass(frozen=True)
class _Function:
    key: str
    library: Library
    location: int  # Of the call's stand-in. Those of the variables follow.


def _merge(host: Module, function: _Function) -> Mapping[str, str]:
    """Adds the library to the host, and returns what its ids have become."""
    library = function.library.module
    code = [each for body in library.functions.values() for each in body]
    everything = (*library.preamble, *library.globals.values(), *code)
    names = {e.result: f"%{function.key}_{e.result[1:]}" for e in everything if e.result}
    known = {
        (each.op, each.operands): each.result
        for each in (*host.preamble, *host.globals.values())
        if not host.decorations(each.result)
    }
    for each in (*library.preamble, *library.globals.values()):
        added = each.renamed(names)
        is_type = each.op.startswith("OpType") and each.op not in _AGGREGATES
        is_constant = each.op.startswith("OpConstant") and not library.decorations(each.result)
        is_shared = is_type or is_constant or each.op in ("OpCapability", "OpExtInstImport")
        if is_shared and (added.op, added.operands) in known:
            names[each.result] = known[added.op, added.operands]
        elif each.result in library.globals:
            host.globals[added.result] = added
        elif is_shared:
            host.preamble.append(added)
        if is_shared:
            known.setdefault((added.op, added.operands), added.result)
    host.annotations += [each.renamed(names) for each in library.annotations]
    for key, body in library.functions.items():
        host.functions[names[key]] = [each.renamed(names) for each in body]
    return names


def _take_stand_ins(host: Module) -> dict[int, str]:
    """Removes their declarations, and returns their ids by location."""
    found = {}
    for each in host.declared("OpVariable"):
        location = int(host.decorations(each.result).get("Location", 0))
        if each.operands[1] == "Output" and location >= _FIRST_LOCATION:
            found[location] = host.globals.pop(each.result).result
    gone = set(found.values())
    host.annotations = [each for each in host.annotations if each.operands[0] not in gone]
    host.preamble = [
        each._replace(operands=tuple(word for word in each.operands if word not in gone))
        for each in host.preamble
    ]
    return found


class Linker:
    def __init__(self, tools: SpirvTools) -> None:
        self._tools = tools
        self._functions: list[_Function] = []
        self._stand_ins: list[str] = []

    @property
    def definitions(self) -> str:
        """The GLSL that declares the stand-ins."""
        located = enumerate(self._stand_ins, _FIRST_LOCATION)
        return "".join(f"layout(location = {at}) out highp {each};\n" for at, each in located)

    def add(
        self,
        key: str,
        library: Library,
        matched: Sequence[tuple[Port, Parameter]],
        parameters: Sequence[Parameter],
    ) -> list[str]:
        """Returns the GLSL statements that call the function."""
        self._functions.append(_Function(key, library, _FIRST_LOCATION + len(self._stand_ins)))
        self._stand_ins.append(f"uint engine_{key}")
        before = []
        results = {each: "0" for each in parameters if each.is_output}
        for index, (port, parameter) in enumerate(matched):
            name = f"engine_{key}_{index}"
            self._stand_ins.append(f"{port.type} {name}")
            if port.is_output:
                results[parameter] = name + ", 0" * (4 - port.count) * (port.type != parameter.type)
            else:
                before.append(f"{name} = {port.type}({parameter.place});")
        after = [f"{p.place} = {constructor(p.place_type)}({v});" for p, v in results.items()]
        return [*before, f"engine_{key} = 1u;", *after]

    def link(self, code: bytes) -> bytes:
        host = self._tools.read(code)
        stand_ins = _take_stand_ins(host)
        if not stand_ins:
            return code
        own = dict(host.functions)
        stored = {e.operands[0] for body in own.values() for e in body if e.op == "OpStore"}
        variables, calls = {}, {}
        for function in self._functions:
            if stand_ins.get(function.location) in stored:
                names = _merge(host, function)
                void = host.functions[names[CALL]][0].operands[0]
                calls[stand_ins[function.location]] = void, names[CALL]
                for at, variable in enumerate(function.library.variables, function.location + 1):
                    variables[stand_ins[at]] = names[variable]
        for key, body in own.items():
            host.functions[key] = [
                Instruction("OpFunctionCall", calls[each.operands[0]], f"{key}_call{position}")
                if each.op == "OpStore" and each.operands[0] in calls
                else each.renamed(variables)
                for position, each in enumerate(body)
            ]
        return self._tools.write(host)
