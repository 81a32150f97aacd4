"""Wording, and keeping text from drivers and users inert."""

import re
from collections.abc import Iterable

LONGEST_TEXT = 2000

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~#$!]|(?<![^\W_])_|_(?![^\W_])|(?<=:)/(?=/)|(?<=www)\.")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "@": "@&#8203;"})


def clipped(text: str, length: int = LONGEST_TEXT) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def printable(text: str) -> str:
    """Control characters are shown, not obeyed."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def one_line(text: str, length: int = LONGEST_TEXT) -> str:
    return printable(clipped(" ".join(text.split()), length))


class Markdown(str):
    """Text that is already escaped."""


def markdown(value: object, length: int = 400) -> Markdown:
    if isinstance(value, Markdown):
        return value
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", one_line(str(value), length))
    return Markdown(escaped.translate(_MARKDOWN_ENTITIES))


def markdown_code(text: str) -> Markdown:
    """A code span. Not for table cells, where a bar would end it."""
    shown = printable(clipped(text, 1000))
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    return Markdown(f"`{shown}`" if fence == "`" else f"{fence} {shown} {fence}")


def markdown_block(text: str, language: str) -> Markdown:
    fence = "`" * (1 + max([2, *map(len, re.findall("`+", text))]))
    return Markdown(
        "\n".join([fence + language, *map(printable, text.strip().splitlines()), fence])
    )


def moment(utc: str) -> str:
    return one_line(f"{utc[:10]} {utc[11:16]} UTC")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[str], last: str = "and", most: int = 6) -> str:
    items = list(words)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentence_case(text: str) -> str:
    """A name such as sRGB keeps its letters."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text
