"""Frame files, as the real runner writes and reads them."""

import json
import re

import jsonschema
import pytest
from machine import ROOT, results_in, tileproof

SCHEMA = ROOT / "docs/frame.schema.json"
# Not the message: a broken driver's values can depend on what earlier cases left in memory.
FINDING = "status", "basis", "blame", "rule_id", "field", "step"


def judged(frame, folder, *options, **machine):
    tileproof("run", "--frame", frame, "--out", folder, "--overwrite", *options, **machine)
    (case,) = results_in(folder)["cases"]
    return case


def finding_of(case):
    return [*map(case.get, FINDING), case["metrics"]["first_pixel"]]


def test_the_published_schema_is_the_runners_and_a_frame_of_each_case_follows_it(tmp_path):
    last_variants = {name.split("/")[0]: name for name in tileproof("list").stdout.split()}
    (tmp_path / "list").write_text("\n".join(last_variants.values()))
    files = tileproof("frames", "--out", tmp_path, "--caselist", tmp_path / "list").stdout.split()
    assert (tmp_path / SCHEMA.name).read_text() == SCHEMA.read_text()
    schema = json.loads(SCHEMA.read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    assert len(files) >= len(last_variants)
    for file in files:
        frame = json.loads((tmp_path / file).read_text())
        jsonschema.Draft202012Validator(schema).validate(frame)


def test_the_frame_of_each_real_failure_gives_the_same_finding_alone(whole_run, tmp_path):
    folder = whole_run("lavapipe26")
    failures = [case for case in results_in(folder)["cases"] if case["status"] == "fail"]
    assert failures
    for case in failures:
        again = judged(folder / case["frame"], tmp_path)
        assert finding_of(again) == finding_of(case)


@pytest.mark.parametrize("path", ["sampled", "subpass", "dynamic", "local_read"])
def test_the_manuals_frame_runs_as_it_is_written(tmp_path, path):
    example = re.findall(r"```json\n(.*?)```", (ROOT / "docs/frames.md").read_text(), re.S)[0]
    jsonschema.validate(json.loads(example), json.loads(SCHEMA.read_text()))
    (tmp_path / "frame.json").write_text(example)
    case = judged(tmp_path / "frame.json", tmp_path / "out", "--validate", "--path", path)
    assert (case["status"], case["metrics"]["checked_samples"] > 0) == ("pass", True)
