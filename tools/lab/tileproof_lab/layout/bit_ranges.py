"""Reads a field's `at`: "g0.rgb", "g0.a[5..7]", or "g1.r + g1.g[0..3]" across channels."""

import re
from collections.abc import Sequence

from tileproof_lab.layout.formats import CHANNELS, COLOUR_FORMATS
from tileproof_lab.layout.model import Attachment, Component, Slice
from tileproof_lab.layout.schema import suggestion

_RANGE = re.compile(
    r"(\w+)\.([rgba]{1,4})\s*(?:\[\s*(\d{1,3})\s*(?:\.\.\s*(\d{1,3})\s*)?\])?", re.I | re.A
)


def _slices(text: str, attachments: Sequence[Attachment]) -> list[Slice]:
    """One slice for each channel that the text names."""
    match = _RANGE.fullmatch(text)
    if not match:
        example = attachments[0].name
        raise ValueError(f"cannot read {text!r}; write it like {example}.rgb or {example}.r[0..4]")
    name, letters, first, last = match.groups()
    names = [attachment.name for attachment in attachments]
    index = next((i for i, known in enumerate(names) if known.lower() == name.lower()), None)
    if index is None:
        raise ValueError(f"there is no attachment {name!r}; {suggestion(name, names)}")
    texel = COLOUR_FORMATS[attachments[index].format]
    slices = []
    for letter in letters.lower():
        channel = CHANNELS.index(letter)
        if channel >= len(texel.widths):
            raise ValueError(f"{name} is {texel.name}, which has no channel {letter}")
        top = texel.widths[channel] - 1
        low, high = sorted((int(first), int(last or first))) if first else (0, top)
        if high > top:
            raise ValueError(f"{name}.{letter} has bits 0..{top}, so no bit {high}")
        slices.append(Slice(index, channel, low, high - low + 1))
    return slices


def parse_components(
    texts: Sequence[str], attachments: Sequence[Attachment], is_integer: bool
) -> tuple[Component, ...]:
    """Channels named together are a component each, except that an integer runs across them."""
    components: list[Component] = []
    for text in texts:
        terms = [_slices(term.strip(), attachments) for term in text.split("+")]
        slices = [part for term in terms for part in term]
        if len(slices) > 32:
            raise ValueError("a value may be in at most 32 pieces")
        if len(terms) > 1 or is_integer:
            components.append(tuple(slices))
        else:
            components.extend((part,) for part in slices)
    return tuple(components)
