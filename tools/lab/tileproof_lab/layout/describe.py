"""The text that `layout check` prints for a sound layout."""

from collections.abc import Iterator, Sequence

from tileproof_lab.layout import accuracy
from tileproof_lab.layout.formats import CHANNELS, COLOUR_FORMATS, DEPTH_BITS
from tileproof_lab.layout.model import (
    LIGHTING,
    OPTIONAL_ROLES,
    STENCIL,
    UNIT_RANGE,
    Condition,
    Field,
    Layout,
    width,
)

Lines = Iterator[str]
_BUDGETS = (128, 256)


def _table(rows: Sequence[Sequence[object]]) -> Lines:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (str(cell).ljust(size) for cell, size in zip(row, widths, strict=True))
        yield f"  {'  '.join(cells)}".rstrip()


def _condition(layout: Layout, condition: Condition) -> str:
    selector, mask = layout.fields[condition.field], condition.mask
    low, high = (mask & -mask).bit_length() - 1, mask.bit_length() - 1
    is_whole = mask.bit_count() == width(selector.components[0])
    bits = "" if is_whole else f"[{low}]" if low == high else f"[{low}..{high}]"
    names = layout.classes if is_whole and selector.role == "class" else ()
    values = (names[v] if v < len(names) else str(v >> low) for v in condition.values)
    word = "unless" if condition.excludes else "when"
    return f"{word} {selector.name}{bits} is {' or '.join(values)}"


def _lifetime(layout: Layout, field: Field) -> str:
    notes = {
        **{_condition(layout, condition): True for condition in field.when},
        "copied to depth": field.copied_to_depth,
        "from ambient": field.written == "ambient",
        f"until {field.last_read}": not field.outlives_ambient,
        "read after the pass": field.last_read == "after",
        "decals": field.decals,
    }
    return ", ".join(note for note, applies in notes.items() if applies)


def _channel_rows(layout: Layout, attachment: int, channel: int) -> list[tuple[int, str, str]]:
    """The mask, name and lifetime of each slice in a channel, highest bits first."""
    rows = []
    for field in layout.fields:
        for axis, component in zip("xyzw", field.components, strict=False):
            for place, part in enumerate(component):
                if (part.attachment, part.channel) != (attachment, channel):
                    continue
                name = field.name + (f".{axis}" if len(field.components) > 1 else "")
                if len(component) > 1:
                    low = width(component[:place])
                    name += f"[{low}..{low + part.bits - 1}]"
                rows.append((part.mask, name, _lifetime(layout, field)))
    return sorted(rows, key=lambda row: -row[0]) or [(0, "unused", "")]


def _drawn(mask: int, bits: int) -> str:
    return f"{mask:0{bits}b}".replace("1", "#").replace("0", ".")


def _bit_map(layout: Layout) -> Lines:
    yield "Bit map (bit 0 on the right)"
    rows = []
    for index, attachment in enumerate(layout.attachments):
        for channel, bits in enumerate(COLOUR_FORMATS[attachment.format].widths):
            label = f"{attachment.name}.{CHANNELS[channel]}"
            for mask, name, lifetime in _channel_rows(layout, index, channel):
                rows.append((label, _drawn(mask, bits), name, lifetime))
                label = ""
    if field := layout.field_in(STENCIL):
        rows.append(("stencil", _drawn(field.slices[0].mask, 8), field.name, ""))
    yield from _table(rows)


def _ledger(layout: Layout) -> Lines:
    yield "Ledger"
    colour_bits = COLOUR_FORMATS[layout.lighting_format].bits
    rows: list[Sequence[object]] = [
        ("attachment", "format", "bits", "used", "after the pass"),
        ("(lighting)", layout.lighting_format, colour_bits, "", "stored"),
    ]
    for index, attachment in enumerate(layout.attachments):
        parts = [p for field in layout.fields for p in field.slices if p.attachment == index]
        used = {(p.channel, bit) for p in parts for bit in range(p.shift, p.shift + p.bits)}
        bits = COLOUR_FORMATS[attachment.format].bits
        colour_bits += bits
        fate = "stored" if attachment.stored else "discarded"
        rows.append((attachment.name, attachment.format, bits, len(used), fate))
    depth = layout.depth_format
    rows.append(("(depth)", depth or "any", DEPTH_BITS[depth] if depth else "", "", "discarded"))
    yield from _table(rows)
    yield ""
    yield "Fit (colour bits a pixel, with lighting and without depth)"
    rows = [("samples", "bits", *(f"in {budget}" for budget in _BUDGETS))]
    for samples in layout.samples:
        total = colour_bits * samples
        fits = (f"fits, {b - total} spare" if total <= b else f"{total - b} over" for b in _BUDGETS)
        rows.append((samples, total, *fits))
    yield from _table(rows)


def _worst_error(layout: Layout, field: Field) -> str:
    if field.is_integer:
        return "exact"
    if own := field.own:
        stated = [f"{own.error:g}{' degrees' * own.is_direction}"] * (own.error > 0)
        stated += [f"{own.relative_error:.3%}"] * (own.relative_error > 0)
        return f"{' + '.join(stated) or 0}, as stated"
    if field.encoding == "rgb9e5":
        return "0.2% of the brightest"
    if not field.is_normal:
        return f"{accuracy.worst_error(layout, field):.3g}"
    mean, worst = accuracy.normal_error_degrees(layout, field)
    hemisphere = " where z >= 0" if field.encoding == "normal_xy" else ""
    return f"{worst:.2g} degrees{hemisphere}, mean {mean:.2g}"


def _meaning(layout: Layout, field: Field) -> str:
    by_role: dict[str, list[str]] = {}
    for class_id, role in sorted(field.class_roles.items()):
        name = layout.classes[class_id] if class_id < len(layout.classes) else str(class_id)
        by_role.setdefault(role or "none", []).append(name)
    meanings = [f"{role} ({', '.join(names)})" for role, names in by_role.items()]
    role = "light from geometry" if LIGHTING in field.attachments else field.role
    return "; ".join(filter(None, [role, *meanings])) or "none"


def _encoding(field: Field) -> str:
    if field.own:
        return "custom"
    words = [
        f"signed {field.encoding}".replace("signed unorm", "snorm")
        if field.signed
        else field.encoding
    ]
    if field.range != UNIT_RANGE:
        words.append("{:g} to {:g}".format(*field.range))
    if field.curve:
        kind = field.curve.kind
        words.append("sRGB" if kind == "srgb" else f"{kind} {field.curve.parameter:g}")
    return ", ".join(words)


def _fields(layout: Layout) -> Lines:
    yield "Fields (errors are for rounding to the nearest code)"
    rows = [("field", "encoding", "bits", "worst error", "role")]
    for field in layout.fields:
        bits = "+".join(str(width(component)) for component in field.components)
        error = _worst_error(layout, field)
        rows.append((field.name, _encoding(field), bits, error, _meaning(layout, field)))
    yield from _table(rows)


def _banding(layout: Layout) -> Lines:
    yield f"Banding (an error above {accuracy.SMOOTH_LEVELS:g} of 255 levels in a close highlight)"
    for field in (field for field in layout.fields if field.is_normal):
        roughness = accuracy.banding_roughness(layout, field)
        if roughness is None:
            yield f"  {field.name} stays smooth down to roughness {accuracy.LEAST_ROUGHNESS}"
        else:
            yield f"  {field.name} bands below roughness {roughness:.2f}"


def _notes(layout: Layout) -> Lines:
    if len(layout.attachments) > 3:
        yield (
            f"{len(layout.attachments) + 1} colour attachments with lighting: Vulkan guarantees 4, "
            "and a device with too few skips the layout."
        )
    for field in layout.fields:
        role = field.name.lower()
        if role in OPTIONAL_ROLES and not field.role and field.is_in_gbuffer:
            yield f'{field.name} has no role; role = "{role}" gives it one, or says why it cannot.'
        if field.own and not layout.engine:
            yield f"{field.name} is custom, so without an [engine] table only its bits are tested."
    for field in (field for field in layout.fields if field.is_normal):
        if field.encoding == "normal_xy":
            yield f"{field.name} loses the sign of z, and is coarsest at the horizon."
        if layout.precisions != ("highp",) and max(map(width, field.components)) > 10:
            yield f"{field.name} has more bits than mediump or float16 arithmetic can fill."


def describe(layout: Layout) -> str:
    sections = [_bit_map(layout), _ledger(layout), _fields(layout)]
    if any(field.is_normal for field in layout.fields):
        sections.append(_banding(layout))
    if notes := [f"  {note}" for note in _notes(layout)]:
        sections.append(iter(["Notes", *notes]))
    return "\n\n".join("\n".join(section) for section in sections)
