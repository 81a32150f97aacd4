"""Matches an entry point's inputs and outputs to the parameters that the layout asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tileproof_lab.shaders.engine_entry import Entry, UnfitError
from tileproof_lab.shaders.parameters import Parameter
from tileproof_lab.shaders.spirv import Instruction, Module

_VECTOR_PREFIX = {"float": "vec", "int": "ivec", "uint": "uvec"}
_MOST_LOCATIONS = 256
_FRAG_COORD = Parameter("gl_FragCoord", "vec4", "gl_FragCoord", "vec4", is_output=False)


@dataclass(frozen=True)
class Port:
    """One input or output: a variable, or a part of one."""

    variable: str
    path: tuple[int, ...]
    type_id: str
    is_output: bool
    at: int | str  # Its location, or the built-in that it is.
    scalar: str  # Whatever its width. Empty unless it is a number or a vector of them.
    count: int

    @property
    def type(self) -> str:
        if not self.scalar:
            return "neither a number nor a vector"
        return self.scalar if self.count == 1 else f"{_VECTOR_PREFIX[self.scalar]}{self.count}"


def scalar_kind(declared: Instruction) -> str:
    if declared.op == "OpTypeInt":
        return "int" if declared.operands[1] == "1" else "uint"
    return "float" if declared.op == "OpTypeFloat" else ""


def _ports(module: Module, variable: Instruction) -> Iterator[Port]:
    """Members of structures and elements of arrays take one location after another."""
    is_output = variable.operands[1] == "Output"
    location = 0
    waiting = [(module.pointee(variable), tuple[int, ...](), module.decorations(variable.result))]
    while waiting:
        type_id, path, decorations = waiting.pop()
        declared = module.globals[type_id]
        location = int(decorations.get("Location", location))
        length = module.whole_number(declared.operands[1]) if declared.op == "OpTypeArray" else 0
        if "BuiltIn" in decorations:
            yield Port(
                variable.result, path, type_id, is_output, decorations["BuiltIn"], "float", 4
            )
        elif declared.op == "OpTypeStruct":
            for index, member in reversed(list(enumerate(declared.operands))):
                waiting.append((member, (*path, index), module.decorations(type_id, str(index))))
        elif length and length + location <= _MOST_LOCATIONS:
            waiting += [(declared.operands[0], (*path, i), {}) for i in reversed(range(length))]
        else:
            count = 1
            if declared.op == "OpTypeVector":
                declared, count = module.globals[declared.operands[0]], int(declared.operands[1])
            scalar = scalar_kind(declared)
            yield Port(variable.result, path, type_id, is_output, location, scalar, count)
            location += 1


def _fits(port: Port, parameter: Parameter) -> bool:
    """A texel may leave out its last channels, as WGSL's and HLSL's outputs do."""
    if parameter.place.startswith("g.") and port.scalar:
        return parameter.type == f"{_VECTOR_PREFIX[port.scalar]}4"
    return port.type == parameter.type


def _by_location(parameters: Sequence[Parameter], is_output: bool) -> dict[int, Parameter]:
    return dict(enumerate(each for each in parameters if each.is_output == is_output))


def needed_interface(key: str, parameters: Sequence[Parameter]) -> str:
    lines = [f"{key} needs a fragment or vertex entry point with:"]
    for is_output, word in ((False, "input"), (True, "output")):
        for at, each in _by_location(parameters, is_output).items():
            lines.append(f"  {word} at location {at}: {each.type} {each.name}")
    return "\n".join(lines)


def match_ports(
    entry: Entry, parameters: Sequence[Parameter], caller_location: int | None
) -> list[tuple[Port, Parameter]]:
    """The generated caller of a source numbers all parameters on from `caller_location`.

    A source may also have outputs of its own, and leave a parameter unwritten.
    """
    is_module = caller_location is None
    if caller_location is None:
        wanted = {
            (is_output, at): each
            for is_output in (False, True)
            for at, each in _by_location(parameters, is_output).items()
        }
    else:
        wanted = {(p.is_output, at): p for at, p in enumerate(parameters, caller_location)}
    matched = []
    for variable in entry.variables("Input", "Output"):
        for port in _ports(entry.module, variable):
            what = f"{'output' if port.is_output else 'input'} at location {port.at}"
            if isinstance(port.at, str):
                if port.at == "FragCoord":
                    matched.append((port, _FRAG_COORD))
                elif not port.is_output:
                    raise UnfitError(f"{entry.name} reads the built-in {port.at}")
            elif parameter := wanted.pop((port.is_output, port.at), None):
                if not _fits(port, parameter):
                    raise UnfitError(
                        f"{entry.name}'s {what} is {port.type}, "
                        f"but {parameter.name} is {parameter.type}"
                    )
                matched.append((port, parameter))
            elif is_module or not port.is_output:
                raise UnfitError(f"{entry.name} has an {what} that is no parameter")
    for (is_output, at), parameter in wanted.items():
        if is_output and is_module:
            raise UnfitError(
                f"{entry.name} writes no output at location {at}, for {parameter.name}"
            )
    return matched
