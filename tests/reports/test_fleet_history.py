"""Many runs of a device: when it broke and came right, flakes, and several builds of the suite."""

import shutil

import pytest
from reports.fleets import FLAKE, MALI, fleet, fleet_json, index, measurement, night
from reports.folders import FAIL, PARITY, again, cut_off, only, results, shard, write
from tileproof_report.standing import CLEAN_RUNS_PER_FLAKE

OTHER = "Parity.scene/dynamic_gallery"
MOMENTS = ("last_good", "first_bad", "last_bad", "first_good")


def days(history):
    return tuple(history[key] and int(history[key]["started"][8:10]) for key in MOMENTS)


def mali(release, changes=None):
    return results(changes, **MALI, driver_version=release << 22)


def test_a_gpus_history_spans_its_drivers_and_the_suites_builds(tmp_path):
    for day in (1, 2):
        night(tmp_path, day, mali(40), "a")
    night(tmp_path, 3, mali(41, {PARITY: FAIL}), "a")
    night(tmp_path, 4, mali(41, {PARITY: FAIL}), "b")
    night(tmp_path, 5, only(mali(42), lambda name: "Tile" in name, quick=True), "b")
    night(tmp_path, 6, mali(42), "b")
    night(tmp_path, 7, mali(42, {OTHER: FLAKE}), "b")
    night(tmp_path, 8, mali(42), "b")
    entries = fleet(tmp_path)[1]
    [gpu] = fleet_json(tmp_path)["gpus"]
    history = gpu["history"]
    assert days(history) == (2, 3, 4, 6)
    assert (history["first_bad"]["driver"], history["first_good"]["build"]) == ("r41p0", "b")
    assert (history["runs"], history["bad_runs"], history["flake_rate"]) == (8, 2, 1 / 8)
    newest, broken, oldest = (entries[index] for index in gpu["devices"])
    assert (days(newest["history"]), newest["history"]["flake_rate"]) == ((6, 7, 7, 8), 1 / 4)
    assert days(broken["history"]) == (None, 3, 4, None)
    assert days(oldest["history"]) == (None, None, None, 1)


def test_an_old_bug_hides_no_new_one(tmp_path):
    for day in range(1, 6):
        night(tmp_path, day, results({PARITY: FAIL} | ({OTHER: FAIL} if day == 3 else {})))
    history = fleet(tmp_path)[1][0]["history"]
    assert days(history) == (None, 1, 5, None)
    cases = [(each["example"], days(each)) for each in history["failures"]]
    assert cases == [(PARITY, (None, 1, 5, None)), (OTHER, (2, 3, 3, 4))]


@pytest.mark.parametrize("members", [{"status": "skip"}, {"status": "crash", "blame": "host"}])
def test_a_case_that_is_no_longer_judged_has_not_come_right(tmp_path, members):
    night(tmp_path, 1, mali(40, {PARITY: FAIL}))
    night(tmp_path, 2, mali(41, {PARITY: members}))
    fleet(tmp_path)
    [case] = fleet_json(tmp_path)["gpus"][0]["history"]["failures"]
    assert (case["runs"], case["first_good"]) == (1, None)


def test_copies_and_shards_of_a_run_count_once(tmp_path):
    shutil.copytree(night(tmp_path, 1, results({PARITY: FLAKE})), tmp_path / "farm/backup")
    for number in (1, 2, 3):
        write(tmp_path / f"farm/day-02/{number}", shard(again(results(), 2), number, 3))
    for copy in range(CLEAN_RUNS_PER_FLAKE):
        shutil.copytree(tmp_path / "farm/day-02", tmp_path / f"farm/copy-{copy}")
    [entry] = fleet(tmp_path)[1]
    assert (entry["history"]["runs"], entry["history"]["flake_rate"]) == (2, 0.5)
    assert entry["paths"]["subpass"] == "unsafe"


def test_a_history_of_random_flakes_stays_short(tmp_path):
    names = [each["name"] for each in results()["cases"]]
    for day in range(1, 26):
        night(tmp_path, day, results({names[day]: FLAKE}))
    history = fleet(tmp_path)[1][0]["history"]
    assert (len(history["failures"]), history["more_failures"]) == (20, 5)


BUILDS = {
    "one build": lambda day: "a",
    "an upgrade after the flake": lambda day: "ab"[day > 2],
    "an upgrade later": lambda day: "ab"[day > 5],
    "two in turn": lambda day: "ab"[day % 2],
    "a new one each night": lambda day: f"{day:x}",
}


@pytest.mark.parametrize("builds", BUILDS)
@pytest.mark.parametrize("flakes", [(2,), (2, 10)], ids=["once", "twice"])
def test_a_flake_is_outlived_by_the_same_runs_whatever_their_builds(tmp_path, builds, flakes):
    due = flakes[-1] + CLEAN_RUNS_PER_FLAKE * len(flakes)
    for day in range(1, due + 2):
        night(tmp_path, day, results({PARITY: FLAKE} if day in flakes else {}), BUILDS[builds](day))
        if day >= due - 1:
            [entry] = fleet(tmp_path)[1]
            assert entry["paths"]["subpass"] == ("unsafe" if day < due else "safe")
            assert entry["verdict"] == ("some_paths" if day < due else "safe")
            assert ("counts for 1 more clean whole run<" in index(tmp_path)) == (day < due)
    assert f"until {CLEAN_RUNS_PER_FLAKE} whole runs" in index(tmp_path)


def test_an_outlived_flake_does_not_come_back_with_its_build(tmp_path):
    night(tmp_path, 1, results({PARITY: FLAKE}), "a")
    for day in range(2, 2 + CLEAN_RUNS_PER_FLAKE):
        night(tmp_path, day, results(), "b")
    night(tmp_path, 20, results({OTHER: FAIL}), "a")
    [entry] = fleet(tmp_path)[1]
    assert (entry["paths"]["subpass"], entry["paths"]["dynamic"]) == ("safe", "unsafe")


def test_a_later_build_clears_a_failure_at_once_and_not_the_flake_beside_it(tmp_path):
    night(tmp_path, 1, results({PARITY: FLAKE, OTHER: FAIL}), "a")
    night(tmp_path, 2, results(), "b")
    [entry] = fleet(tmp_path)[1]
    assert (entry["paths"]["subpass"], entry["paths"]["dynamic"]) == ("unsafe", "safe")
    reports = [file.read_text() for file in tmp_path.glob("out/devices/*")]
    assert sum("Found by suite build a in" in text for text in reports) == 1


def test_a_cleared_failure_stays_cleared(tmp_path):
    night(tmp_path, 1, results({PARITY: FAIL}), "a")
    night(tmp_path, 2, results(), "b")
    night(tmp_path, 3, results(), "a")
    assert fleet(tmp_path)[1][0]["verdict"] == "safe"
    night(tmp_path, 4, cut_off(results(), after=60), "b")
    [entry] = fleet(tmp_path)[1]
    assert ("unsafe" in entry["paths"].values(), entry["complete"]) == (False, False)


def test_an_older_build_that_still_runs_clears_nothing(tmp_path):
    night(tmp_path, 1, results(), "a")
    night(tmp_path, 2, results({PARITY: FAIL}), "b")
    night(tmp_path, 3, results(), "a")
    assert fleet(tmp_path)[1][0]["paths"]["subpass"] == "unsafe"


def test_a_wrong_picture_counts_in_a_folder_that_was_only_measured(tmp_path):
    write(tmp_path / "farm/measured", measurement(results(), 1, wrong=True))
    [entry] = fleet(tmp_path)[1]
    assert (entry["verdict"], entry["paths"]["subpass"]) == ("unsafe", "unsafe")
    assert "Failed in measuring</dt><dd>measure." in index(tmp_path)


@pytest.mark.parametrize("build", [None, "other"])
@pytest.mark.parametrize("day", [1, 3], ids=["before", "after"])
def test_no_run_of_the_suite_clears_a_wrong_picture(tmp_path, build, day):
    night(tmp_path, 2, results())
    measured = measurement(results(), day, wrong=True, build=build)
    write(tmp_path / "farm/measured", measured | {"merge_budget_bits": 96})
    [entry] = fleet(tmp_path)[1]
    assert (entry["verdict"], entry["paths"]["subpass"]) == ("some_paths", "unsafe")
    assert (entry["recommended_path"], entry["merge_budget_bits"]) == ("local_read", 96)
    assert "Failed in measuring" in index(tmp_path)


@pytest.mark.parametrize(("day", "verdict"), [(1, "some_paths"), (3, "safe")])
def test_a_later_measurement_by_another_build_does(tmp_path, day, verdict):
    write(night(tmp_path, 2, results()), measurement(results(), 2, wrong=True))
    write(tmp_path / "farm/again", measurement(results(), day, wrong=False, build="other"))
    assert fleet(tmp_path)[1][0]["verdict"] == verdict
