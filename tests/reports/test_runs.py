"""Several runs in one folder: none is passed over, and none fills a later one's gaps."""

import json
import shutil

import pytest
from reports.folders import (
    FAIL,
    FORMAT_1,
    PARITY,
    again,
    case,
    cut_off,
    gate,
    only,
    real_measurements,
    report,
    results,
    sections,
    shard,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.record import load

INCOMPLETE = "BLOCKS Incomplete runs"
SKIP = {"status": "skip"}
FLAKE = FAIL | {"status": "flake"}
EVERY = [each["name"] for each in results()["cases"]]


def as_format_1(content):
    """It has neither an identity nor lists of cases."""
    old = {k: v for k, v in content.items() if k not in ("suite_cases", "in_other_shards")}
    old["run"] = old["run"] | {"id": "", "seconds": int(content["run"]["id"], 16)}
    return old | {"format": 1}


@pytest.fixture(params=[lambda content: content, as_format_1], ids=["format 2", "format 1"])
def farm(request, tmp_path):
    """Writes runs below `new`, and gives what the gate, the report and the fleet say of them."""

    def judge(runs):
        for name, content in runs.items():
            write(tmp_path / "new" / name, request.param(content))
        new = tmp_path / "new"
        done = report("gate", write(tmp_path / "old", request.param(results())), new)
        assert report("fleet", new, "--out", tmp_path / "site").exit_code == 0
        [entry] = json.loads((tmp_path / "site/fleet.json").read_text())["devices"]
        assert entry["verdict"] == advise(load(new)).verdict
        return done, entry

    return judge


def test_failing_runs_below_a_results_file_are_not_hidden(farm):
    done, entry = farm({".": results(), "later/run": results({PARITY: FAIL})})
    assert (sections(done), entry["paths"]["subpass"]) == ({"BLOCKS New failures": 1}, "unsafe")
    assert "merged from 2 runs" in done.output


def test_a_complete_monday_does_not_fill_a_cut_off_tuesday(farm):
    done, entry = farm({"mon": again(results(), 1), "tue": cut_off(again(results(), 2))})
    assert (sections(done), entry["complete"], entry["verdict"]) == (
        {INCOMPLETE: 1},
        False,
        "unknown",
    )
    assert "tue did not finish" in done.output


def test_a_complete_tuesday_makes_up_for_monday_and_says_so(farm):
    done, entry = farm({"mon": cut_off(again(results(), 1)), "tue": again(results(), 2)})
    assert (done.exit_code, entry["verdict"]) == (0, "safe")
    assert "A later run made up for it" in done.output


def shards(day, *indices):
    parts = {f"{day}-{index}": again(shard(results(), index, 3), day) for index in indices}
    for minute, part in enumerate(parts.values()):
        part["run"]["started"] = part["run"]["started"].replace(":00:", f":{minute:02}:")
    return parts


@pytest.mark.parametrize(
    ("runs", "passes"),
    [
        (shards(1, 1, 2, 3) | shards(2, 1, 2), False),
        (shards(1, 1, 2, 3) | shards(2, 3), False),
        ({"whole": again(results(), 1)} | shards(2, 1, 3), False),
        (shards(1, 1, 2) | shards(2, 3, 1, 2), True),
        (shards(1, 1, 2, 3) | shards(2, 3, 2, 1), True),
        (shards(1, 1, 3) | {"cut": cut_off(shards(1, 2)["1-2"])} | shards(2, 2), True),
    ],
    ids=["one lost", "two lost", "after a whole", "lost before", "reordered", "tried again"],
)
def test_each_night_needs_all_its_own_shards(farm, runs, passes):
    done, entry = farm(runs)
    assert (done.exit_code == 0, entry["complete"]) == (passes, passes)


def test_shards_from_different_days_are_remarked_on(farm):
    assert "may be of different nights" in farm(shards(1, 1, 2) | shards(9, 3))[0].output


@pytest.mark.parametrize(
    ("day", "device", "code"), [(3, {}, 1), (1, {}, 0), (3, {"driver_version": 7}, 0)]
)
def test_a_reproduction_counts_only_for_the_run_that_it_repeats(tmp_path, day, device, code):
    repeat = only(results({PARITY: FAIL}, **device), PARITY.__eq__, filter=[PARITY])
    write(tmp_path / "new/results-repro", again(repeat, day))
    done = gate(tmp_path, results(), again(results(), 2))
    assert (done.exit_code, "results-repro" in done.output) == (code, True)


@pytest.mark.parametrize("status", ["pass", "warn"])
def test_a_skip_tonight_is_not_hidden_by_yesterdays_pass(farm, status):
    done, _ = farm(
        {
            "b": again(results({PARITY: {"status": status}}), 1),
            "a": again(results({PARITY: SKIP}), 2),
        }
    )
    assert sections(done) == {"BLOCKS Passes that became skips": 1}


def test_a_star_does_not_make_a_filtered_run_whole(farm):
    part = only(results(), lambda name: "Msaa" not in name, filter=["*", "-Msaa.*"])
    _, entry = farm({".": part})
    assert (entry["complete"], entry["verdict"], entry["safe_paths"]) == (False, "unknown", [])


def test_a_run_that_skips_nearly_all_is_neither_safe_nor_complete(farm):
    kept = [PARITY, "RoundTrip.every_field/subpass_highp"]
    _, entry = farm({".": results({name: SKIP for name in EVERY if name not in kept})})
    assert (entry["complete"], entry["verdict"], entry["safe_paths"]) == (False, "unknown", [])


def test_filters_that_leave_nothing_out_make_a_whole_run(tmp_path):
    write(tmp_path / "1", only(results(), lambda name: "Msaa" in name, filter=["Msaa.*"]))
    assert advise(load(tmp_path)).verdict == "unknown"
    write(tmp_path / "2", only(results(), lambda name: "Msaa" not in name, filter=["-Msaa.*"]))
    assert advise(load(tmp_path)).verdict == "safe"


@pytest.mark.parametrize(
    ("history", "is_safe"),
    [
        ("f.......", True),
        ("f......", False),
        (".......f", False),
        ("F.......", False),
        ("f......q", False),
        ("f......o", False),
        ("fssssss.", False),
        ("ff.......", False),
        ("ff..............", True),
    ],
)
def test_a_flake_stands_until_seven_clean_whole_runs_for_each_time(tmp_path, history, is_safe):
    """f is a flake, F a failure, o another case's flake, q a part, s all skips, and . clean."""
    runs = {
        ".": results(),
        "f": results({PARITY: FLAKE}),
        "s": results(dict.fromkeys(EVERY[2:], SKIP)),
        "F": results({PARITY: FAIL}),
        "o": results({"Tile.size/dynamic_1x1": FLAKE}),
        "q": only(results(), lambda name: "Parity" in name, quick=True),
    }
    for day, letter in enumerate(history, 1):
        write(tmp_path / "new" / str(day), again(runs[letter], day))
    record = load(tmp_path / "new")
    assert (advise(record).paths["subpass"].state == "safe") == is_safe
    assert any(PARITY in each for each in record.cautions) == is_safe
    assert report("gate", write(tmp_path / "old", results()), tmp_path / "new").exit_code == 1


def test_copies_of_one_clean_run_clear_no_flake(tmp_path):
    write(tmp_path / "flake", again(results({PARITY: FLAKE}), 1))
    clean = again(results(), 2)
    for copy in range(7):
        write(tmp_path / str(copy), clean)
    assert load(tmp_path).cases[PARITY].status == "flake"


def test_the_hosts_failure_is_made_good_by_a_later_pass_only(tmp_path):
    write(tmp_path / "killed", again(results({PARITY: {"status": "crash", "blame": "host"}}), 2))
    write(tmp_path / "before", again(results(), 1))
    assert load(tmp_path).cases[PARITY].status == "crash"
    write(tmp_path / "after", again(results(), 3))
    assert load(tmp_path).cases[PARITY].status == "pass"


def test_what_is_no_part_of_a_run_is_named_and_does_not_stop_its_report(tmp_path):
    folder = write(tmp_path / "new", results())
    frame = results() | {"cases": [case("Frame.file/subpass", **FAIL)]}
    frame["run"]["selection"]["frame"] = "frame.json"
    frame["suite"]["layout"] = {"name": "frame", "hash": "ab"}
    write(folder / "results-repro", frame)
    write(folder / "pytest", {"tests": []})
    done = gate(tmp_path, results(), results())
    assert done.exit_code == 0
    for words in ("results-repro/results.json: a run of one frame", "not from tileproof"):
        assert words in done.output

    write(folder / "other", results(driver_version=7))
    assert "other/results.json: from another driver" in report("html", folder).output
    assert report("gate", tmp_path / "old", folder).exit_code == 2
    assert report("gate", tmp_path / "old", folder / "results.json").exit_code == 0


def test_a_folder_with_only_a_log_among_the_runs_is_named(tmp_path):
    write(tmp_path / "new/mon", results())
    (tmp_path / "new/tue").mkdir()
    (tmp_path / "new/tue/runner.log").touch()
    done = report("gate", write(tmp_path / "old", results()), tmp_path / "new")
    assert "tue: no results.json, only runner.log" in done.output


@pytest.mark.parametrize("is_newest", [True, False])
def test_a_wrong_picture_from_measure_is_a_failure(tmp_path, is_newest):
    measured = real_measurements() | {key: results()[key] for key in ("suite", "device")}
    if not is_newest:
        measured["conditions"]["started"] = "2999-01-01T00:00:00Z"
        write(tmp_path / "run/later", measured)
        measured["conditions"]["started"] = "2998-01-01T00:00:00Z"
    wrong = measured["timings"][0]
    wrong |= {"status": "wrong", "message": "class is wrong", "samples_ms": [], "ms": None}
    folder = write(write(tmp_path / "run", results()), measured)
    assert "safe on this device" not in report("html", folder).output
    assert f"measure.{wrong['id']},Fail" in (folder / "results.csv").read_text()
    report("fleet", folder, "--out", tmp_path / "site")
    [entry] = json.loads((tmp_path / "site/fleet.json").read_text())["devices"]
    assert (entry["verdict"], entry["paths"][wrong["path"]]) == ("some_paths", "unsafe")


def test_a_released_run_is_known_in_any_copy(tmp_path):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy") / "results.json"
    copy.write_text(json.dumps(json.loads(copy.read_text()), indent=1, sort_keys=True))
    assert "the same run" in report("gate", FORMAT_1, copy.parent).stderr


def test_a_released_shard_with_leading_zeros_opens(tmp_path):
    for index in (1, 2):
        part = as_format_1(shard(results(), index, 2))
        part["run"]["selection"]["shard"] = f"0{index}/02"
        write(tmp_path / str(index), part)
    assert advise(load(tmp_path)).verdict == "safe"
