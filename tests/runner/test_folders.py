"""Whose files a run may touch, and what it leaves for the gate when it cannot start."""

import json
import os
import shutil

import pytest
from reports.folders import report

TWO = {"A.a/subpass": "pass", "A.b/subpass": "pass"}
REPORTS = ["report.html", "report.md", "junit.xml", "results.csv"]
PAGES = ["gate.html", "gate.md", "gate.json"]
THEIRS = {
    "report.html": "<title>Coverage of tileproof</title>",
    "report.md": "# tileproof: my notes\n",
    "junit.xml": '<testsuites name="pytest"><testsuite name="tileproof"/></testsuites>',
    "results.csv": "dEQP-VK.api.smoke,Pass,0.012345\n",
    "gate.json": '{"verdict": "passed"}',
    "results.json.new": "{}",
}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.fixture
def night(scripted):
    """A baseline, and yesterday's candidate with its reports and a gate that passed."""
    scripted.script(TWO)
    scripted("run", "--out", "baseline")
    scripted.run()
    scripted.gate = lambda: report("gate", scripted.folder / "baseline", scripted.out)
    assert (report("html", scripted.out).exit_code, scripted.gate().exit_code) == (0, 0)
    return scripted


def test_a_run_has_an_identity_that_copies_and_resuming_keep(night):
    first = night.results()["run"]["id"]
    night.run("--resume")
    assert night.results()["run"]["id"] == first
    copy = shutil.copytree(night.out, night.folder / "copy")
    assert "the same run" in report("gate", night.out, copy).stderr
    night.run("--overwrite")
    assert report("gate", copy, night.out).exit_code == 0


@pytest.mark.parametrize(
    ("opening", "options", "code"),
    [
        ("refuse", [], 3),
        ("segv", [], 3),
        ("hang", ["--timeout", 0.2], 3),
        ("pass", ["--device", "typo"], 2),
        ("pass", ["--filter", "Typo.*"], 2),
        ("pass", ["--typo"], 2),
        ("pass", ["--jobs", 0], 2),
        ("pass", ["--device"], 2),
    ],
)
def test_yesterdays_results_are_kept_and_do_not_pass_for_tonights(night, opening, options, code):
    before = contents(night.out)
    night.script({"open": opening} | TWO)
    failed = night.run("--overwrite", *options)
    assert failed.returncode == code
    after = contents(night.out)
    reason = json.loads(after.pop("run.attempt.json"))["reason"]
    assert failed.stderr.endswith(f"tileproof: {reason}\n")
    assert after == {name: before[name] for name in ["results.json", *REPORTS]}

    blocked = night.gate()
    assert (blocked.exit_code, reason in blocked.output) == (1, True)
    assert "did not start" in report("html", night.out).output
    for name in "report.html", "report.md":
        assert "did not start" in (night.out / name).read_text()
    assert 'errors="1"' in (night.out / "junit.xml").read_text()

    night.script(TWO)
    assert night.run("--resume").returncode == 2
    assert night.run("--overwrite").returncode == 0
    assert night.gate().exit_code == 0


@pytest.mark.parametrize(
    ("opening", "said"), [("segv", "driver did not open the device"), ("killed", "Not known")]
)
def test_a_device_that_never_opens_is_condemned_only_for_its_own_fault(scripted, opening, said):
    scripted.script({"open": opening} | TWO)
    assert scripted.run("--timeout", 0.5).returncode == 3
    assert said in report("html", scripted.out).output


def test_a_kill_before_the_device_opens_leaves_the_gate_shut_too(night):
    night.script({"open": "hang"} | TWO)
    process = night.run_until("open", "--overwrite")
    process.kill()
    process.communicate()
    assert night.gate().exit_code == 1


def test_a_night_that_did_not_start_in_a_folder_of_its_own_blocks(scripted):
    for name, opening in ("baseline", "pass"), ("nights/1", "pass"), ("nights/2", "refuse"):
        scripted.script({"open": opening} | TWO)
        scripted("run", "--out", name)
    baseline, nights = scripted.folder / "baseline", scripted.folder / "nights"
    assert report("gate", baseline, nights).exit_code == 1
    assert "did not start" in report("gate", baseline, nights / "2").stderr
    scripted.script(TWO)
    assert scripted("run", "--out", "nights/2").returncode == 0
    assert report("gate", baseline, nights).exit_code == 0


@pytest.mark.parametrize(("closing", "code"), [("segv", 1), ("hang", 1), ("killed", 0)])
def test_a_driver_that_newly_breaks_down_in_closing_blocks(night, closing, code):
    night.script({"close": closing} | TWO)
    night.run("--overwrite", "--timeout", 0.5)
    done = night.gate()
    assert (done.exit_code, "while closing the device" in done.output) == (code, True)
    night("run", "--out", "baseline", "--overwrite", "--timeout", 0.5)
    assert night.gate().exit_code == 0


@pytest.mark.parametrize("name", ["results.json", "results.journal"])
@pytest.mark.parametrize("left", [b"\0" * 200, b'{"format": 2,\n"complete": true,\n"sui'])
def test_what_a_power_cut_leaves_of_our_files_is_still_ours(night, name, left):
    (night.out / name).write_bytes(left)
    assert night.run("--overwrite").returncode == 0


def test_closed_standard_streams_condemn_nothing(scripted):
    assert scripted.run(preexec_fn=lambda: os.closerange(0, 3)).returncode == 0


def test_overwrite_removes_our_reports_and_nobody_elses(night):
    assert set(contents(night.out)) == {"results.json", *REPORTS, *PAGES}
    night.run("--overwrite")
    assert set(contents(night.out)) == {"results.json"}
    for name, text in THEIRS.items():
        (night.out / name).write_text(text)
    assert night.run("--overwrite").returncode == 0
    assert {name: (night.out / name).read_text() for name in THEIRS} == THEIRS


@pytest.mark.parametrize("options", [[], ["--overwrite"], ["--resume"]])
@pytest.mark.parametrize("name", ["results.json", "results.journal", "run.attempt.json"])
def test_another_tools_results_are_refused_and_left(scripted, refused, name, options):
    scripted.out.mkdir()
    (scripted.out / name).write_text('{"format": 1, "suite": {"name": "other"}}')
    before = contents(scripted.out)
    refused(scripted.run(*options), 2, name, "not written by tileproof")
    assert contents(scripted.out) == before


def test_nothing_is_removed_before_a_refusal(night, refused):
    (night.out / "measurements.replaced.json").write_text("{}")
    before = contents(night.out)
    refused(night.run("--overwrite"), 2, "in the way")
    assert contents(night.out) == before


def test_our_results_are_known_after_another_tool_has_saved_them(scripted):
    scripted.script({f"A.c{n}/subpass": "pass" for n in range(400)})
    scripted.run()
    text = json.dumps(scripted.results(), indent=4, sort_keys=True)
    (scripted.out / "results.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert scripted.run("--overwrite").returncode == 0


def test_reports_on_a_cut_off_run_go_when_it_is_resumed(scripted):
    scripted.script({"A.a/subpass": "fail", "A.b/subpass": "pass"})
    scripted.run("--fail-fast")
    report("html", scripted.out)
    scripted.run("--resume")
    assert set(contents(scripted.out)) == {"results.json"}


def test_shards_with_leading_zeros_are_read_and_join_the_others(scripted, refused):
    scripted.script(TWO)
    scripted("run", "--out", "baseline")
    for shard in "01/02", "2/2":
        scripted("run", "--out", f"parts/{shard[0]}", "--shard", shard)
    assert report("gate", scripted.folder / "baseline", scripted.folder / "parts").exit_code == 0
    refused(scripted.run("--shard", "1/10000000"), 2, "more than 100,000 shards")


def test_shards_of_different_caselists_are_not_one_run(scripted):
    scripted.script({f"A.c{n}/subpass": "pass" for n in range(6)})
    for side in "old", "new":
        for shard, names in ("1/2", scripted.names[:4]), ("2/2", scripted.names[2:]):
            (scripted.folder / "list").write_text("\n".join(names))
            scripted("run", "--out", f"{side}/{shard[0]}", "--shard", shard, "--caselist", "list")
    done = report("gate", scripted.folder / "old", scripted.folder / "new")
    assert (done.exit_code, "No results from 1 shard of 2" in done.output) == (1, True)


@pytest.mark.parametrize(
    ("padding", "cause"),
    [("[" * 200_000 + "]" * 200_000, "nested deeper"), ("[" + "0," * 2_000_000 + "0]", "values")],
    ids=["deep", "wide"],
)
def test_resume_refuses_a_file_past_its_limits(scripted, refused, padding, cause):
    scripted.run()
    file = scripted.out / "results.json"
    file.write_text(file.read_text().replace('"not_run"', f'"later": {padding}, "not_run"'))
    refused(scripted.run("--resume"), 2, cause)
