"""`tileproof-lab faults` judges a runner fairly. The runner here only replays a script."""

import json
import subprocess
import sys

import pytest
from tileproof_lab import simulation
from tileproof_lab.cli import app
from typer.testing import CliRunner

RUNNER = """
import json, os, pathlib, sys
options = sys.argv[1:]
names = ["Decal.quick/a"] + ([] if "--quick" in options else ["Msaa.slow/a", "Tile.slow/a"])
if options[0] == "list":
    sys.exit(print(*names, sep="\\n"))
given = lambda option: pathlib.Path(options[options.index(option) + 1])
if "--caselist" in options:
    names = given("--caselist").read_text().split()
assert os.environ["TILEPROOF_EXPLAIN_SECONDS"] == "0"
here = pathlib.Path(__file__).parent
script = json.loads((here / "script.json").read_text()).get(os.environ["TILEPROOF_FAULT"], {})
print(script.get("stderr", ""), file=sys.stderr)
cases = []
for name in names:
    status, basis, message, *blame = script.get(name, ["pass", None, ""])
    case = dict(name=name, status=status, basis=basis, message=message, seconds=0)
    if status in ("fail", "crash"):
        case["blame"] = blame[0] if blame else "driver"
    cases.append(case | dict(metrics={}, images={}))
    if "--fail-fast" in options and status == "fail":
        break
given("--out").mkdir()
results = dict(format=2, complete=len(cases) == len(names), cases=cases)
(given("--out") / "results.json").write_text(json.dumps(results))
"""
QUICK, SLOW = "Decal.quick/a", "Msaa.slow/a"
SPEC, CONTRACT = ["fail", "spec", "wrong"], ["fail", "contract", "drifts"]
CRASH = ["crash", None, "SIGSEGV"]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "WITNESSES", tmp_path / "witnesses.tsv")
    (tmp_path / "layer").mkdir()
    (tmp_path / "layer/faults.tsv").write_text(
        "bug\twrong\t\tA bug.\nodd\tlegal\t\tAn oddity.\nsmall\tlesser\t\tA small device.\n"
    )
    runner = tmp_path / "bin/tileproof"
    runner.parent.mkdir()
    runner.write_text(f"#!{sys.executable} -IS{RUNNER}")
    runner.chmod(0o755)

    def run(script, *arguments):
        (runner.parent / "script.json").write_text(json.dumps(script))
        done = CliRunner().invoke(app, ["faults", "--build", str(tmp_path), *arguments])
        return done.exit_code, " ".join(done.output.split())

    return run


@pytest.mark.parametrize(
    ("script", "code", "said"),
    [
        ({"bug": {QUICK: SPEC}}, 0, "bug wrong caught yes Decal"),
        ({"bug": {SLOW: SPEC}}, 0, "--quick catches 0 (0%)"),
        ({}, 1, "MISSED: bug no case met its trigger: A bug."),
        ({"bug": {QUICK: CRASH}}, 1, "CRASHED: bug"),
        ({"bug": {QUICK: ["fail", None, "validation", "suite"]}}, 1, "MISSED"),
        ({"bug": {QUICK: SPEC}, "": {QUICK: SPEC}}, 1, "MISSED"),
        ({"bug": {QUICK: SPEC, SLOW: SPEC}, "": {QUICK: SPEC}}, 0, "caught no Msaa"),
    ],
)
def test_only_a_failure_of_a_healthy_case_is_a_catch(table, script, code, said):
    got, output = table(script, "bug")
    assert got == code
    assert said in output


@pytest.mark.parametrize(
    ("fault", "script", "code"),
    [
        ("odd", {QUICK: CONTRACT}, 0),
        ("odd", {QUICK: SPEC}, 1),
        ("odd", {QUICK: CRASH}, 1),
        ("small", {SLOW: ["skip", None, "needs more"]}, 0),
        ("small", {SLOW: ["skip", None, ""]}, 1),
        ("small", {SLOW: CONTRACT}, 1),
        ("small", {"stderr": "Validation Error: VUID-vkCmdDraw-None-08600"}, 1),
    ],
)
def test_false_alarms(table, fault, script, code):
    got, output = table({fault: script}, fault, "--full")
    assert got == code
    assert ("FALSE ALARM" in output) == bool(code)


def test_a_bug_of_the_driver_underneath_is_not_put_down_to_a_legal_oddity(table):
    code, output = table({"odd": {QUICK: SPEC}, "": {QUICK: SPEC}}, "odd", "--full")
    assert code == 0
    assert "odd legal not triggered" in output


def test_the_full_table_names_every_group(table):
    assert "yes Decal Msaa" in table({"bug": {QUICK: SPEC, SLOW: SPEC}}, "wrong", "--full")[1]


def test_a_witness_is_tried_before_the_whole_suite_and_is_never_trusted(table):
    assert table({"bug": {"Tile.slow/a": SPEC}}, "bug", "--update-witnesses")[0] == 0
    assert "caught no Tile" in table({"bug": {SLOW: SPEC, "Tile.slow/a": SPEC}}, "bug")[1]
    assert "caught no Msaa" in table({"bug": {SLOW: SPEC}}, "bug")[1]
    assert table({}, "bug")[0] == 1


def test_an_update_replaces_a_slow_witness_with_a_quick_one(table):
    assert table({"bug": {SLOW: SPEC}}, "bug", "--update-witnesses")[0] == 0
    both = {"bug": {QUICK: SPEC, SLOW: SPEC}}
    assert "caught no Msaa" in table(both, "bug")[1]
    assert "caught yes Decal" in table(both, "bug", "--update-witnesses")[1]
    assert "caught yes Decal" in table(both, "bug")[1]


def test_an_unknown_name_is_bad_usage(table):
    code, output = table({}, "bgu")
    assert code == 2
    assert "'bgu' matches no fault" in output


def test_a_missing_layer_is_named(tmp_path):
    command = [sys.executable, "-m", "tileproof_lab", "faults", "--build", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 3
    assert "faults.tsv is missing" in done.stderr
