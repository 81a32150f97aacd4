"""Finding a case on the device's page and the gate's: searches, links and the history."""

import pytest
from reports.folders import FAIL, PARITY, cause, explained, failures, gate, report, results, write

LAST = "Tile.resolved_area/raster_order_unaligned"
ODD = "Extra.case/a b&c=d#e+f%20"
STATUSES = {
    "Extra.fail/subpass": FAIL,
    "Extra.flake/subpass": FAIL | {"status": "flake"},
    "Extra.crash/subpass": FAIL | {"status": "crash", "message": "the render pass failed to end"},
    "Extra.timeout/subpass": FAIL | {"status": "timeout"},
    "Extra.warn/subpass": {"status": "warn", "message": "a draw was skipped"},
    "Extra.skip/subpass": {"status": "skip", "message": "a query failed"},
    ODD: {},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    report("html", write(folder / "device", results(STATUSES)), "--out", folder)
    gate(folder, results(), results(failing=lambda traits: True), "--out", folder)
    return folder


def open_cases(page):
    return page.texts("#list > [open] > summary code")


def shows_case(page, name):
    return open_cases(page) == [name] and page.shows("#list > [open] > summary")


def view(page):
    return page.find("#search").get_property("value"), page.texts("#count"), open_cases(page)


@pytest.mark.parametrize("file", ["report.html", "gate.html"])
@pytest.mark.parametrize("width", [1280, 360])
def test_a_case_far_down_the_list_has_an_address(page, site, file, width):
    page.open(site / file)
    assert LAST not in page.texts("#list summary code")
    page.open(site / file, width, address=f"#case={LAST}")
    assert shows_case(page, LAST)
    page.browser.refresh()
    page.until(lambda: shows_case(page, LAST))


@pytest.mark.parametrize("file", ["report.html", "gate.html"])
def test_a_search_and_an_opened_case_survive_a_reload_and_back_undoes_each(page, site, file):
    page.open(site / file)
    views = [view(page)]
    page.find("#search").send_keys("Tile.size path:subpass")
    views.append(view(page))
    for row in (1, 2):
        page.find(f"#list > :nth-child({row}) > summary").click()
    assert page.address == "#search=Tile.size%20path:subpass&case=Tile.size/subpass_15x17"
    page.browser.refresh()
    page.until(lambda: shows_case(page, "Tile.size/subpass_15x17"))
    views.append((*views[1][:2], ["Tile.size/subpass_1x1"]))
    assert view(page)[:2] == views[1][:2] != views[0][:2]
    for earlier in reversed(views):
        page.browser.back()
        page.until(lambda earlier=earlier: view(page) == earlier)


def test_closing_a_case_takes_it_from_the_address(page, site):
    page.open(site / "report.html", address=f"#search=parity&case={PARITY}")
    page.find("#list > [open] > summary").click()
    assert (page.address, open_cases(page)) == ("#search=parity", [])


def test_a_cell_has_an_address_and_back_returns_to_the_table(page, site):
    page.open(site / "report.html")
    cell = "td.cell a[href='#search=group:Parity%20path:dynamic']"
    own = ["Parity.scene/dynamic_gallery", "Parity.scene/dynamic_overlap"]
    page.find(cell).click()
    for _ in range(2):
        page.until(lambda: page.texts("#list summary code") == own and page.shows("#list"))
        page.browser.refresh()
    page.browser.back()
    page.until(lambda: page.shows(cell) and view(page)[0] == "")


def test_a_link_works_again_from_its_own_address(page, site):
    page.open(site / "report.html")
    for _ in range(2):
        page.run("scrollTo(0, 0)")
        page.find(".paths a").click()
        page.until(lambda: page.shows("#search"))


def test_the_case_chosen_within_a_cause_survives_a_reload(page, site):
    page.open(site / "gate.html")
    choice = page.find("#cause-0 option:last-child")
    name = choice.get_property("value")
    choice.click()
    page.browser.refresh()
    page.until(lambda: page.shows("#cause-0 select"))
    assert page.texts("#cause-0 dd a") == [name]
    page.browser.back()
    page.until(lambda: page.texts("#cause-0 dd a") != [name])


def test_any_name_makes_an_address_and_an_unknown_one_is_said_to_be(page, site):
    page.open(site / "report.html", address="#search=a%20b%26c")
    page.open(site / "report.html", address=page.find("#list dd a").get_property("hash"))
    assert shows_case(page, ODD)
    page.open(site / "report.html", address="#case=<b>Gone.case%")
    assert page.texts("#no-such-case") == ["This page has no case <b>Gone.case%."]
    assert page.shows("#no-such-case")


def test_each_advice_link_opens_its_own_case(page, tmp_path):
    rounded = FAIL | {"basis": "contract", "rule_id": "packed_bits", "field": "class"}
    changes = {
        "Reuse.occlusion_becomes_shadow/dynamic_4x": rounded,
        "Parity.scene/sampled_overlap": FAIL,
        "Tile.size/local_read_1x1": {"status": "warn", "rule_id": "half_range"},
        "Tile.size/local_read_15x17": {"status": "warn", "rule_id": "half_range"},
    }
    content = results(changes, failing=lambda traits: "msaa" in traits)
    names = [name for name in failures(content) if "Parity" not in name]
    report(
        "html",
        write(tmp_path, explained(content, cause(names[:1], "blit"), cause(names[1:], "msaa"))),
    )
    page.open(tmp_path / "report.html")
    page.run("for (const each of document.querySelectorAll('#avoid details')) each.open = true")
    opened = {}
    for link in page.browser.find_elements("css selector", "#avoid a[href^='#case=']"):
        link.click()
        page.until(lambda: len(open_cases(page)) == 1 and page.shows("#list > [open] > summary"))
        [opened[link.text]] = open_cases(page)
    assert opened == {
        "sampled": "Parity.scene/sampled_overlap",
        "Packed bits in UNORM channels": "Reuse.occlusion_becomes_shadow/dynamic_4x",
        "Very smooth highlights": "Tile.size/local_read_1x1",
    }
    page.browser.find_element("link text", "Blit").click()
    page.until(lambda: page.shows("#cause-1 .remedies"))


def test_search_takes_the_words_for_each_status(page, site):
    page.open(site / "report.html")
    statuses_of_words = {
        "failed,failing,failures": {"fail", "flake", "crash", "timeout"},
        "fail": {"fail"},
        "passed,pass": {"pass"},
        "skipped,skip": {"skip"},
        "warnings,warn": {"warn"},
        "crashed,crashes": {"crash"},
        "flaky,flakes": {"flake"},
        "timed out,timeout,timed-out,hung": {"timeout"},
    }
    for words, statuses in statuses_of_words.items():
        for word in words.split(","):
            for search in (word, word.upper(), f"Is:{word.title()}", f"{word} group:extra"):
                page.set("#search", search)
                assert set(page.texts("#list .tag")) == statuses, search


def test_a_phrase_or_a_quoted_word_is_searched_as_text(page, site):
    page.open(site / "report.html")
    for search, status in {"render pass failed": "crash", '"skipped"': "warn"}.items():
        page.set("#search", search)
        assert page.texts("#list .tag") == [status]
