"""A failure's pictures and pixel values in Chromium, on results that the runner has just made."""

import base64
import json
import re
import shutil
import zlib

import jsonschema
import numpy as np
import pytest
from machine import ROOT, results_in, tileproof
from OpenImageIO import UINT8, ImageBuf
from reports.folders import FORMAT_1, report, write
from selenium.webdriver import ActionChains

SAMPLES = "Tile.generated/subpass_seed_48"
RUNS = {
    SAMPLES: {"driver": "lavapipe22"},
    "Msaa.lighting/subpass_4x_in_pass": {"fault": "fetch_always_sample_zero"},
    "Parity.scene/subpass_overlap": {"fault": "fetch_tile_corner"},
    "RoundTrip.every_field/subpass_highp": {"fault": "unorm8_scaled_by_256"},
    "Precision.fetched_depth/subpass_d32": {"fault": "fetch_depth_as_16_bits"},
    "LoadStore.clear_is_even/subpass_a1rgb5": {"fault": "clear_dithered"},
}
# Chooses each pixel as a click would, and gives the red rows and the notes that it then shows.
VISIT = """
    const [name, pixels] = arguments, of = CASES.find((each) => each.name === name);
    const viewer = new Viewer(of.pictures, DATA.windows[of.values], [0, 0], of.absent);
    const {readout} = viewer;
    document.body.append(viewer.root);
    const red = getComputedStyle(document.querySelector(".tag.fail"));
    return (async () => {
      while (!readout.root.firstChild) await new Promise((next) => setTimeout(next));
      const seen = [];
      for (const pixel of pixels) {
        await readout.show(...pixel);
        const rows = [...readout.root.querySelectorAll("tbody tr")]
          .filter((row) => getComputedStyle(row.lastChild).color === red.color)
          .map((row) => [row.closest("table").querySelector("th"), ...row.cells]);
        const text = (each) => each.textContent;
        const notes = [...readout.root.querySelectorAll("p")];
        seen.push([rows.map((row) => row.map(text)), notes.map(text)]);
      }
      return seen;
    })();"""


@pytest.fixture(scope="module")
def failure(tmp_path_factory):
    """The folder, with its report, of a run of one case."""
    folders = {}

    def run(name):
        if name not in folders:
            folders[name] = tmp_path_factory.mktemp("run")
            tileproof("run", "--filter", name, "--out", folders[name], **RUNS[name])
            report("html", folders[name])
        return folders[name]

    return run


def first_failure(folder):
    return next(case for case in results_in(folder)["cases"] if case["status"] == "fail")


def picture(folder, name):
    return ImageBuf(str(folder / first_failure(folder)["images"][name])).get_pixels(UINT8)


def pixels(folder, *, red, most=200):
    """Spread over the whole picture."""
    is_red = (picture(folder, "difference") == (255, 40, 40)).all(axis=2)
    found = [(int(x), int(y)) for y, x in np.argwhere(is_red == red)]
    return found[:: len(found) // most + 1]


def visit(page, folder, chosen):
    page.open(folder / "report.html")
    return dict(zip(chosen, page.run(VISIT, first_failure(folder)["name"], chosen), strict=True))


def changed_copy(folder, to, change):
    shutil.copytree(folder, to)
    file = to / first_failure(to)["values"]
    values = json.loads(file.read_text())
    change(values["wrong"])
    file.write_text(json.dumps(values))
    report("html", to)
    return to


@pytest.mark.parametrize("name", RUNS)
def test_each_red_pixel_shows_values_outside_their_range_and_no_other_pixel_does(
    page, failure, name
):
    folder = failure(name)
    red = visit(page, folder, pixels(folder, red=True))
    assert red
    for rows, _ in red.values():
        assert rows
        for _, _, allowed, actual in rows:
            ends = [float(end.split()[0]) for end in allowed.split(" to ")]
            assert not ends[0] <= float(actual.split()[0]) <= ends[-1]
    for rows, notes in visit(page, folder, pixels(folder, red=False)).values():
        assert rows == []
        assert notes[0].endswith(("within tolerance", "unchecked"))


@pytest.mark.parametrize("name", RUNS)
def test_the_schema_describes_the_values(failure, name):
    schema = json.loads((ROOT / "docs/results.schema.json").read_text())["$defs"]["value_window"]
    values = json.loads((failure(name) / first_failure(failure(name))["values"]).read_text())
    jsonschema.validate(values, schema)
    assert values.keys() == schema["properties"].keys()


@pytest.mark.parametrize("name", list(RUNS)[:5])
def test_the_first_pixel_reads_as_the_message_does(page, failure, name):
    case = first_failure(failure(name))
    sample, allowed, actual = re.search(
        r"\)( sample \d)?: (?:expected )?(.*), (?:got|now) ([^;]*)", case["message"]
    ).groups()
    [(rows, _)] = visit(page, failure(name), [tuple(case["metrics"]["first_pixel"])]).values()
    heading, _, *shown = next(row for row in rows if case["message"].startswith(f"{row[1]} "))
    assert heading == rows[0][0] == (f"Wrong in{sample}" if sample else "Wrong")
    numbers = [
        [float(each) for each in re.findall(r"-?\d[\d.e-]*", " ".join(texts))]
        for texts in (shown, (allowed, actual))
    ]
    assert numbers[0] == pytest.approx(numbers[1], rel=1e-6)


def test_red_pixels_outside_the_window_and_in_other_samples_show_their_own_values(page, failure):
    folder = failure(SAMPLES)
    expected, actual = picture(folder, "expected"), picture(folder, "actual")
    seen = visit(page, folder, pixels(folder, red=True))
    assert any(x > 16 for x, _ in seen)
    assert len({frozenset(row[0] for row in rows) for rows, _ in seen.values()}) > 1
    for (x, y), (rows, _) in seen.items():
        pictured = [row[2:] for row in rows if row[:2] == ["Wrong in sample 3", "attachment 0 red"]]
        was, now = expected[y, x, 0], actual[y, x, 0]
        assert pictured == ([[str(was), str(now)]] if was != now else [])


def test_a_value_that_is_not_ideal_but_within_tolerance_is_not_red(page, failure):
    folder = failure("RoundTrip.every_field/subpass_highp")
    window = json.loads((folder / first_failure(folder)["values"]).read_text())
    differing = {
        (window["x"] + i % window["width"], window["y"] + i // window["width"])
        for lane in window["lanes"]
        for i, pair in enumerate(zip(lane["expected"], lane["actual"], strict=True))
        if pair[0] != pair[1]
    }
    tolerated = list(differing - set(pixels(folder, red=True, most=10**6)))
    assert tolerated
    assert not any(rows for rows, _ in visit(page, folder, tolerated).values())


def test_released_values_open_and_none_is_red(page, tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    report("html", folder)
    seen = visit(page, folder, pixels(folder, red=True))
    assert seen
    for rows, notes in seen.values():
        assert rows == []
        assert "does not record which values are wrong" in notes[1]


@pytest.mark.parametrize(
    ("kept", "words"), [(1, "no room for this pixel's wrong values"), (2, "no room for 3 more")]
)
def test_a_red_pixel_says_when_its_values_were_cut(page, failure, tmp_path, kept, words):
    def cut(wrong):
        del wrong["blocks"][kept:]

    folder = changed_copy(failure(SAMPLES), tmp_path / "run", cut)
    first, *others = visit(page, folder, pixels(folder, red=True)).values()
    assert (len(first[0]), len(first[1])) == (4, 1)
    assert {len(rows) for rows, _ in others} == {kept - 1}
    assert all("no room" in notes[1] for _, notes in others)
    assert any(words in notes[1] for _, notes in others)


def test_values_too_large_for_the_page_lose_their_last_blocks(page, failure, tmp_path):
    noise = base64.b64encode(np.random.default_rng(1).bytes(75_000)).decode()

    def swell(wrong):
        wrong["blocks"] += [{"first_pixel": 9999, "last_pixel": 9999, "size": 0, "data": noise}] * 9

    folder = changed_copy(failure(SAMPLES), tmp_path / "run", swell)
    report("fleet", folder, "--out", tmp_path / "site")
    [file] = (tmp_path / "site/devices").glob("*.html")
    assert 100_000 < file.stat().st_size < 300_000
    page.open(file)
    assert all(rows for rows, _ in page.run(VISIT, SAMPLES, pixels(folder, red=True)))


def test_pictures_too_large_for_the_page_take_no_room_from_other_failures(page, tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    for name in ("actual", "expected"):
        with (folder / first_failure(folder)["images"][name]).open("ab") as file:
            file.write(name.encode().ljust(4_700_000))
    report("html", folder)
    assert (folder / "report.html").stat().st_size < 500_000
    page.open(folder / "report.html", address="#case=Tile.resolved_area/subpass_to_the_corner")
    assert "no room for" in page.find(".cause .facts").text
    assert page.find("#list .pixel").text.endswith("wrong")


@pytest.mark.parametrize(
    "data",
    [b"not zlib", zlib.compress(b"1234"), zlib.compress(bytes(10**8))],
    ids=["garbage", "short", "huge"],
)
def test_damaged_wrong_values_are_said_to_be(page, failure, tmp_path, data):
    def damage(wrong):
        wrong["blocks"][0]["data"] = base64.b64encode(data).decode()

    page.open(changed_copy(failure(SAMPLES), tmp_path / "run", damage) / "report.html")
    page.find(".pixel")
    assert "damaged" in page.find(".readout").text


def test_floats_read_as_numpy_reads_them(page, failure):
    page.open(failure(SAMPLES) / "report.html")
    read = "return arguments[0].map((code) => Values.textOf(code, {labels: [], ...arguments[1]}))"
    for kind, codes in {
        np.float16: np.array(
            [0, 1, 0x3FF, 0x400, 0x3C01, 0x7BFF, 0x7C00, 0x8000, 0xC500], np.uint16
        ),
        np.float32: np.array([1, 0x3F7FFFFF, 0x3F800001, 0xFF800000, 0xC2F70000], np.uint32),
    }.items():
        lane = {"exponent_bits": np.finfo(kind).nexp, "mantissa_bits": np.finfo(kind).nmant}
        texts = page.run(read, codes.tolist(), lane)
        assert np.array(list(map(float, texts)), kind).tobytes() == codes.tobytes()
    assert page.run(read, [0x7C1], {"exponent_bits": 5, "mantissa_bits": 6}) == ["NaN (0x7c1)"]


def test_the_gate_shows_the_wrong_values_too(page, failure, tmp_path):
    content = results_in(failure(SAMPLES))
    content["run"] |= {"id": "baseline", "started": "2020-01-01T00:00:00Z"}
    content["cases"][0]["status"] = "pass"
    report("gate", write(tmp_path / "old", content), failure(SAMPLES), "--out", tmp_path)
    page.open(tmp_path / "gate.html", address=f"#case={SAMPLES}")
    assert page.find("#list .wrong th").text == "Wrong in sample 3"


def test_the_slider_shows_the_side_that_it_names(page, failure):
    folder = failure(SAMPLES)
    page.open(folder / "report.html")
    page.find(".readout table")
    page.set(".zoom", 100)
    colour = """
        const canvas = document.querySelector("canvas"), [x, y] = arguments[0];
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(canvas, -32 * x - 16, -32 * y - 16);
        return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)];"""
    x, y = first_failure(folder)["metrics"]["first_pixel"]
    left, right = (x, y), (x + 10, y)
    assert page.run(
        "return document.querySelector('.wipe').parentNode.innerText.split(/\\s+/)"
    ) == [
        "Expected",
        "Actual",
    ]
    for position, names in {0: ["expected"], 50: ["expected", "actual"], 100: ["actual"]}.items():
        page.set(".wipe", position)
        assert page.texts(".cause .sides span") == [name.title() for name in names]
        for at, name in ((left, names[0]), (right, names[-1])):
            assert (
                picture(folder, "expected")[at[::-1]].tolist()
                != picture(folder, "actual")[at[::-1]].tolist()
            )
            assert page.run(colour, at) == picture(folder, name)[at[::-1]].tolist()


def test_a_click_beside_a_tiny_red_pixel_takes_it(page, failure):
    folder = failure("Parity.scene/subpass_overlap")
    page.open(folder / "report.html", 360, 740)
    page.find(".readout table")
    canvas = page.find(".cause figure:nth-child(2) canvas")
    page.run("arguments[0].scrollIntoView()", canvas)
    height, width, _ = picture(folder, "difference").shape
    scale = min(canvas.size["width"] / width, canvas.size["height"] / height)
    x, y = pixels(folder, red=True)[-1]
    offset = round((x + 0.5 - width / 2) * scale) + 3, round((y + 0.5 - height / 2) * scale)
    ActionChains(page.browser).move_to_element_with_offset(canvas, *offset).click().perform()
    page.until(lambda: page.texts(".cause .pixel") == [f"Pixel ({x}, {y}) wrong"])


@pytest.mark.parametrize(("width", "height"), [(320, 568), (360, 740), (800, 600), (1280, 720)])
def test_the_wrong_value_is_in_view_with_either_picture(page, failure, width, height):
    page.open(failure("Parity.scene/subpass_overlap") / "report.html", width, height)
    page.find(".readout table")
    for figure in (1, 2):
        canvas = f".cause figure:nth-child({figure}) canvas"
        page.run("arguments[0].scrollIntoView()", page.find(canvas))
        assert page.shows(canvas)
        assert page.shows(".cause .wrong td:last-child")
    assert page.run("return document.documentElement.scrollWidth") <= width
