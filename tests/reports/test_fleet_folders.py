"""A fleet passes over nothing in silence, and touches no file but its own."""

import json
import shutil

import pytest
from reports.fleets import MALI, fleet, index, measurement, never_opened, night
from reports.folders import FAIL, PARITY, cut_off, only, report, results, shard, write
from tileproof_report.outputs import is_ours

ATTEMPT = json.dumps({"format": 1, "started": "2030-01-09T02:00:00Z", "reason": "no loader"})


def told(folder, *sources):
    """The entries, and the lines of standard error, each of which the page must have too."""
    done, entries = fleet(folder, *sources)
    lines = [line.split(": ", 1)[1] for line in done.stderr.splitlines()]
    page = index(folder).replace("&#39;", "'")
    assert [line for line in lines if f"<li>{line}</li>" not in page] == []
    return entries, [line.replace(f"{folder}/farm/", "") for line in lines]


def put(file, text=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def test_a_healthy_farm_has_nothing_to_tell(tmp_path):
    put(night(tmp_path, 1, results()) / "notes/todo.txt")
    report("html", night(tmp_path, 2, results()), "--out", tmp_path / "farm/reports/day-02")
    (tmp_path / "farm/latest").symlink_to("day-02")
    assert told(tmp_path)[1] == []
    for _ in range(2):
        assert report("fleet", tmp_path / "farm", "--out", tmp_path / "farm").stderr == ""


@pytest.mark.parametrize(
    "files",
    [
        ["phone/runner.log"],
        ["phone/images/Case/actual.png"],
        ["phone/logcat.txt"],
        [f"rack/phone-{number}/output.txt" for number in range(9)],
        [f"rack/phone-{number}/runner.log" for number in range(9)] + ["rack/README"],
        ["day-01/again/runner.log"],
        ["day-01/again/images/Case/actual.png"],
    ],
)
def test_every_folder_with_no_results_is_named(tmp_path, files):
    night(tmp_path, 1, results())
    for file in files:
        put(tmp_path / "farm" / file)
    folders = {
        file.partition("/images")[0] if "images" in file else file.rpartition("/")[0]
        for file in files
    }
    assert {line.partition(":")[0] for line in told(tmp_path)[1]} == folders


def test_so_is_one_that_kept_only_its_report_and_pictures(tmp_path):
    night(tmp_path, 1, results())
    lost = night(tmp_path, 2, results())
    report("html", lost)
    (lost / "results.json").unlink()
    (lost / "images").mkdir()
    assert [line.partition(":")[0] for line in told(tmp_path)[1]] == ["day-02"]


def test_so_is_each_folder_of_a_rack_that_has_no_results_at_all(tmp_path):
    put(tmp_path / "farm/rack/one/runner.log")
    put(tmp_path / "farm/rack/two/runner.log")
    (tmp_path / "farm/rack/zlatest").symlink_to("two")
    lines = told(tmp_path, night(tmp_path, 1, results()), tmp_path / "farm/rack")[1]
    assert [line.partition(":")[0] for line in lines] == ["rack", "rack/one", "rack/two"]
    assert report("html", tmp_path / "farm/rack").exit_code == 2


def test_runs_below_a_run_are_read(tmp_path):
    top = night(tmp_path, 1, results())
    write(top / "again", results({PARITY: FAIL}))
    write(top / "other", results(**MALI))
    assert sorted(entry["verdict"] for entry in told(tmp_path)[0]) == ["safe", "some_paths"]


def test_monday_fills_no_gap_of_tuesday(tmp_path):
    night(tmp_path, 1, results())
    night(tmp_path, 2, cut_off(results()))
    [entry], [line] = told(tmp_path)
    assert (entry["complete"], entry["unfinished"], entry["safe_paths"]) == (False, True, [])
    assert "The run in day-02 did not finish" in line

    night(tmp_path, 3, results())
    [entry], [line] = told(tmp_path)
    assert (entry["verdict"], entry["unfinished"]) == ("safe", False)
    assert "day-02" in line


@pytest.mark.parametrize("tuesday", [cut_off(results()), shard(results(), 1, 2)])
def test_an_unfinished_tuesday_of_another_build_is_named(tmp_path, tuesday):
    night(tmp_path, 1, results(), "a")
    night(tmp_path, 2, tuesday, "b")
    [entry], lines = told(tmp_path)
    assert (entry["suite"]["build"], entry["unfinished"]) == ("a", True)
    assert [line.partition(":")[0] for line in lines] == ["day-02"] * 2
    assert lines[1].endswith("The verdict is from day-01")
    assert "a run is unfinished" in index(tmp_path)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (only(results(), lambda name: "Tile" in name, quick=True), "by --quick"),
        (results({PARITY: {"status": "crash", "blame": "host"}}), "The host is to blame for 1"),
        (results({c["name"]: {"status": "skip"} for c in results()["cases"][2:]}), "Only 2 of"),
        (measurement(results(), 1, wrong=False) | {"complete": False}, "Measuring did not finish"),
    ],
)
def test_other_incomplete_runs_are_named(tmp_path, content, words):
    write(tmp_path / "farm/phone", content)
    [line] = told(tmp_path)[1]
    assert line.startswith("phone: ")
    assert words in line


@pytest.mark.parametrize("name", ["run.attempt.json", "measure.attempt.json"])
@pytest.mark.parametrize("text", [ATTEMPT, ATTEMPT[:30], ""], ids=["whole", "cut", "empty"])
@pytest.mark.parametrize("folder", ["day-01", "day-02"], ids=["beside", "alone"])
def test_a_failed_attempt_is_named_once_and_sinks_nothing(tmp_path, name, text, folder):
    write(night(tmp_path, 1, results()), measurement(results(), 1, wrong=False))
    put(tmp_path / "farm" / folder / name, text)
    [entry], [line] = told(tmp_path, tmp_path / "farm", tmp_path / "farm" / folder)
    assert line.startswith(f"{folder}/{name}: ")
    assert ("no loader" in line) == (text == ATTEMPT)
    assert (entry["verdict"], entry["unfinished"]) == ("safe", folder == "day-01")


def test_each_device_that_did_not_open_is_named_and_its_copy_is_not_another(tmp_path):
    write(tmp_path / "farm/one", never_opened(results()))
    shutil.copytree(write(tmp_path / "farm/two", never_opened(results())), tmp_path / "farm/copy")
    entries, lines = told(tmp_path)
    assert (entries, "2 devices, 2 reports" in index(tmp_path)) == ([], True)
    assert sorted(line.partition(":")[0] for line in lines) == ["copy and two", "one"]


def test_a_run_of_one_frame_is_named_and_changes_no_verdict(tmp_path):
    frame = only(results({PARITY: FAIL}), PARITY.__eq__, frame="frame.json")
    frame["suite"]["layout"] = {"name": "frame", "hash": "ab"}
    write(night(tmp_path, 1, results()) / "results-repro", frame)
    [entry], [line] = told(tmp_path)
    assert (entry["verdict"], entry["history"]["runs"]) == ("safe", 1)
    assert line.startswith("day-01/results-repro: It ran one frame")


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("name", ["index.html", "fleet.json", "devices", "a report"])
def test_another_tools_file_is_refused_before_anything_is_written(tmp_path, name):
    night(tmp_path, 2, results())
    fleet(tmp_path)
    out = tmp_path / "out"
    file = next(out.glob("devices/*")) if name == "a report" else out / name
    if file.is_dir():
        shutil.rmtree(file)
    file.write_text('{"format": 1, "devices": ["<title>Ours</title>"]}')
    night(tmp_path, 1, results(**MALI))
    before = files_in(out)
    done = report("fleet", tmp_path / "farm", "--out", out)
    assert (done.exit_code, files_in(out)) == (2, before)
    assert f"{file} was not written by tileproof" in done.stderr


def test_only_the_fleets_own_old_reports_are_removed(tmp_path):
    night(tmp_path, 1, results())
    gone = night(tmp_path, 2, results(**MALI))
    fleet(tmp_path)
    devices = tmp_path / "out/devices"
    [old] = devices.glob("mali-*")
    shutil.copy(old, devices / "for-the-ticket.html")
    put(devices / "theirs-0123456789ab.html", "<title>Theirs</title>")
    before = set(devices.iterdir())
    shutil.rmtree(gone)
    fleet(tmp_path)
    assert set(devices.iterdir()) == before - {old}


@pytest.mark.parametrize("simulation", ["", "tiler_128"], ids=["entries", "none"])
def test_the_fleet_knows_its_files_again(tmp_path, simulation):
    night(tmp_path, 1, results(simulation=simulation))
    fleet(tmp_path)
    assert is_ours(tmp_path / "out/fleet.json")
    assert is_ours(tmp_path / "out/index.html")
