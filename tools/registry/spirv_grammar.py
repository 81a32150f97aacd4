"""Writes the words of SPIR-V's grammar as a table, for the runner's disassembler.

A line has a kind, a value, its word, and the kinds of the operands that follow it. The kind of an
instruction is `Op`, and that of an extended one is its set's name. `|` ends a kind that has bits,
and `*` an operand that repeats.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Entry = dict[str, Any]


def rows(folder: Path) -> Iterator[str]:
    core = json.loads((folder / "spirv.core.grammar.json").read_bytes())
    kinds = {each["kind"]: each for each in core["operand_kinds"]}

    def spelling(kind: str) -> str:
        if kinds[kind]["category"] == "Composite":
            return "+".join(map(spelling, kinds[kind]["bases"]))
        if kinds[kind]["category"] == "Id" and kind != "IdResult":
            return "Id"
        return kind.removeprefix("Literal") + ("|" if kinds[kind]["category"] == "BitEnum" else "")

    def row(kind: str, value: int | str, word: str, operands: list[Entry]) -> str:
        following = (
            spelling(each["kind"]) + "*" * (each.get("quantifier") == "*") for each in operands
        )
        return " ".join([kind, str(int(str(value), 0)), word, *following])

    for each in core["instructions"]:
        yield row("Op", each["opcode"], each["opname"], each.get("operands", []))
    for kind, entry in kinds.items():
        for each in entry.get("enumerants", []):
            yield row(spelling(kind), each["value"], each["enumerant"], each.get("parameters", []))
    extended = json.loads((folder / "extinst.glsl.std.450.grammar.json").read_bytes())
    for each in extended["instructions"]:
        yield row("GLSL.std.450", each["opcode"], each["opname"], [])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("grammars", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    arguments.out.write_text("\n".join(rows(arguments.grammars)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
