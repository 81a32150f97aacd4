"""Seeded random layouts that are valid by construction. `python random_layouts.py 7` prints one,
and `python random_layouts.py 7 rich` one with all that engines do."""

import copy
import json
import random
import re
import sys

from tileproof_lab.layout.formats import CHANNELS, COLOUR_FORMATS, LIGHTING_FORMATS
from tileproof_lab.layout.model import NORMAL_COMPONENTS, PRECISIONS


class Bits:
    """Hands out the bits of some attachments, each once."""

    def __init__(self, rng, formats):
        self.rng = rng
        # Name, numeric type, width, first free bit.
        self.channels = [
            [f"{name}.{CHANNELS[index]}", texel.kind(index), bits, 0]
            for name, texel in formats.items()
            for index, bits in enumerate(texel.widths)
        ]
        rng.shuffle(self.channels)

    def whole_channel(self, allow_srgb):
        for channel in self.channels:
            name, kind, bits, free = channel
            if free == 0 and bits >= 4 and kind != "UINT" and (allow_srgb or kind != "SRGB"):
                channel[3] = bits
                return name
        return None

    def packed(self, wanted):
        """Up to `wanted` bits, running over into further channels."""
        pieces = []
        for channel in self.channels:
            name, kind, bits, free = channel
            low = free + (self.rng.random() < 0.15)
            count = min(wanted, bits - low)
            if kind in ("UNORM", "UINT") and count > 0:
                pieces.append(f"{name}[{low}..{low + count - 1}]")
                channel[3] = low + count
                wanted -= count
        return " + ".join(pieces) or None

    def component(self, least_bits, allow_srgb):
        whole = self.rng.random() < 0.5 and self.whole_channel(allow_srgb)
        return (
            whole or self.packed(self.rng.randint(least_bits, 16)) or self.whole_channel(allow_srgb)
        )


def _field(rng, bits, name):
    if name in ("class", "id", "flags"):
        encoding = "flags" if name == "flags" else "integer"
        at = [bits.packed(rng.randint(1, 32 if name == "id" else 8))]
    elif name in ("normal", "tangent"):
        encoding = rng.choice(list(NORMAL_COMPONENTS))
        at = [bits.component(6, allow_srgb=False) for _ in range(NORMAL_COMPONENTS[encoding])]
    else:
        encoding = "unorm"
        count = {"albedo": 3, "custom": rng.randint(1, 4)}.get(name, 1)
        at = [bits.component(1, allow_srgb=True) for _ in range(count)]
    return {"at": at, "encoding": encoding, "decals": rng.random() < 0.3} if all(at) else None


def _channels(ranges):
    return set(re.findall(r"g\d\.[rgba]", " ".join(ranges)))


def _may_be_rewritten(name, fields):
    """Not if it shares a channel with part of another field's normal component."""
    normals = (f for n, f in fields.items() if n != name and f["encoding"] in NORMAL_COMPONENTS)
    split = [at for normal in normals for at in normal["at"] if "+" in at]
    return not _channels(fields[name]["at"]) & _channels(split)


def _inline(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f'"{key}" = {_inline(item)}' for key, item in value.items()) + " }"
    return json.dumps(value)


def _text(keys):
    return "".join(f"{key} = {_inline(value)}\n" for key, value in keys.items())


def random_layout(seed):
    """The text of a layout file."""
    rng = random.Random(seed)
    formats = {f"g{i}": rng.choice(list(COLOUR_FORMATS.values())) for i in range(rng.randint(1, 3))}
    bits = Bits(rng, formats)
    names = ["albedo", "class", "normal", "smoothness", "metallic", "occlusion", "id", "flags"]
    names = rng.sample([*names, "tangent", "custom"], 10)
    fields = {name: field for name in names if (field := _field(rng, bits, name))}
    if not fields:
        return random_layout(f"{seed} again")
    if "class" in fields and "metallic" in fields:
        fields["metallic"]["class_roles"] = {"1": rng.choice(["none", "translucency"])}
    for name, field in fields.items():
        field["decals"] &= _may_be_rewritten(name, fields)
    if "occlusion" in fields and rng.random() < 0.7 and _may_be_rewritten("occlusion", fields):
        fields["occlusion"]["last_read"] = "ambient"
        fields["shadow"] = {"at": fields["occlusion"]["at"], "written": "ambient"}
    read_after = rng.choice(list(fields))
    stored = set()
    if read_after != "occlusion" and rng.random() < 0.3:
        fields[read_after]["last_read"] = "after"
        stored = {name for name in formats if f"{name}." in str(fields[read_after]["at"])}
    keys = {
        "samples": rng.choice([[1], [1], [1, 4]]),
        "precisions": [rng.choice(PRECISIONS)],
        "lighting_format": rng.choice(LIGHTING_FORMATS),
        "position_from_depth": rng.random() < 0.3,
        "decal_method": "fetch",
    }
    for name, texel in formats.items():
        keys[f"attachments.{name}"] = {"format": texel.name, "stored": name in stored}
    keys |= {f"fields.{name}": field for name, field in fields.items()}
    return _text(keys)


def _exactly(bits, count):
    """That many packed bits, or none at all."""
    trial = copy.deepcopy(bits)
    at = trial.packed(count) or ""
    if sum(int(b) - int(a) + 1 for a, b in re.findall(r"(\d+)\.\.(\d+)", at)) != count:
        return None
    bits.channels = trial.channels
    return at


def _number(rng, bits, size):
    """A field of that many numbers, in any encoding that has room."""
    kind = rng.choice(["range", "gamma", "log", "rounding", "snorm", "float", "wide", "rgb9e5"])
    if kind == "rgb9e5" and size == 3:
        return {"at": [_exactly(bits, 32)], "encoding": "rgb9e5"}
    if kind in ("range", "gamma", "log"):
        curves = {
            "gamma": {"gamma": rng.choice([0.5, 2, 2.2])},
            "log": {"log": rng.choice([255, 1e5])},
        }
        curve = {"curve": curves[kind]} if kind in curves else {}
        at = [bits.component(4, allow_srgb=True) for _ in range(size)]
        return {"at": at, "range": rng.choice([[0, 0.5], [0.04, 1], [0, 4], [0, 1e5]]), **curve}
    count = {"float": rng.choice([16, 16, 32]), "wide": rng.randint(17, 24)}.get(kind)
    count = count or rng.randint(3, 12)
    field = {"at": [_exactly(bits, count) for _ in range(size)]}
    if kind == "rounding":
        field["rounding"] = rng.choice(["truncate", {"scale": 2**count - 0.5, "bias": 0}])
    elif kind in ("snorm", "float"):
        field |= {"encoding": kind, "range": rng.choice([[-1, 1], [-300, 20]])}
    return field


def rich_layout(seed):
    """One with ranges, curves, signs, floats, conditions, and fields outside the G-buffer."""
    rng = random.Random(seed)
    formats = {"g0": COLOUR_FORMATS["R32G32B32A32_UINT"]}
    formats |= {f"g{i}": rng.choice(list(COLOUR_FORMATS.values())) for i in (1, 2)}
    bits = Bits(rng, formats)
    fields = {"flags": {"at": [_exactly(bits, 3)], "encoding": "flags"}}
    fields["class"] = rng.choice(
        [{"at": ["stencil[2..4]"]}, {"at": [_exactly(bits, 3)], "copied_to": "depth"}]
    )
    pair = [_exactly(bits, 9), _exactly(bits, 9)]
    fields["normal"] = {"at": pair, **rng.choice([{"signed": True}, {"rounding": "truncate"}])}
    fields["offset"] = {"at": [_exactly(bits, 6)], "encoding": "integer", "signed": True}
    shared = copy.deepcopy(bits)
    test = rng.choice([{"flags[1]": 1}, {"class": [1, 2]}])
    fields["specular"] = _number(rng, shared, rng.choice([1, 3])) | {"when": test}
    fields["other"] = _number(rng, bits, 2) | {"unless": test}
    for channel, used in zip(bits.channels, shared.channels, strict=True):
        channel[3] = max(channel[3], used[3])
    for name, size in rng.sample([("albedo", 3), ("roughness", 1), ("emissive", 3), ("x", 4)], 4):
        fields[name] = _number(rng, bits, size)
    if "range" in fields["roughness"]:
        fields["roughness"]["range"] = [0.04, 1]  # Lighting has no bound far outside it.
    fields["secret"] = {"at": [bits.packed(20)], "encoding": "custom", "error": 0.1}
    fields["depth"] = {"at": [_exactly(bits, 24)]}
    if rng.random() < 0.5:
        fields["baked"] = {"at": ["lighting.rgb"]}
    keys = {
        "samples": rng.choice([[1], [1, 4]]),
        "precisions": [rng.choice(["highp", *PRECISIONS])],
        "lighting_format": rng.choice(LIGHTING_FORMATS),
        "lighting_location": rng.randint(0, 3),
        "decal_method": "fetch",
    }
    keys |= {f"attachments.{name}": texel.name for name, texel in formats.items()}
    keys |= {f"fields.{name}": field for name, field in fields.items() if all(field["at"])}
    return _text(keys)


if __name__ == "__main__":
    print((rich_layout if sys.argv[2:] else random_layout)(int(sys.argv[1])), end="")
