"""Many folders into one page and one JSON file."""

import re

import pytest
from reports.fleets import MALI, fleet
from reports.folders import (
    FAIL,
    FORMAT_1,
    PARITY,
    only,
    real_measurements,
    report,
    results,
    shard,
    write,
)


def test_an_engine_learns_the_paths_and_features_of_each_driver(tmp_path):
    old = results(failing=lambda t: "msaa" in t, needs=["msaa"], **MALI, driver_version=26 << 22)
    write(tmp_path / "farm/old", old)
    new = results(failing=lambda t: t["path"] == "subpass", **MALI, driver_version=53 << 22)
    for index in (1, 2, 3):
        write(tmp_path / f"farm/new/{index}", shard(new, index, 3))
    by_driver = {entry["driver"]: entry for entry in fleet(tmp_path)[1]}
    assert by_driver.keys() == {"r26p0", "r53p0"}

    old, new = by_driver["r26p0"], by_driver["r53p0"]
    assert (old["vendor_id"], old["device_id"], old["driver_version"]) == (0x13B5, 7, 26 << 22)
    assert (old["safe_paths"], old["conditional_paths"]["subpass"]) == ([], ["msaa"])
    assert [each["feature"] for each in old["avoid"]] == ["msaa"]
    assert new["safe_paths"] == ["sampled", "dynamic", "local_read", "raster_order"]
    assert (new["complete"], new["recommended_path"], new["avoid"]) == (True, "local_read", [])
    assert new["layout"] == results()["suite"]["layout"]

    page = (tmp_path / "out/index.html").read_text()
    assert "1 device, 2 reports" in page
    links = re.findall(r'href="(devices/[^"]+)"', page)
    assert len(set(links)) == 2
    assert all("Mali-G52" in (tmp_path / "out" / link).read_text() for link in links)


def test_a_later_partial_run_by_another_build_does_not_replace_a_whole_one(tmp_path):
    later = shard(results(), 1, 2)
    later["suite"]["build"] = "f00d"
    later["run"]["started"] = "2999-01-01T00:00:00Z"
    write(tmp_path / "farm/1", results())
    write(tmp_path / "farm/2", later)
    [entry] = fleet(tmp_path)[1]
    assert entry["verdict"] == "safe"
    assert "Safe: 1" in (tmp_path / "out/index.html").read_text()


def run_in(year, folder, content, *, whole=False):
    """Each year has its own build of the suite."""
    content["suite"]["build"] = str(year)
    content["run"]["started"] = f"{year}-01-01T00:00:00Z"
    if not whole:
        content = only(content, lambda name: "Tile" not in name, quick=True)
    return write(folder / f"farm/{year}", content)


def test_a_failure_stands_until_a_later_whole_run_clears_it(tmp_path):
    old = results()
    folder = run_in(2001, tmp_path, old, whole=True)
    run_in(2002, tmp_path, results({PARITY: FAIL}))
    run_in(2003, tmp_path, results())
    # Measuring the old build again tests no case.
    write(folder, real_measurements() | {key: old[key] for key in ("suite", "device")})
    [entry] = fleet(tmp_path)[1]
    assert (entry["verdict"], entry["paths"]["subpass"]) == ("unsafe", "unsafe")
    assert (entry["safe_paths"], entry["suite"]["build"]) == ([], "2002")
    assert "Not safe: 1" in (tmp_path / "out/index.html").read_text()

    run_in(2004, tmp_path, results(), whole=True)
    assert fleet(tmp_path)[1][0]["verdict"] == "safe"


@pytest.mark.parametrize("later", [None, {"status": "skip"}], ids=["lacks it", "skips it"])
def test_a_build_that_does_not_judge_a_case_cannot_clear_its_failure(tmp_path, later):
    run_in(2001, tmp_path, results({PARITY: FAIL}), whole=True)
    run_in(2002, tmp_path, results({PARITY: later}), whole=True)
    assert fleet(tmp_path)[1][0]["paths"]["subpass"] == "unsafe"


def test_the_failures_of_several_builds_add_up(tmp_path):
    run_in(2001, tmp_path, results(failing=lambda t: t["path"] == "dynamic"), whole=True)
    run_in(2002, tmp_path, results(failing=lambda t: "msaa" in t, needs=["msaa"]))
    run_in(2003, tmp_path, results(failing=lambda t: "precision" in t, needs=["discard"]))
    [entry] = fleet(tmp_path)[1]
    assert [each["feature"] for each in entry["avoid"]] == ["discard", "msaa"]
    assert (entry["verdict"], entry["recommended_path"]) == ("failures", None)
    assert entry["paths"]["dynamic"] == "unsafe"


def test_a_lost_shard_leaves_no_path_safe(tmp_path):
    write(tmp_path / "farm/1", shard(results(), 1, 2))
    [entry] = fleet(tmp_path)[1]
    assert (entry["complete"], entry["safe_paths"], entry["verdict"]) == (False, [], "unknown")


def test_a_simulated_run_is_shown_but_never_shipped(tmp_path):
    write(tmp_path / "farm/real", results())
    write(tmp_path / "farm/fault", results(failing=lambda traits: True, simulation="tiler_128"))
    [entry] = fleet(tmp_path)[1]
    assert entry["verdict"] == "safe"
    assert "simulated: tiler_128" in (tmp_path / "out/index.html").read_text()


def test_each_layout_has_its_own_entry(tmp_path):
    other = results()
    other["suite"]["layout"] = {"name": "urp", "hash": "ab"}
    write(tmp_path / "farm/1", results())
    write(tmp_path / "farm/2", other)
    assert sorted(entry["layout"]["name"] for entry in fleet(tmp_path)[1]) == ["compact", "urp"]


def test_bad_folders_are_listed_and_sink_nothing(tmp_path):
    farm = write(tmp_path / "farm/good", results()).parent
    write(farm / "newer", results() | {"format": 3})
    write(farm / "damaged", results(**MALI) | {"cases": 3})
    (write(farm / "cut", {}) / "results.json").write_text('{"format": 1, "sui')
    (farm / "silent").mkdir()
    done, entries = fleet(tmp_path, farm, tmp_path / "absent")
    assert len(entries) == 1
    page = (tmp_path / "out/index.html").read_text()
    for cause in ("format 3 is newer", "damaged", "truncated", "is empty", "no such folder"):
        assert cause in done.stderr
        assert cause in page


def test_shards_merge_wherever_their_header_lies(tmp_path):
    content = results(extensions=["VK_EXT_" + "long" * 50] * 400, simulation="tiler_128")
    write(tmp_path / "farm/1", shard(content, 1, 2))
    write(tmp_path / "farm/2", dict(reversed(shard(content, 2, 2).items())))
    write(tmp_path / "farm/real", results())
    done, _ = fleet(tmp_path)
    assert ("2 device reports" in done.output, done.stderr) == (True, "")


def test_links_are_followed_once(tmp_path):
    (tmp_path / "farm").mkdir()
    (tmp_path / "farm/phone").symlink_to(FORMAT_1)
    (tmp_path / "farm/loop").symlink_to(tmp_path / "farm")
    done, entries = fleet(tmp_path, tmp_path / "farm", FORMAT_1)
    assert [entry["history"]["runs"] for entry in entries] == [1]
    # The stored run had a filter.
    assert [line.partition(":")[0] for line in done.stderr.splitlines()] == ["incomplete"]


def test_a_fleet_of_nothing_is_an_error(tmp_path):
    done = report("fleet", write(tmp_path / "bad", {}), "--out", tmp_path / "out")
    assert done.exit_code == 2
    assert not (tmp_path / "out").exists()
