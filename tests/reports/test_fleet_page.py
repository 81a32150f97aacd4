"""The fleet's page in Chromium."""

from contextlib import chdir
from pathlib import Path

import pytest
from reports.fleets import FLAKE, MALI, fleet, fleet_json, never_opened, night
from reports.folders import FAIL, PARITY, again, cause, explained, results, write
from selenium.webdriver.support.select import Select

NAMES = "#fleet tbody th a"
GPUS = ".gpu a"
PIXEL = {"brand": "google", "model": "Pixel 8", "soc": "Tensor G3", "build": "AP4A", "kernel": "5"}
NEEDS = ("stencil", "discard", "centroid", "depth_bias")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    many = results({f"Extra.{need}/subpass": FAIL for need in NEEDS}, name="GPU 11")
    many = explained(many, *(cause([f"Extra.{need}/subpass"], need) for need in NEEDS))
    pixel = {"name": "GPU 2", "driver_version": 1 << 22}
    for day, content in enumerate(
        [
            results(**pixel) | {"host": PIXEL},
            results(**pixel, failing=lambda traits: traits["path"] == "subpass") | {"host": PIXEL},
            results({PARITY: FLAKE}, **pixel) | {"host": PIXEL},
            results(name="GPU 2", driver_version=2 << 22),
            results(
                name="GPU 9", failing=lambda traits: "render_area" in traits, needs=["render_area"]
            ),
            results(name="GPU 10", failing=lambda traits: traits["path"] != "subpass"),
            many | {"host": PIXEL | {"model": "Pixel 7"}},
        ],
        start=11,
    ):
        night(folder, day, content)
    for number in range(6):
        (folder / f"farm/silent-{number}").mkdir()
    # Search sees folders, and pytest numbers its own, so the page must not have their names.
    with chdir(folder):
        fleet(Path())
    return folder


@pytest.fixture
def shown(page, site):
    page.open(site / "out/index.html")
    return page


def test_the_fleet_sorts_and_opens_a_gpus_drivers(shown):
    shown.find("thead th:nth-child(1) button").click()
    assert shown.texts(NAMES) == ["GPU 2", "GPU 9", "GPU 10", "GPU 11"]
    shown.find("thead th:nth-child(4) button").click()
    shown.find("thead th:nth-child(4) button").click()
    assert shown.texts(NAMES) == ["GPU 10", "GPU 9", "GPU 11", "GPU 2"]
    shown.find("[data-opens^=drivers]").click()
    assert shown.texts(".earlier a") == ["llvmpipe 1.0.0"]
    shown.find(".earlier a").click()
    assert "is safe on sampled" in shown.find("#safe").text


def test_a_gpu_tells_of_its_unsafe_driver(shown):
    assert shown.texts(".verdict:has(.others)") == ["Safe\n1 other driver not safe on a path"]
    assert shown.find("td.elsewhere").get_attribute("data-path") == "subpass"
    assert shown.find("#unsafe").text == "not safe on 2 devices"
    shown.find("#unsafe").click()
    shown.find("#fleet tbody[hidden]")
    assert shown.texts(GPUS) == ["GPU 10", "GPU 2"]


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("subpass unsafe", ["GPU 2", "llvmpipe 1.0.0"]),
        ("subpass:unsafe", ["GPU 2", "llvmpipe 1.0.0"]),
        ("path:subpass Not safe", ["GPU 2", "llvmpipe 1.0.0"]),
        ("dynamic unsafe", ["GPU 10"]),
        ("dynamic needs a workaround", ["GPU 9"]),
        ("safe", ["GPU 2"]),
        ("render_area", ["GPU 9"]),
        ("pixel 8", ["GPU 2", "llvmpipe 1.0.0"]),
        ("day-16", ["GPU 10"]),
        ("nothing(", []),
    ],
)
def test_search_finds_by_path_state_and_words(shown, words, names):
    shown.set("#search", words)
    assert sorted(shown.texts(NAMES)) == names


def test_the_menus_search_too(shown):
    Select(shown.find("#state")).select_by_visible_text("Not safe")
    Select(shown.find("#path")).select_by_value("dynamic")
    assert shown.texts(GPUS) == ["GPU 10"]
    Select(shown.find("#path")).select_by_value("subpass")
    assert shown.texts(GPUS) == ["GPU 2"]


@pytest.mark.parametrize("words", [*NEEDS, "tensor g3", "silent-5"])
def test_search_opens_what_it_matches(shown, words):
    shown.set("#search", words)
    assert words in shown.find("main").text.lower()
    shown.set("#search", "")
    assert shown.texts(".about") == []


def test_the_history_and_the_phone_are_shown(shown, site):
    shown.find("[data-opens^=drivers]").click()
    last_good, first_bad, first_good, bad, rate = shown.texts(
        ".history .course tr:nth-child(2) td"
    )[1:]
    assert [text[-6:] for text in (last_good, first_bad, first_good)] == [
        "day-11",
        "day-12",
        "day-14",
    ]
    assert (bad, rate) == ("1 of 4", "25%\n1 of 4")
    assert "google Pixel 8" in shown.find(".earlier th").text
    shown.find(".earlier button").click()
    assert "Pixel 8, Tensor G3, build AP4A, 5" in shown.find(".about.open").text
    assert "33%" in shown.find(".about.open .course").text
    assert [PIXEL] in [entry["hosts"] for entry in fleet_json(site)["devices"]]


def test_back_and_reloading_keep_the_view(page, site):
    def view():
        scroll = page.run("return [scrollY, frame.scrollLeft, frame.scrollTop]")
        return page.find("#search").get_attribute("value"), page.texts("tbody > tr"), scroll

    page.open(site / "out/index.html", 360, 400)
    page.set("#search", "gpu")
    for selector in ["thead th:nth-child(1) button"] * 2 + [
        "[data-opens^=drivers]",
        ".earlier button",
    ]:
        page.run("arguments[0].click()", page.find(selector))
    page.run("scrollTo(0, 250); frame.scrollTo(40, 120)")
    before = view()
    assert before[2] == [250, 40, 120]
    page.run("arguments[0].click()", page.find(".earlier a"))
    page.find("#safe")
    page.browser.back()
    assert view() == before
    page.browser.refresh()
    assert view() == before


def test_open_details_fit_a_narrow_window(page, site):
    page.open(site / "out/index.html", 360, 740)
    page.set("#search", "tensor")
    page.run("frame.scrollTo(200, 0)")
    box = page.run("return arguments[0].getBoundingClientRect()", page.find(".about.open div"))
    assert 0 <= box["left"] < box["right"] <= 360


def test_a_report_links_to_the_fleet(shown):
    shown.find(NAMES).click()
    shown.find("a#fleet").click()
    assert shown.find("table#fleet").is_displayed()


def with_layout(**layout):
    content = results()
    content["suite"]["layout"] |= layout
    return content


@pytest.mark.parametrize(
    ("one", "other", "difference"),
    [
        (results(device_id=1), results(device_id=0xBEEF), "beef"),
        (results(), with_layout(hash="abcd" * 16), "abcdabcd"),
        (with_layout(name="x" * 50), with_layout(name="x" * 50 + "y"), "xy"),
        (results(simulation="x" * 30), results(simulation="x" * 30 + "y"), "xy"),
        (never_opened(results()), never_opened(results()), "day-02"),
        (results(**MALI), results(**MALI, driver_info="Build 77"), "Build 77"),
        (
            results(**MALI, driver_version=1 << 22),
            results(**MALI, driver_version=1 << 22 | 1),
            "0x400001",
        ),
        (results(name="GPU (LLVM 15)"), results(name="GPU (LLVM 16)"), "16)"),
        (results(driver_info="a b"), results(driver_info="a  b"), ""),
    ],
)
def test_no_two_rows_look_alike(page, tmp_path, one, other, difference):
    write(tmp_path / "farm/day-01", again(one, 1))
    write(tmp_path / "farm/day-02", again(other, 1))
    fleet(tmp_path)
    page.open(tmp_path / "out/index.html")
    page.run("document.querySelector('[data-opens^=drivers]')?.click()")
    marks = page.run(
        "return [...document.querySelectorAll('.driver')]"
        ".map((row) => [...row.querySelectorAll('.mark')].map((each) => each.innerText).join())"
    )
    assert len(set(marks)) == 2
    assert difference in " ".join(page.texts(".mark"))


@pytest.mark.parametrize(
    ("names", "rows"),
    [
        (["Mali-G52 MC2", "Mali-G52"], ["Mali-G52 MC2"]),
        (
            ["Mali-G52 MC2", "Mali-G52", "Mali-G52 MC4"],
            ["Mali-G52", "Mali-G52 MC2", "Mali-G52 MC4"],
        ),
        (["GPU (LLVM 15)", "GPU (LLVM 16)"], ["GPU (LLVM 16)"]),
    ],
)
def test_one_gpu_is_one_row(page, tmp_path, names, rows):
    for day, name in enumerate(names, 1):
        night(tmp_path, day, results(**MALI | {"name": name}, driver_version=day << 22))
    assert sorted(entry["name"] for entry in fleet(tmp_path)[1]) == sorted(names)
    page.open(tmp_path / "out/index.html")
    assert page.texts(GPUS) == rows == [gpu["name"] for gpu in fleet_json(tmp_path)["gpus"]]
