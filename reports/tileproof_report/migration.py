"""Brings the cases of results format 1 up to format 2.

Format 1 left these facts in its sentences and case names. Both are fixed for good, as the runner
that wrote them is released, and no other module may know them.
"""

import hashlib
import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import lru_cache

from tileproof_report.case import FORMAT_TRAIT, WRONG_FIELDS, Blame, Case, Lack

_BEFORE_STORAGE = "RoundTrip.before_storage"

# The first match counts.
_TESTS_OF_TOPIC = {
    "location_map_gaps": "Visibility.location_map_with_gaps",
    "attachment_remapping": "Visibility.remapped_attachments",
    "overlapping_self_read": "Visibility.self_read_within_a_draw",
    "depth_resolve": "Msaa.depth_resolve",
    "alpha_to_coverage": "Msaa.alpha_to_coverage",
    "centroid": "Msaa.centroid",
    "depth_bias": "Visibility.depth_bias",
    "reversed_depth": "Visibility.reversed_depth",
    "integer_resolve": "Msaa.integer_resolve",
    "render_to_single_sampled": "Msaa.render_to_single_*",
    "subpass_after_resolve": "Msaa.post_process_subpass",
    "empty_pass": "Msaa.empty_pass_resolves LoadStore.clear_without_draws",
    "clear_attachments": "LoadStore.clear_between_draws",
    "inexact_clear": "LoadStore.clear_is_even",
    "preserved_attachments": "LoadStore.preserved",
    "render_area": "Tile.*_area",
    "unorm16_positions": "Tile.unorm16_positions",
    "mixed_precision_varyings": "Precision.varyings",
    "write_masks": "Decal.write_masks",
    "blended_decals": "Decal.blend*",
    "decals": "Decal.*",
    "srgb": "Filter.srgb_albedo",
    "msaa": "Msaa.*",
    "transient": "LoadStore.transient",
    "depth_read": "Visibility.depth_input Visibility.position_from_depth Precision.fetched_depth",
    "discard": "Visibility.discard",
    "stencil": "Visibility.light_volume Visibility.stencil_operations",
    "self_read": "Visibility.self_read*",
    "merge_feedback": "Merge.gbuffer_pass Merge.single_subpass Merge.disallowed_*",
}

_FLAG_OF_TEST = {
    _BEFORE_STORAGE: "before_storage",
    "Decal.write_masks": "write_mask",
    "Merge.disallowed_for_pass": "merging_disallowed",
    "Merge.disallowed_for_subpass": "merging_disallowed",
}
# The options of written cases that generated frames have too.
_FLAG_OF_LABEL = {
    "format": {
        "rgba8": f"{FORMAT_TRAIT}R8G8B8A8_UNORM",
        "srgb": f"{FORMAT_TRAIT}R8G8B8A8_SRGB",
        "rgba8_uint": f"{FORMAT_TRAIT}R8G8B8A8_UINT",
        "rgb10a2": f"{FORMAT_TRAIT}A2B10G10R10_UNORM_PACK32",
        "rgba16f": f"{FORMAT_TRAIT}R16G16B16A16_SFLOAT",
        "r8": f"{FORMAT_TRAIT}R8_UNORM",
    },
    "samples": dict.fromkeys(("2x", "4x", "8x"), "msaa"),
    "area": dict.fromkeys(("offset", "unaligned", "to_the_corner", "one_pixel"), "render_area"),
    "decal": {"write_mask": "write_mask"},
    "obstacle": {"depth_output": "depth_output"},
    "load": {"load": "load_contents", "dont_care": "load_dont_care"},
    "resolve": {"in_pass": "resolve_in_pass", "command": "resolve_command"},
}
# The `options` metric of a generated frame gives each choice by its index.
_TRAIT_OF_OPTION = {
    f"{option}={index}": (flag, "yes")
    for option, flags in {
        "format": tuple(_FLAG_OF_LABEL["format"].values()),
        "effect": ("", "", "", "depth_output"),
        "write": ("", "write_mask"),
        "load": ("", "load_contents", "load_dont_care"),
        "area": ("", "render_area"),
        "resolve": ("", "resolve_in_pass", "resolve_command"),
    }.items()
    for index, flag in enumerate(flags)
    if flag
} | {"samples=0": ("samples", "1x"), "samples=1": ("samples", "4x")}

_START_OF_RULE = {
    "untouched": "Masked channels,",
    "clear": "A clear sets",
    "output": "A covered sample",
    "blend": "Blending follows",
    "fetch": "A read of an attachment",
    "depth_stencil": "Depth and stencil change",
    "resolve": "A resolve writes",
    "copy": "A copy keeps",
    "invariance": "The same pipelines",
    "merge_feedback": "Merge feedback describes",
    "packed_bits": "Packed bits must",
    "one_picture": "An engine needs",
    "average": "An engine expects",
    "even_clear": "A clear must",
    "engine_functions": "The engine's pack and unpack",
}
_LEGAL_ROUNDING = "the channel was rounded to a neighbouring code, which is legal"
_RULE_OF_WARNING = {
    "Merge.gbuffer_pass": "merging",
    "Precision.smooth_highlight": "half_range",
    "Normal.angular_error": "nearest_code",
    "Normal.own_normals": "nearest_code",
}

_PREFIXES = re.compile(r"(?:failed \d+ of \d+ attempts: )?(?:on the (\w+) path, )?")
_LACK_OF_MEMORY = re.compile(
    r"the driver was killed \(SIGKILL\)"
    r"|vk\w+ returned VK_ERROR_OUT_OF_(?:HOST|DEVICE)_MEMORY"
    r"|the case ended in an unexpected error: std::bad_alloc"
)
_SUITE_BUGS = ("a fault in tileproof", "validation: ", "the case ended in an unexpected error")
_CALL = re.compile(r"(?:the device was lost: )?(vk\w+) returned ")
_WRONG_VALUES = re.compile(
    r"(?P<field>.{1,80}?)(?:\.[rgbaxyz]| red| green| blue| alpha)? (?:is wrong|changed) "
    r"(?:after the (?P<step>.{1,40}?) stage|after |at the end|when |in the outline)"
)
_FIRST_PIXEL = re.compile(r"first at \((\d{1,6}), (\d{1,6})\)")

_USE_OF_WORDS = {
    "as an attachment": "an attachment",
    "as a texture": "a texture",
    "with blending": "blending",
    "in a blit": "a blit",
    "with a linear filter": "a linear filter",
}


def upgrade(cases: list[Case]) -> None:
    for case in cases:
        _upgrade_one(case)
    # These judge the normals that the engine's function stored, and cited rules of their own.
    if any(case.blame == "layout" for case in cases):
        for case in cases:
            if case.basis and case.metrics.keys() & {"mean_degrees", "banding_scores"}:
                case.rule_id = "engine_functions"
    for case in cases:
        # A wrong function's codes can look like the device's rounding.
        is_about_bits = case.rule_id in ("engine_functions", "packed_bits")
        case.is_blame_open = case.status == "fail" and is_about_bits


def settle_blame(cases: Collection[Case]) -> None:
    """Only `RoundTrip.before_storage` saw a function's own output. If it fails, the wrong values
    of the others are the layout's fault too. Takes the cases of all shards, as one has the proof.
    """
    unsettled = [case for case in cases if case.is_blame_open]
    proof = [case for case in unsettled if case.blame == "layout"]
    if not proof:
        return
    function = "unpack or repack" if all(case.step == "ambient" for case in proof) else "pack"
    for case in proof:
        case.metrics[WRONG_FIELDS] = [case.field] if case.field else []
    for case in unsettled:
        case.blame, case.function = "layout", function


def run_id(times: tuple[float, float], cases: list[Case]) -> str:
    """Format 1 has none. No two runs take the same microseconds, and every copy of one does."""
    outcomes = [(case.name, case.status, case.seconds) for case in cases]
    return hashlib.sha256(ascii((times, outcomes)).encode()).hexdigest()[:32]


def stray_faults(notes: list[str]) -> list[str]:
    of_driver = (note for note in notes if not _LACK_OF_MEMORY.match(note))
    return ["closing" for note in of_driver if note.endswith(" while closing the device")]


def _upgrade_one(case: Case) -> None:
    test = case.test
    case.topic = _topic_of(test)
    _add_traits(case, test)
    if case.status == "skip":
        case.lacks = _lack_in(case.message)
    elif case.status != "pass":
        _add_cause(case)


@lru_cache(1024)
def _topic_of(test: str) -> str:
    for topic, globs in _TESTS_OF_TOPIC.items():
        if any(fnmatchcase(test, glob) for glob in globs.split()):
            return topic
    return ""


def _add_traits(case: Case, test: str) -> None:
    traits = case.traits
    if "options" in case.metrics:
        traits.update(filter(None, map(_TRAIT_OF_OPTION.get, case.texts("options"))))
    if test in _FLAG_OF_TEST:
        traits[_FLAG_OF_TEST[test]] = "yes"
    for axis in _FLAG_OF_LABEL:
        if axis in traits and (flag := _FLAG_OF_LABEL[axis].get(traits[axis])):
            traits[flag] = "yes"


@lru_cache(1024)
def _lack_in(message: str) -> Lack | None:
    if found := re.fullmatch(r"the device lacks (.+)", message):
        return Lack("extension" if found[1].startswith("VK_") else "feature", found[1])
    if found := re.fullmatch(r"(\w+) is (\d{1,10}), and (\d{1,10}) are needed", message):
        return Lack("limit", found[1], offered=int(found[2]), needed=int(found[3]))
    if found := re.fullmatch(r"the device has no (\d+x) (\w+) attachment", message):
        return Lack("format", found[2], f"{found[1]} MSAA")
    if found := re.fullmatch(r"the device cannot use (\w+) (.+)", message):
        return Lack("format", found[1], _USE_OF_WORDS.get(found[2], found[2]))
    return None


def _add_cause(case: Case) -> None:
    prefixes = _PREFIXES.match(case.message)
    assert prefixes
    case.on_path, said = prefixes[1] or "", case.message[prefixes.end() :]
    if found := _CALL.match(said):
        case.call = found[1]
    if found := _WRONG_VALUES.match(said):
        case.field, case.step = found["field"], found["step"] or ""
    if found := _FIRST_PIXEL.search(said):
        case.metrics["first_pixel"] = [int(found[1]), int(found[2])]

    if case.status == "warn":
        rule_id = _RULE_OF_WARNING.get(case.test, "one_picture")
        case.rule_id = "packed_bits" if _LEGAL_ROUNDING in said else rule_id
    elif unjudged := _without_values(case, said):
        case.blame, case.rule_id = unjudged
        case.basis, case.field, case.step = None, "", ""
    else:
        rule_ids = (each for each, start in _START_OF_RULE.items() if case.rule.startswith(start))
        case.rule_id = "packed_bits" if _LEGAL_ROUNDING in said else next(rule_ids, "")
        by_layout = case.rule_id == "engine_functions" and case.test == _BEFORE_STORAGE
        case.blame = "layout" if by_layout else "driver"


def _without_values(case: Case, said: str) -> tuple[Blame, str] | None:
    """The blame and the rule of a failure in which no value was judged."""
    if _LACK_OF_MEMORY.match(said):
        return "host", "resources"
    if said.startswith(_SUITE_BUGS):
        return "suite", "valid_use"
    if case.basis is None or case.rule.startswith("A valid frame must render"):
        return "driver", "renders"
    return None
