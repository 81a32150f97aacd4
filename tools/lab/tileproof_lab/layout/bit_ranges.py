"""Reads a field's `at`: "g0.rgb", "g0.a[5..7]", or "g1.r + g1.g[0..3]" across channels."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tileproof_lab.layout.formats import CHANNELS
from tileproof_lab.layout.model import LIGHTING, STENCIL, Component, Layout, Slice, width
from tileproof_lab.layout.words import suggestion

BITS = r"\s*(?:\[\s*(\d{1,3})\s*(?:\.\.\s*(\d{1,3})\s*)?\])?"
_RANGE = re.compile(r"(\w+)\.([rgba]{1,4})" + BITS, re.I | re.A)
_IN_STENCIL = re.compile("stencil" + BITS, re.I | re.A)


def run_of_bits(name: str, available: int, first: str | None, last: str | None) -> tuple[int, int]:
    """The shift and the width that BITS matched."""
    low, high = sorted((int(first), int(last or first))) if first else (0, available - 1)
    if high >= available:
        raise ValueError(f"{name} has bits 0..{available - 1}, so no bit {high}")
    return low, high - low + 1


def _slices(text: str, layout: Layout) -> list[Slice]:
    """One slice for each channel that the text names."""
    if match := _IN_STENCIL.fullmatch(text):
        return [Slice(STENCIL, 0, *run_of_bits("stencil", 8, *match.groups()))]
    match = _RANGE.fullmatch(text)
    if text.lower().partition("[")[0].strip() == "depth":
        raise ValueError('a class reaches depth from an attachment; give it copied_to = "depth"')
    if not match:
        example = layout.attachments[0].name
        raise ValueError(f"cannot read {text!r}; write it like {example}.rgb or {example}.r[0..4]")
    name, letters, first, last = match.groups()
    names = [attachment.name for attachment in layout.attachments]
    index = ({"lighting": LIGHTING} | {n.lower(): i for i, n in enumerate(names)}).get(name.lower())
    if index is None:
        raise ValueError(f"there is no attachment {name!r}; {suggestion(name, names)}")
    texel = layout.format_of(Slice(index, 0, 0, 0))
    slices = []
    for letter in letters.lower():
        channel = CHANNELS.index(letter)
        if channel >= len(texel.widths):
            raise ValueError(f"{name} is {texel.name}, which has no channel {letter}")
        run = run_of_bits(f"{name}.{letter}", texel.widths[channel], first, last)
        slices.append(Slice(index, channel, *run))
    return slices


def cut_into(parts: Sequence[Slice], widths: Sequence[int]) -> tuple[Component, ...]:
    """The same bits, low ones first, as components of these widths."""
    rest, components = list(parts), []
    for wanted in widths:
        component: list[Slice] = []
        while rest and (room := wanted - width(tuple(component))):
            part = rest.pop(0)
            component.append(replace(part, bits=min(part.bits, room)))
            if part.bits > room:
                rest.insert(0, replace(part, shift=part.shift + room, bits=part.bits - room))
        components.append(tuple(component))
    return tuple(filter(None, components))


def parse_components(
    texts: Sequence[str], layout: Layout, is_one_number: bool
) -> tuple[Component, ...]:
    """Channels named together are a component each, except that an integer runs across them."""
    components: list[Component] = []
    for text in texts:
        terms = [_slices(term.strip(), layout) for term in text.split("+")]
        slices = [part for term in terms for part in term]
        if len(slices) > 32:
            raise ValueError("a value may be in at most 32 pieces")
        if len(terms) > 1 or is_one_number:
            components.append(tuple(slices))
        else:
            components.extend((part,) for part in slices)
    return tuple(components)
