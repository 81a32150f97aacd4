"""Lets the initial value of an HLSL global call a function.

glslc puts such a call down to the function that was defined last. If nothing calls that one, it
drops the callee and crashes. So each such global gets an empty function before it, which is called.
"""

import re
from collections.abc import Iterator

from tileproof_lab.shaders.hlsl_intrinsics import PREFIX

_TOKEN = re.compile(r'^[ \t]*#.*|"[^"\n]*"|\bnamespace\s+(\w+)\s*\{|[{}();=]', re.M)


def _initialised_globals(text: str) -> Iterator[tuple[int, str]]:
    """Where each declaration starts, and the namespaces around it."""
    scopes: list[str] = []  # Empty for a bracket that opens no namespace.
    start: int | None = 0
    for found in _TOKEN.finditer(text):
        token = found[0][-1] if found[1] else found[0]
        if token in ("{", "("):
            scopes.append(f"{found[1]}::" if found[1] else "")
        elif token in ("}", ")"):
            del scopes[-1:]
        if not all(scopes):
            continue
        if token == "=" and start is not None:
            yield start, "".join(scopes)
            start = None
        elif token in ("{", ";") or (token == "}" and _ends_a_definition(text, found.end())):
            start = found.end()


def _ends_a_definition(text: str, position: int) -> bool:
    """Not so the brace in `struct { … } name = …`, or the one that ends a list of values."""
    return not re.compile(r"\s*(,|\w+\s*[=\[,])").match(text, position)


def with_callers_for_globals(preprocessed: str) -> str:
    """The last function in the text is the entry point."""
    pieces, calls, kept_from = [], "", 0
    for start, namespaces in _initialised_globals(preprocessed):
        name = f"{PREFIX}global{start}"
        pieces += [preprocessed[kept_from:start], f" void {name}() {{}}" + "\n" * (start == 0)]
        calls += f"{namespaces}{name}(); "
        kept_from = start
    head, brace, body = preprocessed[kept_from:].rpartition("{")
    return "".join([*pieces, head, brace, calls, body])
