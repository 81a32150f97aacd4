"""`tileproof-lab mutants` counts and judges fairly. The runner here only replays a script."""

import json
import sys

import pytest
from tileproof_lab.cli import app
from typer.testing import CliRunner

RUNNER = """
import json, os, pathlib, sys
options = sys.argv[1:]
holds = {"Decal.a/x": "OpFAdd Sqrt", "Shader.a/x": "OpLabel", "Shader.b/x": "OpFAdd OpFMod"}
if options[0] == "list":
    sys.exit(print(*holds, sep="\\n"))
given = lambda option: pathlib.Path(options[options.index(option) + 1])
names = given("--caselist").read_text().split()
here = pathlib.Path(__file__).parent
fault = os.environ["TILEPROOF_FAULT"]
script = json.loads((here / "script.json").read_text()).get(fault, {})
cases = []
for name in names:
    with (here / "ran").open("a") as ran:
        print(fault, name, file=ran)
    with open(os.environ["TILEPROOF_FAULT_LOG"], "a") as log:
        print(holds[name] if fault == "count_instructions" else fault, file=log)
    status = script.get(name, "pass")
    case = dict(name=name, status=status, message="", seconds=0, metrics={}, images={})
    cases.append(case | ({} if status == "pass" else dict(blame="driver")))
    if "--fail-fast" in options and status == "fail":
        break
given("--out").mkdir()
results = dict(format=2, complete=len(cases) == len(names), cases=cases)
(given("--out") / "results.json").write_text(json.dumps(results))
"""
INSTRUCTIONS = [
    ("OpFAdd", "core", "swap.OpFAdd"),
    ("OpFMod", "core", "swap.OpFMod"),
    ("OpFRem", "core", "swap.OpFRem"),
    ("OpLabel", "core", ""),
    ("Sqrt", "extended", "swap.Sqrt"),
    ("Pow", "extended", "swap.Pow"),
]
DECAL, FIRST, SECOND = "Decal.a/x", "Shader.a/x", "Shader.b/x"
ALL_CAUGHT = {
    "swap.OpFAdd": {SECOND: "fail", DECAL: "fail"},
    "swap.OpFMod": {SECOND: "fail"},
    "swap.Sqrt": {DECAL: "fail"},
}


@pytest.fixture
def lab(tmp_path):
    (tmp_path / "layer").mkdir()
    (tmp_path / "layer/instructions.tsv").write_text("\n".join(map("\t".join, INSTRUCTIONS)))
    (tmp_path / "layer/faults.tsv").write_text(
        "".join(f"{mutant}\tmutant\t\tA swap.\n" for _, _, mutant in INSTRUCTIONS if mutant)
    )
    runner = tmp_path / "bin/tileproof"
    runner.parent.mkdir()
    runner.write_text(f"#!{sys.executable} -IS{RUNNER}")
    runner.chmod(0o755)

    def run(script, command, *arguments):
        (runner.parent / "script.json").write_text(json.dumps(script))
        options = ["--build", str(tmp_path), "--jobs", "1"]
        done = CliRunner().invoke(app, [command, *options, *arguments])
        return done.exit_code, " ".join(done.output.split())

    return run


def cases_run(folder, fault):
    rows = map(str.split, (folder / "bin/ran").read_text().splitlines())
    return [case for under, case in rows if under == fault]


def test_it_counts_each_family_and_names_what_is_missing(lab, tmp_path):
    code, output = lab({}, "mutants", "--count")
    assert code == 0
    assert "holds 3 of 4 common opcodes. Missing: OpFRem" in output
    assert output.endswith("holds 1 of 2 GLSL.std.450 instructions. Missing: Pow")
    assert cases_run(tmp_path, "count_instructions") == [FIRST, SECOND, DECAL]


def test_what_is_not_held_or_has_no_mutant_is_listed_and_is_no_survivor(lab):
    code, output = lab(ALL_CAUGHT, "mutants")
    assert code == 0
    assert "holds the instruction: swap.OpFRem, swap.Pow No mutant: OpLabel" in output
    assert "Caught 3 of 3 mutants." in output


def test_it_tries_the_last_catcher_then_the_shader_group_and_only_parts_that_hold_it(lab, tmp_path):
    lab(ALL_CAUGHT, "mutants")
    assert cases_run(tmp_path, "swap.OpFAdd") == [FIRST, SECOND]
    assert cases_run(tmp_path, "swap.OpFMod") == [SECOND]
    assert cases_run(tmp_path, "swap.Sqrt") == [DECAL]


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ({"swap.OpFAdd": {DECAL: "fail"}}, 0),
        ({}, 1),
        ({"swap.OpFAdd": {FIRST: "crash"}}, 1),
        ({"swap.OpFAdd": {FIRST: "fail"}, "count_instructions": {FIRST: "fail"}}, 1),
    ],
)
def test_a_mutant_survives_unless_a_healthy_case_fails(lab, script, code):
    got, output = lab(script, "mutants", "*FAdd")
    assert got == code
    assert ("SURVIVED: swap.OpFAdd" in output) == bool(code)


def test_the_fault_table_leaves_mutants_out(lab):
    code, output = lab(ALL_CAUGHT, "faults", "swap.*")
    assert code == 2
    assert "'swap.*' matches no fault" in output
