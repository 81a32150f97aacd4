"""The gate as a farm uses it: what a baseline may excuse, and what a bot and a person are told."""

import json
import shutil
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reports.folders import (
    FAIL,
    PARITY,
    again,
    cut_off,
    gate,
    only,
    report,
    results,
    sections,
    write,
)

NEW = "BLOCKS New failures"
SKIP = {"status": "skip", "message": "the device lacks it"}
EVERY = [each["name"] for each in results()["cases"]]


def data(folder):
    return json.loads((folder / "new/gate.json").read_text())


@pytest.mark.parametrize(
    ("baseline", "candidate", "cause"),
    [
        ("res", "res", "the same run"),
        ("res/new", "copy", "the same run"),
        ("res", "res/new", "the same run"),
        ("res/new", "res", "the same run"),
        ("res/new", "res/new/results.json", "the same run"),
        (".", "res/new", "the same run"),
        ("", "res/new", "the name is empty"),
        ("res/old", "", "the name is empty"),
    ],
)
def test_a_run_is_not_gated_against_itself(tmp_path, monkeypatch, baseline, candidate, cause):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "res/old", results())
    shutil.copytree(write(tmp_path / "res/new", results({PARITY: FAIL})), "copy")
    done = report("gate", baseline, candidate)
    assert (done.exit_code, cause in done.stderr) == (2, True)


@pytest.mark.parametrize(
    "baseline",
    [
        results({name: {"status": "crash", "blame": "host"} for name in EVERY}),
        results({name: {"status": "crash"} for name in EVERY}),
        results(dict.fromkeys(EVERY, SKIP) | {PARITY: FAIL, EVERY[0]: {}}),
        results({PARITY: FAIL}, simulation="blend_alpha_as_colour"),
    ],
    ids=["out of memory", "crashed", "skipped", "simulated"],
)
def test_an_unsound_baseline_excuses_nothing(tmp_path, baseline):
    done = gate(tmp_path, baseline, results({PARITY: FAIL}))
    assert (done.exit_code, sections(done)[NEW]) == (1, 1)
    assert "The baseline excuses no failure" in done.output


@pytest.mark.parametrize("members", [SKIP, {"status": "crash"}], ids=["skip", "crash"])
def test_two_runs_that_judge_nearly_nothing_do_not_pass(tmp_path, members):
    run = results(dict.fromkeys(EVERY[2:], members))
    done = gate(tmp_path, run, again(run))
    assert (done.exit_code, sections(done)["BLOCKS Incomplete runs"]) == (1, 2)


def test_a_case_that_one_run_of_the_baseline_passed_may_not_start_to_fail_always(tmp_path):
    write(tmp_path / "old/again", results())
    done = gate(tmp_path, results({PARITY: FAIL}), results({PARITY: FAIL}))
    assert (done.exit_code, "flake → fail" in done.output) == (1, True)


def test_a_failed_attempt_on_the_baseline_is_only_noted(tmp_path):
    (write(tmp_path / "old", results()) / "run.attempt.json").touch()
    done = gate(tmp_path, results(), results())
    assert (done.exit_code, "did not start" in done.output) == (0, True)
    assert report("gate", tmp_path / "new", tmp_path / "old").exit_code == 1


ADDED = "Shader.loop/subpass"


def by_a_later_suite(content):
    content["suite"]["build"] = "f00d"
    return content


@pytest.mark.parametrize(
    ("baseline", "device", "heading"),
    [
        (results(), {}, "note Failures in cases that are new to the suite"),
        (results(), {"driver_version": 7}, NEW),
        (only(results({ADDED: {}}), lambda name: name != ADDED, quick=True), {}, NEW),
        (results({ADDED: {}}), {}, NEW),
    ],
    ids=["same driver", "another driver", "not selected", "passed before"],
)
def test_only_a_case_that_is_new_to_the_suite_spares_the_same_driver(
    tmp_path, baseline, device, heading
):
    candidate = by_a_later_suite(results({ADDED: FAIL}, **device))
    done = gate(tmp_path, baseline, candidate, "--allow-different-suite")
    assert (done.exit_code, sections(done)) == (heading == NEW, {heading: 1})


def test_every_lost_extension_is_listed_everywhere(tmp_path):
    lost = [f"VK_EXT_lost_{n:03}" for n in range(200)]
    done = gate(tmp_path, results(extensions=lost), results(extensions=[]))
    pages = [(tmp_path / "new" / name).read_text() for name in ("gate.html", "gate.md")]
    assert all(name in text for name in lost for text in (done.output, *pages))
    assert data(tmp_path)["device_changes"]["extensions_lost"] == lost


@pytest.mark.parametrize(
    ("day", "version", "member", "words"),
    [
        (3, 5, "same_driver", "the same driver as the baseline"),
        (1, 6, "candidate_ran_earlier", "is older than the baseline: it ran on 2030-01-01"),
        (3, 4, "candidate_has_lower_version", "driver is older than the baseline's"),
    ],
)
def test_a_pair_that_looks_like_a_mistake_is_remarked_on(tmp_path, day, version, member, words):
    old, new = (again(results(driver_version=v << 22), d) for d, v in ((2, 5), (day, version)))
    done = gate(tmp_path, old, new)
    assert (done.exit_code, words in done.output) == (0, True)
    assert [name for name, value in data(tmp_path).items() if value is True] == [member]


def test_the_phone_is_named_in_every_report(tmp_path):
    phone = {"brand": "acme", "model": "Phone 9", "soc": "Chip 4", "build": "B2", "kernel": "K6"}
    done = gate(
        tmp_path, results() | {"host": phone | {"build": "B1"}}, results() | {"host": phone}
    )
    assert "build B1, K6, and the candidate on acme Phone 9" in done.output
    assert data(tmp_path)["candidate"]["hosts"] == [phone]
    report("html", tmp_path / "new")
    for name in ("report.html", "report.md", "junit.xml", "gate.html", "gate.md"):
        assert "acme Phone 9, Chip 4, build B2, K6" in (tmp_path / "new" / name).read_text()


def test_the_ready_waiver_lets_through_what_blocks_and_no_more(tmp_path):
    changes = {name: FAIL for name in EVERY if "Msaa" in name} | {PARITY: FAIL, EVERY[0]: SKIP}
    done = gate(tmp_path, results(), results(changes))
    ready = data(tmp_path)["ready_waiver"]
    assert ready in done.output
    assert ready.strip() in (tmp_path / "new/gate.md").read_text()
    cases = [each["case"] for each in tomllib.loads(ready)["waiver"]]
    assert cases == [["Msaa.lighting", PARITY], [EVERY[0]]]

    (tmp_path / "waivers.toml").write_text(ready)
    for candidate, code in (
        (results(changes), 0),
        (results(changes | {"Parity.scene/dynamic_gallery": FAIL}), 1),
        (results(changes | {EVERY[0]: FAIL}), 1),
        (results(changes, driver_version=7 << 22), 1),
    ):
        done = gate(tmp_path, results(), candidate, "--waivers", tmp_path / "waivers.toml")
        assert done.exit_code == code


def test_a_lost_path_is_one_glob_in_the_ready_waiver(tmp_path):
    gate(tmp_path, results(), results({name: SKIP for name in EVERY if "local_read" in name}))
    [waiver] = tomllib.loads(data(tmp_path)["ready_waiver"])["waiver"]
    assert (waiver["case"], waiver["changes"]) == (["*/local_read*"], ["lost"])


def test_no_waiver_is_offered_for_a_run_that_did_not_finish(tmp_path):
    gate(tmp_path, results(), cut_off(results()))
    assert data(tmp_path)["ready_waiver"] is None


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(text=st.text(st.sampled_from("a \"'\\[]*?()`#\n\x7f\u202e😀"), min_size=1, max_size=8))
def test_the_ready_waiver_works_whatever_a_driver_calls_itself(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("odd")
    device = {"name": f"GPU{text}", "driver_name": text}
    runs = results(**device), results({f"Odd.x{text}y": FAIL | {"message": text}}, **device)
    gate(folder, *runs)
    (folder / "waivers.toml").write_text(data(folder)["ready_waiver"], "utf-8")
    assert gate(folder, *runs, "--waivers", folder / "waivers.toml").exit_code == 0
