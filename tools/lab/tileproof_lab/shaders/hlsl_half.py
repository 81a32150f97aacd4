"""Rewrites HLSL so that `half` is 32 bits wide, as the language has it without 16-bit types.

glslc does that for the type alone. It keeps `1.0h` at 16 bits, and then converts nothing to or from
it; it lacks the names with a size; and it takes overloads for half and float as one function twice.
"""

import re
from collections.abc import Iterator

_LITERAL = re.compile(r'"[^"\n]*"|(?<![\w.])((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)[hH][fF]?\b')
_SIZED = re.compile(r'"[^"\n]*"|\b(float|u?int)16_t(?=\d?\b|\dx\d\b)')
_UNSIZED = {"float": "half", "int": "int", "uint": "uint"}
_NARROW = re.compile(r"\b(?:half|min1[06]float)(?=\d?\b|\dx\d\b)")
_HEAD = re.compile(r"(\w+)\s*\(([^{};]*)\)\s*(?::\s*\w+\s*)?$")
_DIRECTIVE = re.compile(r"^[ \t]*#.*", re.M)
_QUALIFIERS = {"const", "in", "out", "inout", "uniform", "precise"}


def _blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _parameter_types(listed: str) -> str:
    types = []
    for parameter in re.sub(r"\([^()]*\)", "", listed).split(","):
        words = re.findall(r"\w+|\[[^\]]*\]", re.split("[=:]", parameter)[0])
        words = [word for word in words if word not in _QUALIFIERS]
        types.append(" ".join(words[:1] + [word for word in words[1:] if word[0] == "["]))
    return ",".join(types)


def _functions(text: str) -> Iterator[tuple[str, int, int]]:
    """The signature, start and end of each definition outside all braces."""
    text = _DIRECTIVE.sub(lambda found: _blank(found[0]), text)
    depth = start = opening = 0
    for found in re.finditer(r"[{};]", text):
        if found[0] == "{":
            opening = opening if depth else found.start()
            depth += 1
            continue
        depth -= found[0] == "}"
        if depth == 0:
            head = _HEAD.search(text, start, opening) if found[0] == "}" else None
            if head:
                yield f"{head[1]}({_parameter_types(head[2])})", start, found.end()
            start = found.end()


def _without_narrow_overloads(text: str) -> str:
    """Of overloads that are now the same, the widest takes the place of the first."""
    alike: dict[str, dict[str, tuple[int, int]]] = {}
    for signature, start, end in _functions(text):
        alike.setdefault(_NARROW.sub("float", signature), {}).setdefault(signature, (start, end))
    edits = []
    for overloads in alike.values():
        widest = min(overloads, key=lambda signature: len(_NARROW.findall(signature)))
        first = next(iter(overloads))
        for signature, (start, end) in overloads.items():
            if signature != widest:
                # Calls between the two need a declaration. Errors need the lines and their marks.
                head = text[slice(*overloads[widest])].partition("{")[0]
                declared = " ".join(_DIRECTIVE.sub("", head).split()) + ";"
                lines = text[start:end].split("\n")
                kept = "\n".join(line if _DIRECTIVE.match(line) else "" for line in lines)
                edits.append((start, end, kept + declared * (signature == first)))
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def widened(preprocessed: str) -> str:
    text = _LITERAL.sub(lambda found: f"float({found[1]})" if found[1] else found[0], preprocessed)
    text = _SIZED.sub(lambda found: _UNSIZED.get(found[1], found[0]), text)
    return _without_narrow_overloads(text)
