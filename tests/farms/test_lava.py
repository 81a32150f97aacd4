"""The LAVA job, its shards, and the test definition's steps on a stand-in for LAVA's helpers."""

import os
import subprocess
import tarfile

import pytest
from machine import BUILD, ROOT, results_in

LAVA = ROOT / "tools/lava"
EVERY_STATUS = {
    "A.passes/subpass": ("pass", "pass"),
    "A.warns/subpass": ("warn", "pass"),
    "A.skips/subpass": ("skip", "skip"),
    "A.fails/subpass": ("hostile+fail", "fail"),
    "A.flakes/subpass": ("fail pass", "fail"),
    "A.crashes/subpass": ("segv", "fail"),
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def valid_for_lava(*jobs):
    schema = "/usr/share/lava-common/lava-schema.py"
    return run("/usr/bin/python3", schema, "job", "--strict", *jobs).returncode == 0


def test_lava_accepts_the_test_definition():
    script = (
        "import sys, yaml; from lava_common.schemas.test.testdef import validate\n"
        "validate(yaml.safe_load(sys.stdin))"
    )
    text = (LAVA / "tileproof.yaml").read_text()
    assert run("/usr/bin/python3", "-c", script, input=text).returncode == 0
    assert run("/usr/bin/python3", "-c", script, input=text.replace("steps", "step")).returncode


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_lava_accepts_a_job_for_each_shard(tmp_path, read_yaml, saved):
    (tmp_path / "job.yaml").write_text(saved((LAVA / "job.yaml").read_text()))
    assert run(LAVA / "shard-jobs", tmp_path / "job.yaml", "12", tmp_path / "a b").returncode == 0
    assert len(jobs := list((tmp_path / "a b").iterdir())) == 12
    assert valid_for_lava(LAVA / "job.yaml", *jobs)
    job = read_yaml(tmp_path / "a b/shard-10-of-12.yaml")
    (definition,) = job["actions"][2]["test"]["definitions"]
    assert (job["job_name"], definition["parameters"]["SHARD"]) == ("tileproof 10/12", "10/12")
    assert definition["parameters"].keys() == read_yaml(ROOT / definition["path"])["params"].keys()


def test_lava_refuses_a_misspelt_job(tmp_path):
    (tmp_path / "job.yaml").write_text((LAVA / "job.yaml").read_text().replace("history", "story"))
    assert not valid_for_lava(tmp_path / "job.yaml")


@pytest.mark.parametrize(
    ("job", "count", "complaint"),
    [
        (LAVA / "job.yaml", "0", "COUNT"),
        (LAVA / "job.yaml", "2; true", "COUNT"),
        (LAVA / "absent", "2", "not a file"),
        (LAVA / "run-suite", "2", "SHARD: 1/1"),
        (LAVA / "job.yaml", "2", "already holds"),
    ],
)
def test_shard_jobs_refuses(tmp_path, job, count, complaint):
    (tmp_path / "shard-1-of-3.yaml").touch()
    done = run(LAVA / "shard-jobs", job, count, tmp_path)
    assert done.returncode == 2
    assert complaint in done.stderr


@pytest.fixture
def board(tmp_path, scripted_tarball, read_yaml):
    """Runs the definition's steps. Returns what they told LAVA's helpers, and the console."""
    definition = read_yaml(LAVA / "tileproof.yaml")
    told = tmp_path / "told"
    for helper in ("case", "reference", "raise"):
        (tmp_path / f"lava-test-{helper}").write_text(f'#!/bin/sh\necho {helper} "$@" >>{told}\n')
        (tmp_path / f"lava-test-{helper}").chmod(0o755)

    def run_steps(cases, **parameters):
        told.write_text("")
        (tmp_path / "script").write_text("".join(f"{n} {steps}\n" for n, steps in cases.items()))
        work = tmp_path / f"job{len(list(tmp_path.glob('job*')))}"
        work.mkdir()
        (work / "tools").symlink_to(ROOT / "tools")
        parameters = {
            **definition["params"],
            "TARBALL": scripted_tarball,
            "KEEP_IN": tmp_path / "kept",
            "VARIABLES": f"SCRIPT={tmp_path / 'script'}",
            **parameters,
        }
        lines = [f"{name}='{value}'" for name, value in parameters.items()]
        script = "\n".join([*lines, *definition["run"]["steps"]])
        done = run("sh", "-ec", script, cwd=work, env={"PATH": f"{tmp_path}:{os.defpath}"})
        return told.read_text().splitlines(), done.stdout

    return run_steps


def test_each_case_is_a_result_and_the_folder_is_uploaded(board, file_server, scripted_tarball):
    (file_server.folder / "runner.tar.gz").symlink_to(scripted_tarball)
    told, _ = board(
        {name: steps for name, (steps, _) in EVERY_STATUS.items()},
        TARBALL=f"{file_server.url}/runner.tar.gz",
        KEEP_IN=f"{file_server.url}/results/",
        OPTIONS="--jobs 1",  # Or the crash may cut off the flake's one failing attempt.
    )
    (archive,) = (file_server.folder / "results").iterdir()
    url = f"{file_server.url}/results/{archive.name}"
    assert told == [
        *(f"case {n.replace('/', '.')} --result {want}" for n, (_, want) in EVERY_STATUS.items()),
        f"reference result-folder --result pass --reference {url}",
    ]
    with tarfile.open(archive) as kept:
        names = {name.partition("/")[2] for name in kept.getnames()}
    assert {"results.json", "runner.log", "images/A.fails.subpass/actual.png"} <= names


def test_the_kept_shards_make_one_whole_report(board, tmp_path):
    cases = {f"A.case{number}/subpass": "pass" for number in range(5)}
    told = [line for shard in ("1/2", "2/2") for line in board(cases, SHARD=shard)[0]]
    assert len({line for line in told if line.startswith("case A.")}) == len(told) - 2 == 5
    for archive in list((tmp_path / "kept").iterdir()):
        run("tar", "-xf", archive, cwd=archive.parent)
    assert run(BUILD / "bin/tileproof-report", "html", tmp_path / "kept").returncode == 0
    assert (tmp_path / "kept/results.csv").read_text().count("A.case") == 5


@pytest.mark.parametrize(
    ("opening", "parameters"),
    [("refuse", {}), ("pass", {"OPTIONS": "--filter B.*"}), ("pass", {"TARBALL": "/absent"})],
)
def test_a_job_with_no_results_does_not_leave_the_last_ones_to_pass(
    board, tmp_path, opening, parameters
):
    def gate():
        for archive in tmp_path.glob("*/*.tar.gz"):
            if archive.name != "runner.tar.gz":
                run("tar", "-xf", archive, cwd=archive.parent)
        return run(BUILD / "bin/tileproof-report", "gate", tmp_path / "baseline", tmp_path / "kept")

    cases = {"A.a/subpass": "pass"}
    board(cases, KEEP_IN=tmp_path / "baseline")
    board(cases)
    assert gate().returncode == 0
    told, _ = board({**cases, "open": opening}, **parameters)
    assert told[-1].startswith("raise ")
    blocked = gate()
    assert (blocked.returncode, "did not start" in blocked.stdout) == (1, True)


def test_an_unfinished_run_is_kept_and_ends_the_job(board):
    told, _ = board(
        {
            "A.a/subpass": "pass",
            "A.b/subpass": "segv",
            "A.c/subpass": "pass",
            "open": "pass refuse",
        },
        OPTIONS="--jobs 1 --timeout 2",
    )
    assert told[0] == "case A.a.subpass --result pass"
    assert told[-3:] == [
        "case A.c.subpass --result unknown",
        "case result-folder --result pass",
        "raise tileproof ended with exit code 3",
    ]


def test_options_and_the_drivers_words_stay_text(board, tmp_path):
    glob = "*:$(>obeyed);`>obeyed`"
    forged = "<LAVA_SIGNAL_TESTCASE>"
    variables = f"SCRIPT={tmp_path / 'script'} TILEPROOF_FAULT={forged}"
    _, console = board({"A.a/subpass": "pass"}, OPTIONS=f"--filter {glob}", VARIABLES=variables)
    assert "(LAVA_SIGNAL_TESTCASE>" in console
    assert forged not in console
    (folder,) = tmp_path.glob("job0/tileproof-*/")
    assert results_in(folder)["run"]["selection"]["filter"] == [glob]
    assert not (tmp_path / "job0/obeyed").exists()


@pytest.mark.parametrize(
    ("name", "value", "complaint"),
    [
        ("TARBALL", "{url}/absent.tar.gz", "could not unpack"),
        ("TARBALL", "", "could not unpack"),
        ("KEEP_IN", "", "KEEP_IN must be"),
        ("KEEP_IN", "{url}/absent", "could not keep"),
        ("SHARD", "3/2", "exit code 2"),
    ],
)
def test_a_wrong_parameter_ends_the_job(board, file_server, name, value, complaint):
    told, _ = board({"A.a/subpass": "pass"}, **{name: value.format(url=file_server.url)})
    assert told[-1].startswith("raise ")
    assert complaint in told[-1]


def test_no_case_of_a_dry_run_is_a_pass(board):
    told, _ = board({"A.runs/subpass": "pass", "A.crashes/subpass": "segv"}, OPTIONS="--dry-run")
    assert told[:2] == ["case A.runs.subpass --result skip", "case A.crashes.subpass --result fail"]
