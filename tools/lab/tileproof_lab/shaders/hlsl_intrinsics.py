"""Replaces the HLSL intrinsics that glslc gets wrong, or cannot compile, with definitions."""

import re
from collections.abc import Iterator
from itertools import product

PREFIX = "tileproof_hlsl_"
_SIZES = ("", "2", "3", "4")
_KINDS = ("int", "uint", "float")  # Mixed operands take the later.
_NOT_TYPES = ("return", "else", "do", "case")


def _for_each_size(*overloads: str) -> str:
    """In an overload, `$` stands for the size and `@` for the prefix."""
    return "\n".join(each.replace("$", size) for each in overloads for size in _SIZES)


def _bit_cast(kind: str) -> str:
    name = f"as{kind}"
    return _for_each_size(*(f"{kind}$ @{name}({of}$ x) {{ return {name}(x); }}" for of in _KINDS))


def _split(name: str) -> str:
    body = f"float$ second; float$ first = {name}(x, second); y = second; return first;"
    return _for_each_size(f"float$ @{name}(float$ x, out float$ y) {{ {body} }}")


def _dots() -> Iterator[str]:
    """One for every pair of types, since glslc finds many conversions ambiguous."""
    for (left, m), (right, n) in product(product(_KINDS, _SIZES), repeat=2):
        kind = max(left, right, key=_KINDS.index)
        both = kind + (min(m, n) or max(m, n))
        body = f"return dot(({both})a, ({both})b);"
        yield f"{kind} @dot({left}{m} a, {right}{n} b) {{ {body} }}"


_DEFINITIONS = {
    # glslc makes invalid SPIR-V of these: of every ldexp, and of the others for integers.
    "ldexp": "#define @ldexp(x, exponent) ((x) * exp2(exponent))",
    "mad": "#define @mad(a, b, c) ((a) * (b) + (c))",
    "frexp": _split("frexp"),
    "modf": _split("modf"),
    # It folds these wrongly for constants, which a parameter never is.
    "fmod": _for_each_size("float$ @fmod(float$ x, float$ y) { return fmod(x, y); }"),
    **{f"as{kind}": _bit_cast(kind) for kind in _KINDS},
    # It gives these the wrong type: float for the sign of a float, and int for a dot of uints.
    "sign": _for_each_size(
        "int$ @sign(float$ x) { return (int$)sign(x); }",
        "int$ @sign(int$ x) { return sign(x); }",
        "int$ @sign(uint$ x) { return (int$)(x != 0); }",
    ),
    "dot": "\n".join(_dots()),
}
# With 16-bit types glslc converts nothing by itself, so these give a half, as its own do.
_OF_HALVES = {
    "fmod": _for_each_size("half$ @fmod(half$ x, half$ y) { return (half$)fmod(x, y); }"),
    "sign": _for_each_size("half$ @sign(half$ x) { return (half$)sign(x); }"),
}
_USE = re.compile(
    rf'"[^"\n]*"|(?:\b([A-Za-z_]\w*)\s+|(\.|::)\s*)?\b({"|".join(_DEFINITIONS)})(?=\s*\()'
)


def with_own_intrinsics(preprocessed: str, has_halves: bool = False) -> str:
    """An engine that defines a function of the same name keeps it."""
    uses = [found for found in _USE.finditer(preprocessed) if found[3] and not found[2]]
    defined = {found[3] for found in uses if found[1] and found[1] not in _NOT_TYPES}
    replaced = {found[3] for found in uses} - defined
    if not re.search(r"\b(min16)?uint(16_t|32_t)?[234]\b|\basuint\b", preprocessed):
        replaced.discard("dot")  # A call would cost min16float its precision, for nothing.

    def renamed(found: re.Match[str]) -> str:
        if found[2] or found[3] not in replaced:
            return found[0]
        return found[0].removesuffix(found[3]) + PREFIX + found[3]

    definitions = "".join(f"{_DEFINITIONS[name]}\n" for name in sorted(replaced))
    if has_halves:
        definitions += "".join(f"{_OF_HALVES[name]}\n" for name in sorted(replaced & {*_OF_HALVES}))
    return definitions.replace("@", PREFIX) + _USE.sub(renamed, preprocessed)
