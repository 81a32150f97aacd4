"""The pages in Chromium."""

import json
import re
from xml.etree import ElementTree

import pytest
from machine import results_in, tileproof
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
    write,
)
from selenium.webdriver import ActionChains, Keys
from tileproof_report.advice import advise
from tileproof_report.device.report import page as device_page
from tileproof_report.record import load

HOSTILE = (
    "</script></title><img id=injected src=x onerror=alert(1)>\"'&amp; {{7*7}} ]]>\n"
    "# heading | [link](ref) `code` @someone \x1b[31m\r\0\u202e"
)
WINDOWS = [(1280, 720, "light"), (1280, 720, "dark"), (360, 740, "light")]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    report("html", FORMAT_1, "--out", folder)
    report("html", MEASURED, "--out", folder / "measured")
    healthy = real_results()
    for case in healthy["cases"]:
        case["status"] = "pass"
    report("gate", write(folder / "healthy", healthy), FORMAT_1, "--out", folder)
    for name, content in {
        "a": results(name="GPU 9", failing=lambda traits: "msaa" in traits, needs=["msaa"]),
        "b": results(name="GPU 10", failing=lambda traits: True),
        "c": results(name="GPU 2", driver_version=2 << 22),
        "d": results(name="GPU 2", driver_version=1 << 22, failing=lambda traits: True),
    }.items():
        content["run"]["started"] = f"202{5 if name == 'd' else 6}-01-01T00:00:00Z"
        write(folder / "farm" / name, content)
    report("fleet", folder / "farm", "--out", folder)
    return folder


@pytest.mark.parametrize("name", ["report.html", "measured/report.html", "gate.html", "index.html"])
def test_each_page_fits_its_window_and_follows_its_colours(page, site, name):
    for width, height, scheme in WINDOWS:
        page.open(site / name, width, height, scheme)
        assert page.run("return document.documentElement.scrollWidth") <= width
        background = page.run("return getComputedStyle(document.body).backgroundColor")
        assert (int(re.search(r"\d+", background)[0]) < 128) == (scheme == "dark")
        assert page.run("return performance.getEntriesByType('resource')") == []


def test_the_first_screen_answers_the_four_questions(page, tmp_path):
    skips = {f"Extra.case/{n}": {"status": "skip", "message": f"no format {n}"} for n in range(30)}
    report("html", write(tmp_path, results(skips, failing=lambda t: "msaa" in t, needs=["msaa"])))
    page.open(tmp_path / "report.html")
    answers = {
        "safe": "with workarounds",
        "ship": "subpass",
        "avoid": "MSAA",
        "untested": "tile_image",
    }
    for question, answer in answers.items():
        card = page.find(f"#{question}")
        assert answer in card.text
        assert card.rect["y"] + card.rect["height"] <= 720


def test_cases_are_searched_with_failures_first(page, site):
    page.open(site / "report.html")
    assert page.texts("#list .tag")[:3] == ["fail", "fail", "pass"]
    page.find("#search").send_keys("is:failing CORNER")
    assert page.texts("#list summary code") == ["Tile.resolved_area/subpass_to_the_corner"]
    page.find("td.cell a[href^='#search=group:Banding']").click()
    assert [name.split(".")[0] for name in page.texts("#list summary code")] == ["Banding"] * 2


def test_a_failure_shows_its_pixels_its_rule_and_its_command(page, site):
    page.open(site / "report.html")
    page.find(".readout table")
    case = next(case for case in real_results()["cases"] if case["status"] == "fail")
    x, y, expected, actual = re.search(
        r"\((\d+), (\d+)\).*: (\d+), now (\d+)", case["message"]
    ).groups()
    assert page.texts(".pixel b") == [f"Pixel ({x}, {y})"]
    assert f"attachment 0 red\t{expected}\t{actual}" in page.texts(".readout tr")
    assert case["rule"] in page.find(".cause .facts").text
    assert page.texts(".command pre") == [case["reproduce"]]

    seen = set()
    for slider, value in ((".wipe", 0), (".wipe", 100), (".zoom", 100)):
        page.set(slider, value)
        seen.add(page.canvas())
    assert len(seen) == 3
    page.find("canvas").send_keys(Keys.ARROW_RIGHT)
    page.until(lambda: page.texts(".pixel b") == [f"Pixel ({int(x) + 1}, {y})"])
    page.set(".zoom", 0)
    ActionChains(page.browser).move_to_element_with_offset(
        page.find("canvas"), -150, 0
    ).click().perform()
    page.until(lambda: page.texts(".readout th")[0] == "As pictured")


def test_a_failure_shows_its_blame_and_the_command_for_its_frame(page, tmp_path):
    report("html", copy_of_real(tmp_path / "farm/a"))
    page.open(tmp_path / "farm/a/report.html")
    facts = dict(zip(page.texts(".cause dt"), page.texts(".cause dd"), strict=True))
    assert (facts["Blame"], facts["Field"], facts["Step"]) == ("driver", "attachment 0", "paint")
    assert "run --frame images/Tile.resolved_area.subpass_offset/frame.json" in facts["Frame"]

    killed = {"status": "crash", "blame": "host", "call": "vkQueueSubmit", "frame": "images/f"}
    write(tmp_path / "farm/b", real_results() | {"cases": [killed | {"name": PARITY}]})
    report("html", tmp_path / "farm")
    page.open(tmp_path / "farm/report.html")
    page.set("#search", "blame:host")
    assert "Call\nvkQueueSubmit" in page.find("#list .facts").text
    assert "in the result folder b." in page.find("#list .facts").text


def test_the_grid_marks_wrong_bytes_and_banding_has_its_pictures(page, site, tmp_path):
    page.open(site / "report.html")
    assert len(page.texts(".bytes td.pass")) == 256
    assert page.run(
        "return [...document.querySelectorAll('.banding img')].map((i) => i.naturalWidth > 0)"
    ) == [True, True]
    wrong = {"metrics": {"stored_bytes": [*range(255), 254]}}
    report("html", write(tmp_path, results({"RoundTrip.class_by_mask/subpass": FAIL | wrong})))
    page.open(tmp_path / "report.html")
    assert page.texts(".bytes td.fail") == ["254"]


def test_a_byte_or_a_score_that_the_runner_allows_is_not_red(page, tmp_path):
    rounded = {"status": "warn", "metrics": {"stored_bytes": [*range(255), 254]}}
    scores = {"roughness": [0.1, 0.2], "banding_scores": [47, 48], "banding_limits": [46, 46]}
    changes = {
        "RoundTrip.class_by_mask/subpass": rounded,
        "Banding.highlight/subpass": FAIL | {"metrics": scores},
    }
    report("html", write(tmp_path, results(changes)))
    page.open(tmp_path / "report.html")
    assert (page.texts(".bytes td.warn"), page.texts(".bytes td.fail")) == (["254"], [])
    assert (page.texts(".scores .warn b"), page.texts(".scores .fail b")) == (["47"], ["48"])


def test_merged_subpasses_share_an_outline(page, tmp_path):
    metrics = {
        "merge_subpasses": ["geometry", "decal", "light"],
        "merge_statuses": ["unspecified", "merged", "insufficient_storage"],
        "merge_descriptions": ["", "", "No room"],
        "merge_indices": [0, 0, 1],
    }
    report(
        "html", write(tmp_path, results({"Merge.gbuffer_pass/subpass_1x": {"metrics": metrics}}))
    )
    page.open(tmp_path / "report.html")
    assert page.texts(".run:first-child b") == ["geometry", "decal"]
    assert page.texts(".run:last-child small") == ["insufficient_storage: No room"]


@pytest.mark.parametrize(
    "fault",
    [
        "tiler_contradicts",
        "tiler_miscounts",
        "tiler_ignores_pass_disallow",
        "tiler_merges_single_subpass",
    ],
)
def test_wrong_merge_feedback_is_not_drawn_as_merged(page, tmp_path, fault):
    tileproof("run", "--filter", "Merge.*-*.phone_sized*", "--out", tmp_path, fault=fault)
    content = results_in(tmp_path)
    write(tmp_path, real_measurements() | {key: content[key] for key in ("suite", "device")})
    report("html", tmp_path)
    page.open(tmp_path / "report.html")
    failing = [case for case in content["cases"] if case["status"] == "fail"]
    cards = ".card:has(> .subpasses):has(.tag.fail)"
    assert len(page.texts(cards)) == len(failing) > 0
    assert all(any(case["message"] in card for card in page.texts(cards)) for case in failing)
    assert page.texts(f"{cards} .merged, {cards} .run, .point.merged") == []
    assert page.texts(".sweep .point")
    assert "Subpasses merge up to" not in page.find("main").text
    assert "cannot be trusted" in page.find("#ship").text


def test_a_first_subpass_that_nothing_joins_is_not_drawn_as_merged(page, tmp_path):
    metrics = {
        "merge_subpasses": ["geometry", "light"],
        "merge_statuses": ["merged", "insufficient_storage"],
        "merge_descriptions": ["", ""],
        "merge_indices": [0, 1],
    }
    report("html", write(tmp_path, results({"Merge.gbuffer_pass/subpass": {"metrics": metrics}})))
    page.open(tmp_path / "report.html")
    assert (page.texts(".run b"), page.texts(".run .merged")) == (["geometry", "light"], [])


def test_markdown_says_what_is_legal(tmp_path):
    changes = {
        "Merge.gbuffer_pass/subpass": {"status": "warn", "rule_id": "merging"},
        "Msaa.lighting/subpass_4x": FAIL | {"basis": "contract"},
        "Tile.render_area/dynamic_offset": FAIL,
    }
    report("html", write(tmp_path, results(changes)))
    lines = (tmp_path / "report.md").read_text().splitlines()
    warning, example = (line for line in lines if "legal" in line)
    assert warning.startswith("- Counting on merged subpasses (legal): 1 warning")
    assert "Msaa.lighting/subpass_4x" in example


def test_a_report_links_to_its_fleet_only_if_it_has_one(page, site):
    page.open(site / "report.html")
    assert page.texts("header a") == []
    record = load(FORMAT_1)
    file = site / "devices/linked.html"
    file.write_text(device_page(record, advise(record), fleet="../index.html"))
    page.open(file)
    assert page.shows("header a")
    page.find("header a").click()
    assert page.browser.current_url.startswith((site / "index.html").as_uri())


def test_every_measurement_is_plotted(page, site):
    page.open(site / "measured/report.html")
    content = real_measurements()
    timed = {timing["id"] for timing in content["timings"] if timing["ms"]}
    points = [p for s in content["budget"]["sweeps"] for p in s["points"] if p["timing"] in timed]
    assert len(page.texts(".sweep .point")) == len(points)
    assert len(page.texts(".point.merged")) == sum(p["merge_status"] == "merged" for p in points)
    assert len(page.texts("#costs .ratio")) == sum(bool(cost["ratio"]) for cost in content["costs"])
    assert len(page.texts("#ledger .traffic")) == len(content["ledger"]["rows"])
    assert content["counters"][0]["name"] in page.find("#counters").text


def test_the_gate_shows_the_evidence_of_a_new_failure(page, site):
    page.open(site / "gate.html")
    assert "Blocked" in page.find("#decision").text
    assert "Pixel" in page.find(".readout .pixel").text


def hostile(value, key=""):
    """Every string that a driver or a user could have written, replaced."""
    if isinstance(value, dict):
        return {name: hostile(each, name) for name, each in value.items()}
    if isinstance(value, list):
        return [hostile(each, key) for each in value]
    is_ours = key in ("status", "basis", "blame", "clock", "verdict", "started")
    return value + HOSTILE if isinstance(value, str) and not is_ours else value


def test_hostile_strings_stay_text_in_every_output(page, tmp_path):
    merging = {f"merge_{name}": ["x"] for name in ("subpasses", "statuses", "descriptions")}
    failure = (
        FAIL
        | dict.fromkeys(("reproduce", "frame", "field", "step", "call"), "x")
        | {"metrics": merging | {"merge_indices": [0]}}
    )
    old, new = hostile(results()), hostile(results({PARITY: failure}))
    header = {key: new[key] for key in ("suite", "device")}
    folder = write(write(tmp_path / "new", new), hostile(real_measurements()) | header)
    shipped = write(tmp_path / "shipped", new | {"device": new["device"] | {"simulation": ""}})
    waivers = tmp_path / "waivers.toml"
    keys = "".join(f"{key} = {json.dumps(HOSTILE)}\n" for key in ("case", "reason", "ticket"))
    waivers.write_text(f"[[waiver]]\n{keys}expires = 2999-01-01")

    runs = [
        report("html", folder),
        report("gate", write(tmp_path / "old", old), folder, "--waivers", waivers),
        report("fleet", folder, shipped, tmp_path / "<img id=injected>\n", "--out", folder),
    ]
    assert [done.exit_code for done in runs] == [0, 1, 0]
    for done in runs:
        assert all(line.isprintable() and line[:1] != "#" for line in done.output.split("\n"))
    for name in ("report.html", "gate.html", "index.html"):
        page.open(folder / name)
        page.run("for (const each of document.querySelectorAll('details')) each.open = true")
        assert "<img id=injected" in page.find("main").text
        assert page.run("return document.getElementById('injected')") is None
    for name in ("report.md", "gate.md"):
        text = (folder / name).read_text()
        prose = re.sub(r"(?<!\\)`` .*? ``|(?s:\n```toml\n.*\n```\n$)", "", text)
        assert "&lt;img" in prose
        assert not re.search(r"<|\n# heading|@someone|(?<!\\)(\[link|`code|\| \\\[)", prose)
        assert all(line.isprintable() for line in text.split("\n"))
    assert "<img" in ElementTree.parse(folder / "junit.xml").find(".//failure").get("message")
    assert len((folder / "results.csv").read_text().splitlines()) == len(new["cases"])
    [entry] = json.loads((folder / "fleet.json").read_text())["devices"]
    assert entry["name"] == new["device"]["name"]
