"""What the reports write: whose files they touch, and what is left when something runs out."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from reports.folders import FAIL, PARITY, gate, report, results, write

GATE_FILES = ["gate.html", "gate.json", "gate.md"]


def program(*arguments, module="tileproof_report", limits=(), **options):
    def restrict():
        for kind, size in limits:
            resource.setrlimit(kind, (size, size))

    return subprocess.run(
        [sys.executable, "-B", "-m", module, *map(str, arguments)],
        text=True,
        preexec_fn=restrict,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def names_in(folder):
    return sorted(file.name for file in folder.iterdir())


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("html", name) for name in ("report.html", "report.md", "junit.xml", "results.csv")),
        *(("gate", name) for name in GATE_FILES),
        *(("fleet", name) for name in ("index.html", "fleet.json")),
    ],
)
def test_another_tools_file_is_never_replaced(tmp_path, command, name):
    old, new = write(tmp_path / "old", results()), write(tmp_path / "new", results())
    words = command, *[old] * (command == "gate"), new, "--out", tmp_path / "out"
    theirs = tmp_path / "out" / name
    theirs.parent.mkdir()
    theirs.write_text('# tileproof\n<title>tileproof</title>\n{"format": 1}\n')
    done = report(*words)
    assert (done.exit_code, f"{name} was not written by tileproof" in done.stderr) == (2, True)
    assert (names_in(theirs.parent), theirs.read_text()[:11]) == ([name], "# tileproof")

    theirs.unlink()
    assert report(*words).exit_code == 0
    theirs.write_text(theirs.read_text(), "utf-8-sig", newline="\r\n")
    assert report(*words).exit_code == 0


@pytest.mark.parametrize(
    "mistake",
    [
        ["absent", "new"],
        ["new", "new"],
        ["", "new"],
        ["new"],
        ["--waviers", "waivers.toml", "old", "new"],
        ["old", "new", "--waivers", "absent.toml"],
        ["old", "new", "--max-slowdown", "10"],
        ["old", "new", "--max-slowdown", "ten"],
        ["old", "new", "--max-slowdown", "nan"],
        ["old", "new", "--waviers", "waivers.toml"],
        ["old", "new", "--max-slowdown"],
        ["old", "new/results.json", "extra"],
        ["old", "absent", "--out", "new"],
    ],
    ids=" ".join,
)
def test_no_page_outlives_a_refusal(tmp_path, monkeypatch, mistake):
    monkeypatch.chdir(tmp_path)
    assert gate(tmp_path, results(), results()).exit_code == 0
    assert report("gate", "old", "new", "--help").exit_code == 0
    assert names_in(tmp_path / "new") == [*GATE_FILES, "results.json"]
    assert report("gate", *mistake).exit_code == 2
    assert names_in(tmp_path / "new") == ["results.json"]


@pytest.mark.parametrize("command", ["gate", "html", "fleet"])
def test_no_page_outlives_a_full_disk(tmp_path, command):
    old, new = write(tmp_path / "old", results()), write(tmp_path / "new", results())
    words = command, *[old] * (command == "gate"), new, "--out", tmp_path / "out"
    assert report(*words).exit_code == 0
    write(new, results({PARITY: FAIL}))
    done = program(*words, limits=[(resource.RLIMIT_FSIZE, 5000)])
    assert (done.returncode, len(done.stderr.splitlines())) == (3, 1)
    assert [file for file in (tmp_path / "out").iterdir() if file.is_file()] == []


@pytest.mark.parametrize(("members", "code"), [({}, 0), (FAIL, 1)])
def test_a_reader_that_leaves_changes_no_verdict(tmp_path, members, code):
    folders = (
        write(tmp_path / "old", results()),
        write(tmp_path / "new", results({PARITY: members})),
    )
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = program("gate", *folders, stdout=pipe)
    assert (done.returncode, done.stderr) == (code, "")
    assert names_in(folders[1]) == [*GATE_FILES, "results.json"]


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("tileproof_report", ["gate", "old", "new"]),
        ("tileproof_report", ["html", "new"]),
        ("tileproof_report", ["--help"]),
        ("tileproof_lab", ["--version"]),
    ],
)
def test_a_full_standard_output_is_one_line(tmp_path, module, words):
    write(tmp_path / "old", results()), write(tmp_path / "new", results())
    with Path("/dev/full").open("w") as full:
        done = program(*words, module=module, stdout=full, cwd=tmp_path)
    said = "cannot finish: standard output: No space left on device\n"
    assert (done.returncode, done.stderr) == (3, said)


@pytest.mark.parametrize("command", ["html", "fleet"])
def test_an_out_folder_that_links_to_itself_is_one_line(tmp_path, command):
    (tmp_path / "loop").symlink_to("loop")
    done = report(command, write(tmp_path / "run", results()), "--out", tmp_path / "loop")
    assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1)


def padded(**members):
    text = json.dumps(results() | dict.fromkeys(members, "HERE"))
    for value in members.values():
        text = text.replace('"HERE"', value, 1)
    return text


def many(item, count):
    return f"[{f'{item},' * count}{item}]"


@pytest.mark.parametrize(
    ("make", "code", "said"),
    [
        (lambda: padded(later=many("0", 30 << 20)), 2, "limit of 2,000,000 values"),
        (lambda: padded(later=many("{}", 20 << 20)), 2, "limit of 2,000,000 values"),
        (lambda: padded(cases=many("0", 1_900_000)), 2, "cases"),
        (lambda: padded(cases=many('{"name":"A.a","status":"pass"}', 200_000)), 2, "100,000 cases"),
        (lambda: padded(later="[" * 200_000 + "]" * 200_000), 2, "recursion limit"),
        (lambda: padded(later="9" * 5000), 2, "not JSON"),
        (lambda: json.dumps(results(extensions=[0] * 1_900_000)), 2, "extensions"),
        (lambda: json.dumps(results({PARITY: FAIL | {"message": "x " * (30 << 20)}})), 0, ""),
    ],
    ids=["numbers", "objects", "bad cases", "cases", "deep", "digits", "bad names", "message"],
)
def test_a_file_within_64_mib_is_read_or_refused_within_2_gb(tmp_path, make, code, said):
    (tmp_path / "results.json").write_text(make())
    done = program("html", tmp_path, limits=[(resource.RLIMIT_AS, 2 * 10**9)])
    shutil.rmtree(tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (code, bool(code)), done.stderr
    assert said in done.stderr
