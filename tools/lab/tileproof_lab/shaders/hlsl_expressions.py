"""Rewrites the literals and expressions of preprocessed HLSL that glslc's parser gets wrong."""

import re

from tileproof_lab.shaders.hlsl_intrinsics import PREFIX

_STRING = r'"[^"\n]*"'
_SIGN = r"[-+*/%=<>(,?:{]\s*-\s*"  # A minus with no operand on its left.
_INTEGER = re.compile(
    rf"{_STRING}|({_SIGN})?(?<![\w.])(0[xX][\da-fA-F]{{8}}|[1-9]\d{{9}})(?![\w.])"
)
_PLACE = r"[A-Za-z_]\w*(?:\s*\.\s*\w+|\s*\[(?:[\w\s.*/]|[-+](?![-+]))*\])*"  # No side effects.
_START = r"(?:(?<=[;{}(),:\n])|\b(?:else|do|return)\b)[ \t]*"
_COMPOUND = re.compile(rf"{_STRING}|{_START}({_PLACE})\s*([-+*/%])=")
_PUNCTUATION = re.compile(rf"{_STRING}|[][(){{}},;]")
_FLOAT = r"(?:\d+\.\d*|\.\d+|\d+(?=[eE]))(?:[eE][-+]?\d+)?[fF]?(?!\w)"
_FLOAT_CONSTANT = re.compile(r"\bconst\s+(?:static\s+)?(?:float|half|min16float)\d?\s+(\w+)")
_OPERAND = rf"(?<![\w.])(?:{_FLOAT}|[\w.]+)"
_REMAINDER = re.compile(
    rf"{_STRING}|(?:(?P<left>{_OPERAND})[\s)]*)?%(?=[-\s(]*(?P<right>{_OPERAND}))"
)
_ONE = f"{PREFIX}one()"


def _unsigned_if_large(found: re.Match[str]) -> str:
    """glslc wraps a literal that is too large for an int, so that 0xFFFFFFFF is -1."""
    value = int(found[2], 0) if found[2] else 0
    is_least_int = found[1] and value == 1 << 31
    return found[0] + "u" * (1 << 31 <= value < 1 << 32 and not is_least_int)


def _end_of_expression(text: str, start: int) -> int:
    depth = 0
    for found in _PUNCTUATION.finditer(text, start):
        if depth == 0 and found[0] in ")]},;":
            return found.start()
        depth += (found[0] in "([{") - (found[0] in ")]}")
    return len(text)


def _with_plain_assignments(text: str) -> str:
    """In `code *= 0.5` glslc converts the right side to an integer before it multiplies."""
    edits = []
    for found in _COMPOUND.finditer(text):
        if found[1]:
            end = _end_of_expression(text, found.end())
            place = " ".join(found[1].split())
            edits += [(found.start(2), found.end(), f"= {place} {found[2]} ("), (end, end, ")")]
    pieces, kept_from = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[kept_from:start], replacement]
        kept_from = end
    return "".join(pieces) + text[kept_from:]


def _with_unfolded_remainders(text: str) -> str:
    """glslc folds `5.0 % 3.0` to 5. A factor of one that is no constant keeps it from folding."""
    names = set(_FLOAT_CONSTANT.findall(text))

    def unfolded(found: re.Match[str]) -> str:
        operands = filter(None, found.group("left", "right"))
        if any(re.fullmatch(_FLOAT, each) or each.partition(".")[0] in names for each in operands):
            return f"{found[0].removesuffix('%')} * {_ONE} %"
        return found[0]

    mended = _REMAINDER.sub(unfolded, text)
    return text if mended == text else f"int {_ONE} {{ return 1; }}\n{mended}"


def with_mended_expressions(preprocessed: str) -> str:
    text = _INTEGER.sub(_unsigned_if_large, preprocessed)
    return _with_unfolded_remainders(_with_plain_assignments(text))
