"""causes.json: which files count, how they merge, and what the outputs make of them."""

import json
import shutil
import tomllib

import pytest
from reports.fleets import FLAKE, fleet, night
from reports.folders import (
    FAIL,
    PARITY,
    again,
    cause,
    explained,
    failures,
    gate,
    report,
    results,
    shard,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.device.report import page as device_page
from tileproof_report.record import load

OTHER = "Parity.scene/subpass_overlap"
FRAME = FAIL | {"frame": "images/a/frame.json"}
MARKUP = "</script><img id=injected src=x> [a](b) `c` \x1b[31m"


def two_failures():
    return results({PARITY: FRAME, OTHER: FRAME})


def found_in(folder):
    return [each.found for each in advise(load(folder)).causes if each.found]


def write_outlines(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda text: text.replace('"run": "', '"run": "f'), "out of date"),
        (lambda text: text[:60], "truncated"),
        (lambda text: "", "empty"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2 is newer"),
        (lambda text: text.replace('"proofs": {"', '"proofs": {"x'), "has no proof"),
        (lambda text: text.replace(OTHER, PARITY), "is in 2 causes"),
        (lambda text: text[:-1] + ', "x": [' + "0," * 2_000_000 + "0]}", "limit of 2,000,000"),
    ],
)
def test_a_stale_or_damaged_file_is_named_and_explains_nothing(tmp_path, spoil, complaint):
    content = explained(two_failures(), cause([PARITY], "msaa"), cause([OTHER], "blit"))
    file = write(tmp_path / "farm", content) / "causes.json"
    file.write_text(spoil(file.read_text()))
    done = report("html", tmp_path / "farm")
    [line] = [line for line in done.output.splitlines() if line.startswith(str(file))]
    assert complaint in line
    assert f"tileproof explain --out {file.parent}" in done.output
    done, [entry] = fleet(tmp_path)
    assert (entry["paths"]["subpass"], entry["avoid"]) == ("unsafe", [])
    assert complaint in done.stderr


def test_a_cause_that_only_shares_a_case_still_counts(tmp_path):
    further = cause([], "blit", remedies=[], shrunk=[PARITY], paths={"subpass": "fail"})
    content = explained(two_failures(), cause([PARITY, OTHER], "msaa"), further)
    advice = advise(load(write(tmp_path / "farm", content)))
    assert [len(each.cases) for each in advice.causes] == [2, 1]
    assert "subpass" in advice.paths_that_are("unsafe")
    assert "Failing: 2 of" in report("html", tmp_path / "farm").output


def test_explaining_that_did_not_finish_is_said_to(tmp_path):
    write(tmp_path, explained(two_failures(), cause([PARITY], "msaa"), finished=False))
    report("html", tmp_path)
    for name in ("report.html", "report.md"):
        text = (tmp_path / name).read_text()
        assert "Explaining did not finish" in text
        assert "Unexplained: Parity.scene" in text
        assert "tileproof explain --out ." in text


def test_a_cause_takes_only_the_drivers_failures(tmp_path):
    content = results({PARITY: FAIL | {"blame": "suite"}})
    assert not found_in(write(tmp_path, explained(content, cause([PARITY, OTHER, "A.b"], "msaa"))))


def test_shards_unite_their_values_and_keep_the_remedies_of_all(tmp_path):
    content = results(failing=lambda traits: "msaa" in traits)
    for index, (value, own) in enumerate([("2x", "static_state"), ("8x", "store_attachments")], 1):
        part = shard(content, index, 2)
        found = cause(
            failures(part),
            *["samples", "blit"][:: 1 if index == 1 else -1],
            values={"samples": [value]},
            remedies=[own, "without.samples"],
            paths={"subpass": "pass" if index == 1 else "fail"},
            rate={"failures": index, "tries": 10},
            engine_shaders=index == 1,
        )
        write(tmp_path / str(index), explained(part, found))
    [merged] = advise(load(tmp_path)).causes
    found = merged.found
    assert (found.values, found.remedies) == ({"samples": ["2x", "8x"]}, ["without.samples"])
    assert (len(merged.cases), found.proofs["without.samples"].failing_frames) == (25, 25)
    assert (found.paths, found.rate.failures, found.rate.tries) == ({"subpass": "fail"}, 3, 20)
    assert (found.engine_shaders, merged.folders[0].name) == (False, "2")


@pytest.mark.parametrize("other", [{"needs": ["blit"]}, {"symptom": "crash"}, {"mode": "tiled"}])
def test_causes_that_differ_stay_apart(tmp_path, other):
    write(tmp_path / "1", explained(results({PARITY: FAIL}), cause([PARITY], "msaa")))
    write(tmp_path / "2", explained(results({OTHER: FAIL}), cause([OTHER], "msaa") | other))
    assert len(found_in(tmp_path)) == 2


def test_two_causes_of_one_run_stay_apart_and_each_meets_its_like(tmp_path):
    causes = [
        cause([name], "shader_code", values={"shader_code": [operation]})
        for name, operation in ((PARITY, "FMod"), (OTHER, "UMin"))
    ]
    write(tmp_path / "1", explained(again(two_failures(), 1), *causes))
    write(tmp_path / "2", explained(again(two_failures(), 2), *reversed(causes)))
    assert [each.values["shader_code"] for each in found_in(tmp_path)] == [["FMod"], ["UMin"]]


def test_a_cases_cause_is_that_of_the_run_whose_result_stands(tmp_path):
    write(tmp_path / "1", explained(again(two_failures(), 1), cause([PARITY, OTHER], "blit")))
    write(tmp_path / "2", again(results({PARITY: FAIL}), 2))
    [found] = found_in(tmp_path)
    assert found.cases == [OTHER]


@pytest.mark.parametrize(("finished", "remedies"), [(True, []), (False, ["without.msaa"])])
def test_an_earlier_run_withholds_a_remedy_unless_it_had_no_time(tmp_path, finished, remedies):
    content = results({PARITY: FAIL}, needs=["msaa"])
    earlier = explained(content, cause([PARITY], "msaa", remedies=[]), finished=finished)
    write(tmp_path / "1", again(earlier, 1))
    write(tmp_path / "2", again(content, 2))
    assert found_in(tmp_path)[0].remedies == remedies


def test_the_copy_of_a_run_that_was_explained_counts(tmp_path):
    write(tmp_path / "b", results({PARITY: FAIL}, needs=["msaa"]))
    for name in "ac":
        shutil.copytree(tmp_path / "b", tmp_path / name, ignore=shutil.ignore_patterns("causes*"))
    [found] = found_in(tmp_path)
    assert found.proofs["without.msaa"].failing_frames == 1


def test_a_flake_from_another_build_brings_its_cause_into_the_fleet(tmp_path):
    night(tmp_path, 1, results({PARITY: FLAKE}, needs=["msaa"]), build="aa")
    night(tmp_path, 2, results(), build="bb")
    [entry] = fleet(tmp_path)[1]
    assert (entry["suite"]["build"], entry["conditional_paths"]) == ("bb", {"subpass": ["msaa"]})


def test_the_page_and_markdown_tell_all_of_a_cause(page, tmp_path):
    found = cause(
        [PARITY, OTHER],
        "samples",
        values={"samples": ["2x", "8x"]},
        remedies=["static_state", "without.samples"],
        rate={"failures": 3, "tries": 40},
        mode="tiled",
        any_frame=True,
        engine_shaders=True,
        title=MARKUP,
    )
    found["proofs"]["static_state"]["text"] = MARKUP
    write(tmp_path, explained(two_failures(), found))
    write_outlines(tmp_path, {"causes/1.txt": f"small\n{MARKUP}", "images/a/frame.txt": "whole"})
    assert "\x1b" not in report("html", tmp_path).output
    page.open(tmp_path / "report.html")
    markdown = (tmp_path / "report.md").read_text()
    for text in (page.find(".found").text, markdown):
        for words in (
            "(2x, 8x)",
            "failed 3 of 40 times",
            "subpass, in tiled rendering",
            "Even the plainest frame fails",
            "2 failing frames and 20 random frames passed",
            "engine's own shaders",
            "tileproof run --frame causes/1.json",
            "tileproof export causes/1.json --out repro-1",
        ):
            assert words in text
        assert text.index("keeps the picture") < text.index("changes the picture")
    assert "<img" not in markdown
    assert page.run("return document.querySelector('#injected')") is None
    assert page.texts(".outline pre") == []
    page.run("for (const each of document.querySelectorAll('.outline')) each.open = true")
    assert page.texts(".outline pre") == [f"small\n{ascii(MARKUP)[1:-1]}", "whole"]


def outlines_on(folder, budget):
    record = load(folder)
    text = device_page(record, advise(record), budget)
    data = text.partition('type="application/json">')[2].partition("</script>")[0]
    return json.loads(data)["outlines"]


def test_frames_keep_to_the_budget_and_to_the_folder(tmp_path):
    names = [f"images/{n}/frame" for n in range(40)]
    content = results({f"A.a/{name}": FAIL | {"frame": f"{name}.json"} for name in names})
    run = write(tmp_path / "run", content)
    write_outlines(run, {f"{name}.txt": name * 9000 for name in names})
    *shown, last = outlines_on(run, 1 << 20)
    assert 0 < sum(map(len, shown)) <= 1 << 18
    assert (shown[0].endswith("images/0/frame.txt."), "no room" in last) == (True, True)

    write_outlines(tmp_path, {"mine.txt": "private"})
    (run / "link.txt").symlink_to(tmp_path / "mine.txt")
    content = results({PARITY: FAIL | {"frame": "link.json"}})
    write(run, explained(content, cause([PARITY], frame="../mine.json")))
    assert [each.partition(" ")[2] for each in outlines_on(run, 1 << 20)] == [
        "is missing from the results folder."
    ] * 2


def test_the_gate_gives_the_causes_of_new_failures_and_a_waiver_for_each(tmp_path):
    known, lone = "Tile.size/subpass_1x1", "Tile.size/dynamic_1x1"
    new = results(dict.fromkeys([PARITY, OTHER, known, lone], FRAME))
    new = explained(new, cause([PARITY, known], "msaa"), cause([OTHER], "blit"))
    done = gate(tmp_path, results({known: FRAME}), new)
    assert "cause of 1: MSAA" in done.output
    data = json.loads((tmp_path / "new/gate.json").read_text())
    first = data["causes"][0]
    assert (first["needs"], first["remedies"], first["cases"]) == (
        ["msaa"],
        ["without.msaa"],
        [PARITY],
    )
    assert (first["frame"], data["unexplained"]) == (str(tmp_path / "new/causes/1.json"), [lone])
    for name in ("gate.html", "gate.md"):
        assert "tileproof export causes/1.json" in (tmp_path / "new" / name).read_text()
    waivers = tomllib.loads(data["ready_waiver"])["waiver"]
    assert [(each["case"], each["reason"]) for each in waivers[:2]] == [
        ([PARITY], "MSAA"),
        ([OTHER], "Blit"),
    ]
    (file := tmp_path / "waivers.toml").write_text(data["ready_waiver"])
    assert report("gate", tmp_path / "old", tmp_path / "new", "--waivers", file).exit_code == 0
