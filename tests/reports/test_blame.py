"""Only the driver's failures say anything about a device, and a lone frame says nothing."""

import json
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from reports.folders import (
    FAIL,
    PARITY,
    PATHS,
    again,
    case,
    cause,
    explained,
    gate,
    report,
    results,
    sections,
    write,
)
from tileproof_lab import faults, simulation
from tileproof_report.advice import advise
from tileproof_report.record import load

OTHERS = {
    "suite": FAIL | {"blame": "suite", "basis": None, "rule_id": "valid_use"},
    "host": {"status": "crash", "blame": "host", "rule_id": "resources"},
    "layout": FAIL | {"blame": "layout", "basis": "contract", "rule_id": "engine_functions"},
}
MSAA = ["Msaa.lighting/{}_4x", "Reuse.occlusion_becomes_shadow/{}_4x"]


def entries(folder):
    assert report("fleet", folder, "--out", folder / "site").exit_code == 0
    return json.loads((folder / "site/fleet.json").read_text())["devices"]


@pytest.mark.parametrize("blame", OTHERS)
@pytest.mark.parametrize("names", [MSAA, None], ids=["msaa", "everything"])
def test_anothers_failure_makes_a_path_neither_safe_nor_unsafe(tmp_path, blame, names):
    every = [each["name"] for each in results()["cases"]]
    chosen = [name.format(path) for name in names for path in PATHS] if names else every
    write(tmp_path / "run", results(dict.fromkeys(chosen, OTHERS[blame])))
    [entry] = entries(tmp_path)
    assert (entry["verdict"], entry["recommended_path"], entry["avoid"]) == ("unknown", None, [])
    assert {entry["paths"][path] for path in PATHS} == {"partial"}
    assert "not safe" not in report("html", tmp_path / "run").output.lower()
    assert 'class="cell fail"' not in (tmp_path / "run/report.html").read_text()


def test_the_drivers_failures_still_count_beside_anothers(tmp_path):
    content = results({PARITY: OTHERS["host"]}, failing=lambda t: "msaa" in t, needs=["msaa"])
    advice = advise(load(write(tmp_path, content)))
    assert [each.text for each in advice.avoid] == ["MSAA"]
    assert (advice.paths["subpass"].state, advice.ship.name) == ("partial", "local_read")
    assert "Not the driver's fault: 1." in advice.summary


def test_a_device_that_the_host_kept_from_opening_is_not_known(tmp_path):
    content = results() | {"device": None, "cases": [case(PARITY, **OTHERS["host"])]}
    assert advise(load(write(tmp_path, content))).verdict == "unknown"


def test_a_killed_run_hides_no_failure_of_another_run(tmp_path):
    write(tmp_path / "1", results({PARITY: OTHERS["host"]}))
    write(tmp_path / "2", results({PARITY: FAIL}))
    assert advise(load(tmp_path)).paths["subpass"].state == "unsafe"


@pytest.mark.parametrize(("earlier", "state"), [(FAIL, "unsafe"), ({}, "safe")])
def test_a_killed_run_of_a_later_build_changes_nothing_in_a_fleet(tmp_path, earlier, state):
    for year, members in ((2001, earlier), (2002, OTHERS["host"])):
        content = results({PARITY: members})
        content["suite"]["build"] = str(year)
        content["run"]["started"] = f"{year}-01-01T00:00:00Z"
        write(tmp_path / str(year), content)
    assert entries(tmp_path)[0]["paths"]["subpass"] == state


@pytest.mark.parametrize("blame", OTHERS)
def test_the_gate_blocks_whatever_the_blame(tmp_path, blame):
    changed = results({PARITY: OTHERS[blame]})
    done = gate(tmp_path, results(), changed)
    assert (done.exit_code, sections(done)) == (1, {"BLOCKS New failures": 1})
    assert f"Blame: {blame}" in (tmp_path / "new/gate.md").read_text()
    assert gate(tmp_path, changed, results({PARITY: FAIL})).exit_code == 1
    # Of a case that the host ended, nothing is known.
    assert gate(tmp_path, changed, again(changed)).exit_code == (blame == "host")


@pytest.mark.parametrize(("members", "outcome"), [(FAIL, "caught"), (OTHERS["suite"], "MISSED")])
def test_only_a_failure_of_the_driver_catches_a_simulated_fault(tmp_path, members, outcome):
    cases, complete = simulation.read_cases(
        write(tmp_path, results({PARITY: members})) / "results.json"
    )
    suite = SimpleNamespace(
        quick_names=[],
        known_to_fail=lambda fault, name: False,
        run=lambda *options, only: simulation.Run(cases, complete, True, [], set()),
        healthy=lambda fault, failing: list(failing),
    )
    fault = simulation.Fault("bug", "wrong", "", "A bug.")
    assert faults.judge_wrong(suite, fault, [[PARITY]], full=True).outcome == outcome


def test_a_wrong_partner_condemns_the_path_that_met_it_until_that_is_explained(tmp_path):
    partner = FAIL | {"on_path": "sampled", "metrics": {"golden_difference": 1}}
    names = [PARITY, "Parity.scene/subpass_overlap"]
    content = results(dict.fromkeys(names, partner))
    assert advise(load(write(tmp_path, content))).paths_that_are("unsafe") == ["sampled", "subpass"]
    found = cause(names, paths={"subpass": "pass"})
    advice = advise(load(write(tmp_path, explained(content, found))))
    assert (advice.paths_that_are("unsafe"), advice.ship.name) == (["sampled"], "subpass")


def test_every_file_has_the_blame_field_step_and_call(tmp_path):
    facts = {"field": "=class", "step": "ambient", "call": "vkQueueSubmit"}
    report("html", write(tmp_path, results({PARITY: FAIL | facts | {"frame": "images/a b.json"}})))
    command = "tileproof run --frame 'images/a b.json'"
    junit = ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
    for text in (junit, (tmp_path / "report.md").read_text()):
        for line in ("Blame: driver", "Field: =class", "Step: ambient", "Call: vkQueue", command):
            assert line in text


@pytest.mark.parametrize("members", [{}, FAIL], ids=["passes", "fails"])
def test_a_lone_frame_covers_nothing_of_a_device(tmp_path, members):
    traits = {"path": "subpass", "msaa": "yes"}
    content = results() | {"cases": [case("Frame.file/subpass", traits=traits, **members)]}
    content["run"]["selection"] |= {"frame": "frame.json", "path": None}
    content["suite"]["layout"] = {"name": "frame", "hash": "ab"}
    folder = write(tmp_path / "run", content)
    advice = advise(load(folder))
    assert (advice.verdict, advice.ship, advice.avoid) == ("unknown", None, [])
    assert {path.state for path in advice.paths.values()} == {"untested"}
    assert len(advice.causes) == bool(members)
    assert "only a saved frame ran" in report("html", folder).output
    assert entries(tmp_path) == []
    assert "left out by --frame" in gate(tmp_path, content, again(content)).output
