"""`html` and its four files, from good folders and bad ones."""

import csv
import json
import os
import random
from xml.etree import ElementTree

import pytest
from reports.folders import (
    FAIL,
    FORMAT_1,
    MEASURED,
    PARITY,
    copy_of_real,
    real_measurements,
    real_results,
    report,
    results,
    shard,
    write,
)

OFFSET = "images/Tile.resolved_area.subpass_offset"


def test_a_real_result_of_format_1_gives_all_four_files(tmp_path):
    assert report("html", FORMAT_1, "--out", tmp_path).exit_code == 0
    layout = real_results()["suite"]["layout"]
    for name in ("report.html", "report.md", "junit.xml"):
        text = (tmp_path / name).read_text()
        for fact in ("llvmpipe 22.3.6", layout["name"], layout["hash"], "fragops-scissor"):
            assert fact in text, name
        assert "tileproof run --filter Tile.resolved_area/subpass_offset" in text
    rows = list(csv.reader((tmp_path / "results.csv").read_text().splitlines()))
    assert [row[:2] for row in rows] == [
        [case["name"], case["status"].capitalize()] for case in real_results()["cases"]
    ]


def test_junit_and_deqp_count_every_status(tmp_path):
    statuses = ["warn", "skip", "fail", "flake", "crash", "timeout"]
    content = results({f"Extra.case/{status}": {"status": status} for status in statuses})
    report("html", write(tmp_path, content | {"complete": False, "not_run": ["Extra.case/late"]}))
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()
    extra = root.find("testsuite[@name='Extra']")
    assert [extra.get(n) for n in ("tests", "failures", "errors", "skipped")] == [
        "7",
        "2",
        "3",
        "1",
    ]
    assert root.find(".//testcase[@name='Run.complete']/error") is not None
    rows = (tmp_path / "results.csv").read_text().splitlines()[-7:]
    assert [row.split(",")[1] for row in rows] == [*map(str.capitalize, statuses), "Missing"]


def test_junit_is_green_for_a_lone_shard_and_red_when_one_is_lost(tmp_path):
    for index in (1, 2):
        write(tmp_path / str(index), shard(results(), index, 3))
    for folder, errors in ((tmp_path / "1", "0"), (tmp_path, "1")):
        report("html", folder)
        assert ElementTree.parse(folder / "junit.xml").getroot().get("errors") == errors


def test_a_simulated_run_is_marked_everywhere(tmp_path):
    done = report("html", write(tmp_path, results(simulation="tiler_128")))
    assert "SIMULATED" in done.output
    for name in ("report.html", "report.md", "junit.xml"):
        assert "simulated" in (tmp_path / name).read_text().lower()[:20000]
    assert "<title>Simulated: " in (tmp_path / "report.html").read_text()


def test_measurements_alone_make_a_report_and_no_verdict(tmp_path):
    done = report("html", MEASURED, "--out", tmp_path)
    assert "Not known" in done.output
    assert "merge up to 128 colour bits" in (tmp_path / "report.html").read_text()
    assert not (tmp_path / "junit.xml").exists()


def test_measurements_beside_folders_of_shards_join_them(tmp_path):
    write(tmp_path, real_measurements() | {key: results()[key] for key in ("suite", "device")})
    for index in (1, 2):
        write(tmp_path / str(index), shard(results(), index, 2))
    assert "is safe on this device" in report("html", tmp_path).output
    assert 'id="measurements"' in (tmp_path / "report.html").read_text()


def test_where_two_runs_disagree_the_worse_result_stands(tmp_path):
    write(tmp_path / "1", results({PARITY: FAIL}))
    write(tmp_path / "2", results())
    assert "Failing: 1 of" in report("html", tmp_path).output


def test_two_drivers_in_one_folder_are_refused(tmp_path):
    write(tmp_path / "1", results())
    write(tmp_path / "2", results(driver_version=7))
    done = report("html", tmp_path)
    assert done.exit_code == 2
    assert "fleet" in done.stderr


def test_the_page_is_bounded_when_everything_fails(tmp_path):
    dice = random.Random(1)
    (tmp_path / "images").mkdir()
    failures = {}
    for n in range(2000):
        picture = f"images/{n % 300}.png"
        if n < 300:
            (tmp_path / picture).write_bytes(b"\x89PNG\r\n\x1a\n" + dice.randbytes(100_000))
        message = f"{n} " + "x" * 5000 * (n % 10 == 0)
        failures[f"Extra.case_{n % 50}/{n}"] = FAIL | {"images": {"a": picture}, "message": message}
    report("html", write(tmp_path, results(failures, failing=lambda traits: True)))
    page = (tmp_path / "report.html").read_text()
    assert 6e6 < len(page) < 8e6
    assert "no room for" in page
    assert (tmp_path / "report.md").stat().st_size < 65536


@pytest.mark.parametrize("route", ["parent", "absolute", "link", "linked folder", "deep"])
def test_a_page_takes_in_no_file_from_outside_the_folder(tmp_path, route):
    private = tmp_path / "private.png"
    private.write_bytes(b"\x89PNG\r\n\x1a\n\0private")
    folder = tmp_path / "run"
    named = {
        "parent": "../private.png",
        "absolute": str(private),
        "link": "link.png",
        "linked folder": "up/private.png",
        "deep": "up/run/../private.png",
    }[route]
    write(folder, results({PARITY: FAIL | {"images": {"actual": named}}}))
    (folder / "link.png").symlink_to(private)
    (folder / "up").symlink_to(tmp_path)
    report("html", folder)
    page = (folder / "report.html").read_text()
    assert '"pictures":[]' in page
    assert "is missing from the results folder" in page


@pytest.mark.parametrize(
    ("file", "cause"), [("actual.png", "is not a PNG"), ("values.json", "is damaged")]
)
def test_damaged_evidence_is_named_on_the_page(tmp_path, file, cause):
    folder = copy_of_real(tmp_path / "run")
    (folder / OFFSET / file).write_text("{")
    assert report("html", folder).exit_code == 0
    assert f"{file} {cause}" in (folder / "report.html").read_text()


TEXT = (FORMAT_1 / "results.json").read_text()
TWICE = real_results() | {"cases": real_results()["cases"][:1] * 2}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (TEXT[:5000], "truncated"),
        ("<testsuites/>", "not JSON"),
        ('{"tests": []}', "not from tileproof"),
        ("[1]", "not from tileproof"),
        ('{"format": 3}', "format 3 is newer"),
        (TEXT.replace('"format": 1', '"format": 2'), "fails and has no blame"),
        (TEXT.replace('"pass"', '"great"'), "cases.0.status"),
        (json.dumps(TWICE), "has 2 results"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    (tmp_path / "results.json").write_text(content)
    for done in (report("html", tmp_path), report("gate", FORMAT_1, tmp_path)):
        assert done.exit_code == 2
        [line] = done.stderr.splitlines()
        assert line.startswith(f"{tmp_path / 'results.json'}: ")
        assert cause in line


def test_measurements_have_a_format_of_their_own(tmp_path):
    done = report("html", write(tmp_path, real_measurements() | {"format": 2}))
    assert (done.exit_code, "format 2 is newer" in done.stderr) == (2, True)


def test_a_huge_file_is_refused(tmp_path):
    (tmp_path / "results.json").touch()
    os.truncate(tmp_path / "results.json", 1 << 30)
    assert "larger than the limit of 64 MiB" in report("html", tmp_path).stderr


def test_a_wrong_folder_is_named(tmp_path):
    assert "holds no results.json" in report("html", tmp_path).stderr
    assert "no such folder" in report("html", tmp_path / "absent").stderr


def test_a_resaved_file_with_unknown_members_gives_the_same_page(tmp_path):
    folder = copy_of_real(tmp_path / "run")
    report("html", folder)
    before = (folder / "report.html").read_text()
    content = real_results() | {"later": 1}
    content["cases"][0]["later"] = {}
    (folder / "results.json").write_text(json.dumps(content, indent=2), "utf-8-sig", newline="\r\n")
    assert report("html", folder).exit_code == 0
    assert (folder / "report.html").read_text() == before
