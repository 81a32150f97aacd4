"""`tileproof-lab causes` and `exploration` score fairly. The runner here only replays a script."""

import json
import subprocess
import sys

import pytest
from machine import ROOT
from tileproof_lab.cli import app
from tileproof_lab.scoring.causes import summarise, variants_of
from tileproof_lab.scoring.triggers import read_triggers
from tileproof_lab.scoring.verdict import Score
from tileproof_lab.simulation import read_witnesses
from typer.testing import CliRunner

RUNNER = """
import json, os, pathlib, sys
options = sys.argv[1:]
here = pathlib.Path(__file__).parent
scripts = json.loads((here / "script.json").read_text())
if options[0] == "list":
    sys.exit(print(*scripts["names"], sep="\\n"))
given = lambda option: pathlib.Path(options[options.index(option) + 1])
script = scripts.get(os.environ["TILEPROOF_FAULT"], {})
out = given("--out")
out.mkdir(parents=True, exist_ok=True)
statuses = script.get("explored", [])
failing = [(f"Explore.frame/subpass_seed_{n}", s) for n, s in enumerate(statuses) if s != "pass"]
complete = True
if "--fail-fast" in options:
    earlier = out / "results.json"
    count = len(json.loads(earlier.read_text())["cases"]) + 1 if earlier.exists() else 1
    failing, complete = failing[:count], count > len(failing)
if "--frame" in options:
    status = "fail" if given("--frame").name in script.get("unmended", []) else "pass"
    failing = [("Frame.file/any", status)]
if "--caselist" in options:
    failing = [(n, script.get("status", "pass")) for n in given("--caselist").read_text().split()]
frame = lambda name: name[-1] + ".json" if statuses else "own.json"
cases = [dict(name=n, status=s, blame="driver", message="", frame=frame(n)) for n, s in failing]
(out / "results.json").write_text(json.dumps(dict(complete=complete, cases=cases)))
if "--explain-seconds" in options and "causes" in script:
    usual = dict(frame="small.json", cases=[cases[0]["name"]], remedies=[], seconds=2)
    causes = [usual | dict(symptom="wrong_values") | cause for cause in script["causes"]]
    file = dict(finished=True, causes=causes, unexplained=script.get("unexplained", []))
    (out / "causes.json").write_text(json.dumps(file))
    step = dict(commands=[{"draw": {}}, {"clear": {}}, {"draw": {}}])
    plan = dict(operations=[{"pass": dict(steps=[step])}, {"copy": {}}])
    programs = {"light.1": dict(meaning=dict(name="light")), "FMix": dict(tree={})}
    (out / "small.json").write_text(json.dumps(dict(plan=plan, programs=programs)))
"""
MASK, FETCH, MIX = "mask_ignored_multisampled", "fetch_loses_alpha_bit", "mix_from_one_adds_weight"
RARE, OPENING = "rare_readback_corruption", "hang_in_create_device"
MASKED, FETCHED = {"needs": ["write_mask", "msaa"]}, {"needs": ["attachment_read"]}


@pytest.fixture
def lab(tmp_path):
    kinds = dict.fromkeys([MASK, FETCH, MIX, RARE], "wrong") | {OPENING: "fatal"}
    (tmp_path / "layer").mkdir()
    rows = [f"{name}\t{kind}\t\tA bug.\n" for name, kind in kinds.items()]
    (tmp_path / "layer/faults.tsv").write_text("".join(rows))
    runner = tmp_path / "bin/tileproof"
    runner.parent.mkdir()
    runner.write_text(f"#!{sys.executable} -IS{RUNNER}")
    runner.chmod(0o755)

    def run(script, *arguments):
        names = [read_witnesses()[name] for name in kinds]
        (runner.parent / "script.json").write_text(json.dumps(script | {"names": names}))
        done = CliRunner().invoke(app, [*map(str, arguments), "--build", str(tmp_path)])
        return done.exit_code, " ".join(done.output.split())

    return run


def explained(*causes, **more):
    return {"status": "fail", "causes": causes, **more}


def remedied(*remedies, **more):
    return explained(FETCHED | {"remedies": remedies}, **more)


def with_code(*values):
    return explained({"needs": ["shader_code"], "values": {"shader_code": values}})


@pytest.mark.parametrize(
    ("fault", "script", "code", "said"),
    [
        (MASK, explained(MASKED), 0, "small frame: median 2. Seconds for a cause other than a"),
        (MASK, explained({"needs": ["msaa", "blending"]}), 1, "missed write_mask; extra blending"),
        (MASK, explained(MASKED, MASKED), 1, "2 causes for 1"),
        (MASK, explained(MASKED, unexplained=["A.b/c"]), 1, "1 unexplained"),
        (MASK, {"status": "fail"}, 1, "no causes.json"),
        (MASK, {}, 1, "0 of 0 faults (0.0%); this driver did not show 1 more"),
        (MIX, with_code("FMix"), 0, "right [shader_code]"),
        (MIX, with_code("FAdd"), 1, "missed the operation FMix"),
        (MIX, with_code("light"), 0, "right"),
        (RARE, explained({"needs": []}), 1, "no rate"),
        (RARE, explained({"needs": [], "rate": {}}), 0, "right []"),
        (OPENING, explained(unexplained=["A.b/c"]), 0, "right no cause"),
        (OPENING, explained({"needs": []}), 1, "1 causes for 0"),
        (FETCH, remedied("path.sampled", "static_state", "without.attachment_read"), 0, "fail: 0"),
        (FETCH, remedied("path.local_read"), 1, "is a path on which the fault can strike"),
        (FETCH, remedied("path.sampled", unmended=["own.json"]), 1, "leaves own.json failing"),
        (FETCH, remedied("static_state", unmended=["small.json"]), 1, "leaves small.json failing"),
        (FETCH, remedied("without.self_read", "store_attachments"), 1, "Remedies that fail: 2"),
    ],
)
def test_a_cause_is_held_to_its_trigger(lab, fault, script, code, said):
    got, output = lab({fault: script}, "causes", fault)
    assert said in output
    assert got == code


def test_bugs_of_the_driver_underneath_are_left_out(lab):
    script = {FETCH: remedied("path.sampled", unmended=["own.json"])}
    assert lab(script | {"": {"unmended": ["own.json"]}}, "causes", FETCH)[0] == 0
    assert "not shown" in lab(script | {"": {"status": "fail"}}, "causes", FETCH)[1]


@pytest.mark.parametrize(
    ("causes", "code"),
    [([MASKED, FETCHED], 0), ([FETCHED, MASKED], 0), ([MASKED], 1), ([MASKED, MASKED], 1)],
)
def test_two_faults_at_once_have_a_cause_each(lab, causes, code):
    script = {MASK: explained(), FETCH: explained(), f"{FETCH},{MASK}": explained(*causes)}
    got, output = lab(script, "causes", MASK, FETCH, RARE, "--pairs", 5)
    assert f"Right for {1 - code} of 1 pairs" in output
    assert got == code


def test_faults_that_share_a_trait_make_no_pair(lab):
    assert lab({}, "causes", FETCH, MIX, "--pairs", 1)[0] == 2


def test_results_are_kept_and_never_replaced(lab, tmp_path):
    arguments = ["causes", MASK, "--out", tmp_path / "kept"]
    assert lab({MASK: explained(MASKED)}, *arguments)[0] == 0
    assert lab({}, *arguments)[0] == 2
    assert (tmp_path / "kept" / MASK / "causes.json").is_file()


@pytest.mark.parametrize(
    ("fault", "found", "missed", "extra"),
    [
        ("resolve_only_first_attachment", "several_resolves msaa", [], []),
        ("resolve_only_first_attachment", "resolve_in_pass", ["several_resolves"], []),
        ("partial_tile_not_stored", "render_area", [], []),
        ("partial_tile_not_stored", "render_area odd_size", [], ["render_area"]),
        ("depth_ties_fail", "depth_test depth_write depth", [], []),
        ("depth_ties_fail", "depth_write", ["depth_test"], []),
    ],
)
def test_choices_and_implications(fault, found, missed, extra):
    trigger = read_triggers()[fault]
    assert trigger.missed(found.split()) == missed
    assert missed or trigger.extra(found.split()) == extra


def test_the_target_is_nine_in_ten_and_no_failing_remedy():
    right, wrong = Score("a"), Score("b", problems=["extra msaa"])
    assert summarise([right] * 9 + [wrong, Score("c", is_shown=False)], "faults")[1]
    assert not summarise([right] * 8 + [wrong], "faults")[1]
    assert not summarise([right] * 99 + [Score("d", failed_remedies=["x"])], "faults")[1]


def test_a_witness_brings_its_like_on_each_path():
    names = [f"A.b/{path}_{n}x" for path in ("subpass", "local_read") for n in (1, 4)]
    chosen = variants_of("A.b/subpass_4x", [*names, "A.bc/sampled_4x"])
    assert chosen == ["A.b/subpass_4x", "A.b/local_read_4x"]


@pytest.mark.parametrize(
    ("healthy", "faulty", "code", "said"),
    [
        ([], ["pass", "fail"], 0, "caught Explore.frame/subpass_seed_1"),
        (["0.json"], ["fail", "pass", "fail"], 0, "caught Explore.frame/subpass_seed_2"),
        (["0.json"], ["fail"], 1, "MISSED no frame met its trigger"),
        ([], ["crash"], 1, "MISSED only Explore.frame/subpass_seed_0: crash"),
    ],
)
def test_exploring_catches_by_a_frame_that_passes_otherwise(lab, healthy, faulty, code, said):
    got, output = lab({"": {"unmended": healthy}, MASK: {"explored": faulty}}, "exploration", MASK)
    assert said in output
    assert got == code


def test_exploring_stops_at_the_catch(lab, tmp_path):
    lab({MASK: {"explored": ["fail"] * 3}}, "exploration", MASK, "--out", tmp_path / "kept")
    assert len(json.loads((tmp_path / "kept" / MASK / "results.json").read_text())["cases"]) == 1


def test_a_sample_follows_its_seed(lab):
    first, again, other = (lab({}, "exploration", "--sample", 2, "--seed", n) for n in (0, 0, 1))
    assert "Caught 0 of 2" in first[1]
    assert first == again != other


def test_scoring_needs_only_the_standard_library():
    code = "import tileproof_lab.scoring.causes, tileproof_lab.scoring.exploration"
    subprocess.run([sys.executable, "-ESc", code], cwd=ROOT / "tools/lab", check=True)
