"""An engine's wrong function is no verdict on a device, unless another driver gets it right."""

import json

import pytest
from reports.fleets import MALI, fleet, fleet_json, index, night
from reports.folders import (
    FAIL,
    PARITY,
    PATHS,
    gate,
    only,
    report,
    results,
    sections,
    with_layout,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.record import load

FUNCTIONS = {"pack": "Put", "unpack": "Take"}
OWN = [f"Parity.scene/{path}_gallery" for path in PATHS]
CRASH = {"status": "crash", "blame": "layout", "rule_id": "renders"}
SKIPPED = {name: {"status": "skip"} for name in OWN}
HEADLINE = "layout's unpack function Take is wrong for occlusion and smoothness"
SUSPECT = "compiler is the suspect"


def wrong(function, *fields):
    blame = {"blame": "layout", "rule_id": "engine_functions", "function": function}
    return FAIL | blame | {"field": "lighting", "metrics": {"wrong_fields": fields}}


SWAPPED = dict.fromkeys(OWN, wrong("unpack", "occlusion")) | {
    OWN[-1]: wrong("unpack", "smoothness")
}


def run(changes=None, **device):
    return with_layout(results(changes, **device), functions=FUNCTIONS)


def advice_on(folder, content):
    return advise(load(write(folder, content)))


def test_every_output_names_the_function_and_all_its_fields(tmp_path):
    fields = [f"<field_number_{number}_of_many>" for number in range(40)]
    folder = write(tmp_path, run(SWAPPED | {"RoundTrip.every_field/a": wrong("pack", *fields)}))
    texts = [report("html", folder).output]
    texts += [(folder / name).read_text() for name in ("report.md", "junit.xml", "report.html")]
    for text in texts:
        line = next(each for each in text.splitlines() if "pack function Put is wrong" in each)
        assert HEADLINE.removeprefix("layout's") in line
        assert all(field.strip("<>") in line for field in fields)
        assert "not safe" not in text.lower()
    assert not any(fields[0] in text for text in texts[1:])
    assert "Function: unpack\nField: lighting\nWrong fields: occlusion" in texts[2]


@pytest.mark.parametrize(
    ("functions", "failure", "headline"),
    [
        (FUNCTIONS, CRASH, "One of the layout's functions makes the driver break down"),
        ({"pack": "Put"}, CRASH, "The layout's pack function Put makes the driver break down"),
        (FUNCTIONS, wrong("pack"), "The layout's pack function Put is wrong for lighting"),
        (
            {},
            wrong("pack", "albedo"),
            "The layout's pack function is wrong for albedo, or else the driver is at fault",
        ),
    ],
)
def test_the_headline_says_no_more_than_is_known(tmp_path, functions, failure, headline):
    advice = advice_on(tmp_path, with_layout(results({PARITY: failure}), functions=functions))
    assert (advice.verdict, advice.headline, advice.ship) == ("unknown", headline, None)


def test_the_drivers_failures_keep_their_blame_beside_a_wrong_function(tmp_path):
    changed = FAIL | {"rule_id": "packed_bits"}
    advice = advice_on(tmp_path, run(SWAPPED | {"RoundTrip.every_field/subpass_highp": changed}))
    assert (advice.verdict, advice.paths_that_are("unsafe")) == ("unsafe", ["subpass"])
    assert HEADLINE in advice.headline
    assert "1 other failure, by which a path is not safe" in advice.summary


def test_a_function_that_fails_everywhere_is_told_once_and_condemns_no_device(tmp_path):
    night(tmp_path, 1, run(SWAPPED))
    # That one of the cases passes by luck vouches for nothing.
    night(tmp_path, 2, run(SWAPPED | {OWN[0]: {}}, **MALI))
    night(tmp_path, 3, run(SKIPPED, name="Skips"))
    night(tmp_path, 4, run(simulation="tiler"))
    other_layout = run(name="Other")
    other_layout["suite"]["layout"]["hash"] = "ab"
    night(tmp_path, 5, other_layout)
    done, entries = fleet(tmp_path)
    assert (done.stdout.count(HEADLINE), done.stderr) == (1, "")
    assert "It fails on 2 drivers" in index(tmp_path)
    failing = [each for each in entries if each["wrong_functions"]]
    assert [each["wrong_functions"][0]["suspect"] for each in failing] == ["function"] * 2
    for each in failing:
        assert (each["verdict"], each["avoid"], each["history"]["bad_runs"]) == ("unknown", [], 0)


@pytest.mark.parametrize(
    ("witness", "build"),
    [
        (run({"RoundTrip.every_field/a": wrong("unpack", "occlusion")}, **MALI), "a"),
        (only(run(**MALI), OWN[1].__eq__, filter=[OWN[1]]), "a"),
        (run(**MALI), "b"),
    ],
    ids=["fails elsewhere", "ran one case", "another build"],
)
def test_a_driver_that_was_not_put_to_the_same_test_vouches_for_nothing(tmp_path, witness, build):
    night(tmp_path, 1, witness, build=build)
    night(tmp_path, 2, run(SWAPPED), build="a")
    done, entries = fleet(tmp_path)
    assert (HEADLINE in done.output, SUSPECT in done.output) == (True, False)
    assert [each["history"]["bad_runs"] for each in entries] == [0, 0]


def test_a_driver_on_which_alone_it_fails_is_the_suspect_and_went_bad(tmp_path):
    night(tmp_path, 1, run({OWN[0]: {"status": "skip"}}, driver_version=1 << 22))
    night(tmp_path, 2, run(SWAPPED, driver_version=2 << 22))
    done, entries = fleet(tmp_path)
    [entry] = [each for each in entries if each["driver"] == "2.0.0"]
    assert (entry["verdict"], entry["recommended_path"]) == ("unknown", None)
    assert entry["wrong_functions"] == [
        {
            "function": "unpack",
            "name": "Take",
            "fields": ["occlusion", "smoothness"],
            "cases": 5,
            "example": OWN[0],
            "suspect": "compiler",
            "passes_on": [{"name": entry["name"], "driver": "1.0.0"}],
        }
    ]
    history = fleet_json(tmp_path)["gpus"][0]["history"]
    assert [history[key]["driver"] for key in ("last_good", "first_bad")] == ["1.0.0", "2.0.0"]
    [page] = (tmp_path / "out/devices").glob("*-2-0-0-*")
    for text in (done.output, index(tmp_path), page.read_text()):
        assert SUSPECT in text
        assert "undefined behaviour" in text


@pytest.mark.parametrize(
    ("earlier", "later", "verdict"),
    [({}, SWAPPED, "unknown"), (SWAPPED, SWAPPED, "unknown"), (SWAPPED, {}, "safe")],
    ids=["found later", "found by both", "cleared"],
)
def test_it_stands_until_a_later_build_passes_and_no_driver_is_its_own_witness(
    tmp_path, earlier, later, verdict
):
    night(tmp_path, 1, run(earlier), build="a")
    night(tmp_path, 2, run(later), build="b")
    done, [entry] = fleet(tmp_path)
    assert (entry["verdict"], HEADLINE in done.output) == (verdict, bool(later))
    assert SUSPECT not in done.output


@pytest.mark.parametrize(
    ("old", "new", "suspects", "blocks"),
    [
        (run(driver_info="old"), run(SWAPPED), [None, "compiler"], True),
        (run(SWAPPED, driver_info="old"), run(), ["compiler", None], False),
        (run(SWAPPED, driver_info="old"), run(SWAPPED), ["function", "function"], False),
        (run(), run(SWAPPED), [None, "function"], True),
        (run(simulation="tiler"), run(SWAPPED), [None, "function"], True),
        (run(SKIPPED, driver_info="old"), run(SWAPPED), [None, "function"], True),
    ],
    ids=["broke", "mended", "both", "one driver", "simulated", "skipped"],
)
def test_the_gate_blocks_and_names_the_suspect(tmp_path, old, new, suspects, blocks):
    done = gate(tmp_path, old, new)
    data = json.loads((tmp_path / "new/gate.json").read_text())
    sides = (data[role]["wrong_functions"] for role in ("baseline", "candidate"))
    assert [each[0]["suspect"] if each else None for each in sides] == suspects
    assert (done.exit_code, HEADLINE in done.output) == (blocks, True)
    assert {each["function"] for each in data["blocking"]} == ({"unpack"} if blocks else set())
    for name in ("gate.md", "gate.html"):
        assert (SUSPECT in (tmp_path / "new" / name).read_text()) == ("compiler" in suspects)


@pytest.mark.parametrize("now", [wrong("pack", "occlusion"), wrong("unpack", "occlusion", "class")])
def test_a_known_wrong_function_hides_no_other(tmp_path, now):
    done = gate(tmp_path, run(SWAPPED), run(SWAPPED | {PARITY: now}))
    assert sections(done)["BLOCKS Known failures that got worse"] == 1
