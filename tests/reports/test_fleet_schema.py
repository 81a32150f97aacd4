"""fleet.json's schema against the code, the runner's sources and its real output."""

import json
import re

import pytest
from jsonschema import Draft202012Validator
from machine import ROOT, results_in
from reports.fleets import SCHEMA, fleet, fleet_json
from reports.folders import FAIL, FORMAT_1, results, write
from tileproof_report import advice, features
from tileproof_report.case import FORMAT_TRAIT
from tileproof_report.fleet.schema import schema
from tileproof_report.fleet.when_keys import CHOICES, FLAGS, PATTERNS
from tileproof_report.ways import RECORDED, WAYS

FEATURES = {each["const"]: each["description"] for each in SCHEMA["$defs"]["Feature"]["oneOf"]}
WHEN = SCHEMA["$defs"]["When"]["properties"]
# One is a workaround's `paths`, and the others are never a cause.
NO_KEYS = {"path", "seed", "habits"}


def is_defined(key, value):
    if key in CHOICES:
        return f"`{value}`" in WHEN[key]["description"]
    return key in PATTERNS or (key in FLAGS and value == "yes")


def test_the_committed_schema_is_the_codes():
    Draft202012Validator.check_schema(SCHEMA)
    assert schema() == SCHEMA, (
        "run: python -m tileproof_report.fleet.schema >docs/fleet.schema.json"
    )


def test_every_member_and_feature_is_defined():
    for owner in (SCHEMA, *SCHEMA["$defs"].values()):
        for name, member in owner.get("properties", {}).items():
            assert member.get("description"), name
    made = (each for module in (features, advice) for each in vars(module).values())
    named = {each.id for each in made if isinstance(each, features.Feature)}
    assert FEATURES.keys() == named | features.FEATURE_OF_TOPIC.keys()
    assert all(FEATURES.values())


def test_the_keys_are_the_traits_and_options_in_the_runners_sources():
    traits = (ROOT / "harness/plan/traits.cpp").read_text()
    cases = "".join(file.read_text() for file in ROOT.glob("cases/*"))
    names = set(re.findall(r'(?:flag\(|note_resolve\(|traits_\[)"(\w+)"', traits))
    names |= set(re.findall(r'\bAxis<.*> \w+\{\s*"(\w+)"', cases))
    names |= set(re.findall(r'\baxis_of<[\w:]+>\("(\w+)"', cases))
    names |= {RECORDED + word for word in WAYS}
    assert set(WHEN) == names - NO_KEYS | {features.COLOUR_FORMAT}


def test_every_trait_of_a_real_run_is_defined(whole_run):
    cases = results_in(whole_run("lavapipe26"))["cases"]
    pairs = {pair for case in cases for pair in case["traits"].items() if pair[1] != "no"}
    keys = {pair for pair in pairs if pair[0] not in NO_KEYS and FORMAT_TRAIT not in pair[0]}
    assert [pair for pair in keys if not is_defined(*pair)] == []
    assert {key for key, _ in keys} == WHEN.keys() - {features.COLOUR_FORMAT}


def test_a_fleet_with_a_bug_in_each_topic_and_trait_is_valid_and_defined(whole_run, tmp_path):
    """Each driver is a real run, in which the cases with one topic or trait are made to fail."""
    real = results_in(whole_run("lavapipe26"))
    cases = [case for case in real["cases"] if case["traits"]["path"] == "subpass"]
    signs = [{**case["traits"], "topic": case.get("topic")}.items() for case in cases]
    common = {pair for own in signs for pair in own if pair[0] not in (*NO_KEYS, "size")}
    for number, sign in enumerate(sorted(each for each in common if each[1] not in ("no", None))):
        broken = [
            case | (FAIL if sign in own else {}) for case, own in zip(cases, signs, strict=True)
        ]
        device = real["device"] | {"driver_version": number}
        write(tmp_path / f"farm/{number}", real | {"device": device, "cases": broken})
    found = [each for entry in fleet(tmp_path)[1] for each in entry["avoid"] + entry["warnings"]]
    terms = {(key, v) for each in found for key, values in each["when"].items() for v in values}
    assert [term for term in terms if not is_defined(*term)] == []
    topics = {case.get("topic") for case in cases} - {None, ""}
    assert topics <= {each["feature"] for each in found}


def test_a_released_file_is_valid(tmp_path):
    fleet(tmp_path, FORMAT_1)
    content = fleet_json(tmp_path)
    del content["gpus"]
    for added in ("unfinished", "hosts", "history"):
        del content["devices"][0][added]
    assert Draft202012Validator(SCHEMA).is_valid(content)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [('"msaa"', '"smaa"'), ('"conditional"', '"so so"'), ('"safe_paths"', '"paths_safe"')],
)
def test_a_wrong_file_is_not(tmp_path, right, wrong):
    fleet(tmp_path, write(tmp_path / "run", results(failing=lambda traits: "msaa" in traits)))
    text = (tmp_path / "out/fleet.json").read_text()
    assert not Draft202012Validator(SCHEMA).is_valid(json.loads(text.replace(right, wrong)))
