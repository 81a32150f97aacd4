"""Gives the values of `[engine.constants]` to a module's numbers, by name or by address."""

import struct
from collections.abc import Mapping, Sequence

from tileproof_lab.errors import InputError
from tileproof_lab.layout.engine_table import Numbers
from tileproof_lab.shaders.engine_ports import scalar_kind
from tileproof_lab.shaders.engine_uniforms import Scalar

_MOST_LISTED = 8


class ConstantError(InputError):
    """A mistake in `[engine.constants]`, without the file's name."""


def _endings(name: str) -> list[str]:
    words = name.split(".")
    return [".".join(words[start:]) for start in range(len(words))]


def keys_of(scalars: Sequence[Scalar]) -> list[str]:
    """What to suggest for a key that means none of them."""
    names = dict.fromkeys(each.name for each in scalars if each.name)
    keys = [ending for name in names for ending in _endings(name) if ending[:1].isalpha()]
    return keys + [each.address for each in scalars if each.is_read and not each.name]


def _by_name(key: str, count: int, scalars: Sequence[Scalar]) -> list[Scalar]:
    found = [each for each in scalars if each.name == key]
    found = found or [each for each in scalars if each.name.endswith(f".{key}")]
    names = list(dict.fromkeys(each.name for each in found))
    if len(names) > 1:
        raise ConstantError(f"engine.constants.{key} could be {' or '.join(names[:_MOST_LISTED])}")
    # Entry points may each declare the block for themselves.
    for variable in dict.fromkeys(each.variable for each in found):
        needed = sum(each.variable == variable for each in found)
        if needed != count:
            raise ConstantError(f"engine.constants.{key} has {count} numbers, and needs {needed}")
    return found


def _by_address(key: str, count: int, scalars: Sequence[Scalar]) -> list[Scalar]:
    found = []
    for start, first in enumerate(scalars):
        if first.address == key:
            following = [s for s in scalars[start : start + count] if s.variable == first.variable]
            if len(following) < count:
                raise ConstantError(f"engine.constants.{key} runs past the end of its block")
            found += following
    return found


def _word(key: str, value: float, scalar: Scalar, is_raw: bool) -> int:
    """The value as a literal of the scalar's type. A raw word takes the type of the value."""
    kind = scalar_kind(scalar.type)
    bits = min(int(scalar.type.operands[0]), 32) if kind else 1  # Wider ones are never linked.
    is_word = is_raw and kind == "uint" and bits == 32
    if kind == "float" or (is_word and (scalar.is_read_as_float or isinstance(value, float))):
        try:
            return int.from_bytes(struct.pack("<e" if bits == 16 else "<f", value), "little")
        except OverflowError:
            needed = f"fit a float of {bits} bits"
    else:
        least = -(1 << bits - 1) if kind == "int" or is_word else 0
        most = (1 << bits - (kind == "int")) - 1
        if value == int(value) and least <= value <= most:
            return int(value) & 0xFFFFFFFF
        needed = f"be a whole number from {least} to {most}"
    raise ConstantError(f"engine.constants.{key} has {value}, which must {needed}")


def bind_constants(
    scalars: Sequence[Scalar], constants: Mapping[str, Numbers]
) -> tuple[dict[Scalar, int], set[str]]:
    """The word of each scalar that is given, and the keys that gave any."""
    words: dict[Scalar, int] = {}
    givers: dict[Scalar, str] = {}
    for key, values in constants.items():
        addressed = _by_address(key, len(values), scalars)
        for index, scalar in enumerate(addressed or _by_name(key, len(values), scalars)):
            if givers.setdefault(scalar, key) != key:
                raise ConstantError(
                    f"engine.constants gives {scalar.address} twice: as {givers[scalar]} and {key}"
                )
            words[scalar] = _word(key, values[index % len(values)], scalar, bool(addressed))
    return words, set(givers.values())


def not_given(scalars: Sequence[Scalar], words: Mapping[Scalar, int]) -> list[str]:
    """A line for each constant that is read and has no value."""
    missing: dict[str, Scalar] = {}
    for each in scalars:
        if each.is_read and each not in words:
            missing.setdefault(each.name or each.address, each)
    lines = []
    for key, read in list(missing.items())[:_MOST_LISTED]:
        count = sum(each.name == key and each.variable == read.variable for each in scalars)
        # Compilers make up names such as $Global for the block of loose globals.
        short = next((ending for ending in _endings(key) if ending[:1].isalpha()), key)
        value = f"[{count} numbers]" if count > 1 else "a number"
        lines.append(f"  {short} = {value}" + f"  # It reads {read.address}" * bool(read.name))
    return lines + ["  and more"] * (len(missing) > _MOST_LISTED)
