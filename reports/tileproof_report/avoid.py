"""What an engine should leave out: by a cause's proven remedies, or because a warning says so."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from tileproof_report.case import Case
from tileproof_report.causes import Cause, in_path_order
from tileproof_report.explanation import OTHER_PATH, WITHOUT, FoundCause
from tileproof_report.features import FEATURES, NEEDS, VALUED_NEEDS, feature_of, when_key_of
from tileproof_report.record import Record
from tileproof_report.runs import Names
from tileproof_report.text import counted, listed, one_line, sentence_case

# For each key of fleet.json's `when`, its values.
When = dict[str, list[str]]

_WARNING_OF_RULE = {
    "merging": ("subpass_merging", "counting on merged subpasses"),
    "half_range": ("smooth_highlights", "very smooth highlights"),
    "nearest_code": ("normal_rounding", "counting on nearest rounding"),
    "linear_average": ("srgb_resolve_in_linear", "counting on sRGB resolves in linear light"),
    "packed_bits": ("unorm_packed_bits", "packed bits in UNORM channels"),
}
_FOR_ROUNDING = (
    "The device can store a value as the neighbouring code. That is legal, but it changes the "
    "bits. Keep them in a UINT attachment, which is exact."
)
# The options by which the tests that can warn differ.
_OPTIONS = {"msaa": "MSAA", "precision": "{} precision", "normals": "{} normals"}


@dataclass
class Avoid:
    text: str
    # The features of fleet.json that cover it together, each with its `when`.
    features: dict[str, When]
    paths: list[str]
    cases: list[Case]
    remedy: str = ""
    # A warning has none.
    cause: Cause | None = None

    @property
    def is_legal(self) -> bool:
        return not self.cause

    @property
    def tally(self) -> str:
        kinds = Counter("failure" if case.failing else "warning" for case in self.cases)
        return listed(counted(count, kind) for kind, count in sorted(kinds.items()))


def things_to_avoid(causes: list[Cause]) -> list[Avoid]:
    return [_way_round(each, each.found) for each in causes if each.found and each.has_workaround]


def _way_round(cause: Cause, found: FoundCause) -> Avoid:
    """An engine gets round `feature` and `when` by leaving out any one, so each must be proved."""
    proved = [need for need in found.needs if need in NEEDS and WITHOUT + need in found.remedies]
    when: When = {}
    for need in proved[1:]:
        when |= _condition(need, found)
    features = _features(proved[0], found) if proved else {"by_remedy": {}}
    texts = (each.text for name, each in cause.remedies.items() if not name.startswith(OTHER_PATH))
    return Avoid(
        one_line(cause.title, 400),
        {feature: dict(sorted((when | own).items())) for feature, own in features.items()},
        cause.paths,
        cause.cases,
        one_line(sentence_case(". Or ".join(text[:1].lower() + text[1:] for text in texts)) + "."),
        cause,
    )


def _condition(need: str, found: FoundCause) -> When:
    if need == "precision":
        # The key's released values have none for 16-bit integers.
        return {need: ["float16", "mediump"]} if "full_precision" in found.remedies else {}
    values = sorted(found.values.get(need, [])) if need in VALUED_NEEDS else ["yes"]
    return {when_key_of(need): values} if values else {}


def _features(need: str, found: FoundCause) -> dict[str, When]:
    """Mostly one. A released feature of the same name may leave some of the need out."""
    own = _condition(need, found) if need in VALUED_NEEDS else {}
    if need == "precision" and "full_precision" not in found.remedies:
        return {"half_precision": {}, "int16": {}}
    if need == "depth_format" and not own:
        return {feature_of("depth"): {}}
    if need == "colour_format" and not own:
        return {"srgb": {}, need: {}}
    if need == "colour_format" and any("_SRGB" in each for each in own[need]):
        linear = [each for each in own[need] if "_SRGB" not in each]
        return {"srgb": {}, need: {need: linear}} if linear else {"srgb": {}}
    return {feature_of(need): own}


def _was_rounded(case: Case) -> bool:
    return case.rule_id == "packed_bits"


def _tells_of_rounding(case: Case, record: Record) -> bool:
    """A wrong function's codes look like the device's rounding."""
    if case.faults_driver or not record.wrong_functions:
        return True
    return bool(record.users_layout) and not case.has_users_layout


def warnings_in(record: Record, unrelated: Names) -> Iterator[Avoid]:
    groups: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for case in record.cases.values():
        if _was_rounded(case):
            if case.name not in unrelated and _tells_of_rounding(case, record):
                groups[_WARNING_OF_RULE[case.rule_id]].append(case)
        elif case.status == "warn":
            groups[_WARNING_OF_RULE.get(case.rule_id) or _warning_of_test(case)].append(case)
    for (feature, title), cases in groups.items():
        is_rounding = _was_rounded(cases[0])
        when = {} if is_rounding else _options_that_warn(cases, record)
        words = listed(_OPTIONS[key].format(listed(values, "or")) for key, values in when.items())
        yield Avoid(
            sentence_case(f"{title} with {words}" if words else title),
            {feature: when},
            in_path_order(case.path for case in cases),
            cases,
            _FOR_ROUNDING * is_rounding,
        )


def _warning_of_test(case: Case) -> tuple[str, str]:
    if case.topic not in FEATURES:
        return "other", case.test
    return case.topic, _OPTIONS.get(case.topic, case.topic.replace("_", " "))


def _options_that_warn(warned: list[Case], record: Record) -> When:
    """Those of all that warned, where the same tests passed with others on the same paths."""
    tests = tuple({case.test + "/" for case in warned})
    paths = {case.path for case in warned}
    passed = [
        case
        for case in record.cases.values()
        if case.name.startswith(tests) and case.status == "pass" and case.path in paths
    ]
    when = {}
    for key in _OPTIONS:
        values = {case.traits.get(key, "no") for case in warned}
        if "no" not in values and any(case.traits.get(key) not in values for case in passed):
            when[key] = sorted(values)
    return when
