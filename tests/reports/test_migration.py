"""Results of format 1, in the released runner's words, become the data of format 2."""

import json

import pytest
from reports.folders import (
    FAIL,
    FORMAT_1,
    gate,
    real_results,
    report,
    sections,
    stored_results,
    write,
)
from tileproof_report.advice import advise
from tileproof_report.case import Lack
from tileproof_report.record import load

OFFSET = "Tile.resolved_area/subpass_offset"
WRONG = "class is wrong after the geometry stage at 5 of 720 pixels; first at (3, 4): expected 1"
ROUNDED = f"{WRONG}; the channel was rounded to a neighbouring code, which is legal"
OUTPUT = "A covered sample that passes its tests stores the shader's output"
ENGINE = "The engine's pack and unpack functions must agree with the declared layout."
VALID_USE = "The suite and every layer above the driver must use Vulkan validly."
RENDERS = "A valid frame must render."


def failure(message, rule, basis="contract", **others):
    return {"status": "fail", "basis": basis, "message": message, "rule": rule, **others}


@pytest.fixture
def upgraded(tmp_path):
    def read(name="Parity.scene/subpass_gallery", **members):
        case = {"name": name, "status": "pass", **members}
        return load(write(tmp_path, stored_results() | {"cases": [case]})).cases[name]

    return read


@pytest.mark.parametrize(("proof", "blame"), [(failure(WRONG, ENGINE), "layout"), ({}, "driver")])
def test_the_normals_of_a_wrong_function_are_the_layouts_fault(tmp_path, proof, blame):
    normals = failure("too coarse", OUTPUT, "spec", metrics={"mean_degrees": 9})
    cases = [
        {"name": "RoundTrip.before_storage/sampled_highp", "status": "pass"} | proof,
        {"name": "Normal.own_normals/subpass"} | normals,
    ]
    record = load(write(tmp_path, stored_results() | {"cases": cases}))
    assert record.cases["Normal.own_normals/subpass"].blame == blame


@pytest.mark.parametrize(
    ("step", "function"), [("geometry", "pack"), ("ambient", "unpack or repack")]
)
def test_one_shards_proof_against_a_function_explains_the_others(tmp_path, step, function):
    proof = failure(WRONG.replace("geometry", step), ENGINE)
    shards = [
        [{"name": "RoundTrip.before_storage/sampled_highp"} | proof],
        [
            {"name": "Parity.scene/subpass_gallery"} | failure("lighting is wrong when a", ENGINE),
            {"name": "Tile.size/subpass_1x1"} | failure(ROUNDED, ENGINE),
            {"name": "Decal.stacked/subpass", "status": "warn", "message": ROUNDED},
        ],
    ]
    for number, cases in enumerate(shards, 1):
        content = stored_results() | {"cases": cases}
        content["run"]["selection"] |= {"filter": [], "shard": f"{number}/2", "layout": "a.bundle"}
        write(tmp_path / str(number), content)
    advice = advise(load(tmp_path))
    assert advice.headline == f"The layout's {function} function is wrong for class"
    assert (advice.verdict, advice.warnings, len(advice.causes[0].cases)) == ("unknown", [], 3)


def test_a_stored_run_opens_whole():
    cases = load(FORMAT_1).cases
    assert [(c.name, c.status, c.message, c.rule, c.images) for c in cases.values()] == [
        (c["name"], c["status"], c["message"], c.get("rule", ""), c["images"])
        for c in stored_results()["cases"]
    ]
    case = cases[OFFSET]
    assert (case.blame, case.basis, case.rule_id) == ("driver", "spec", "untouched")
    assert (case.field, case.step, case.frame) == ("attachment 0", "paint", "")
    assert (case.topic, case.traits["render_area"]) == ("render_area", "yes")


@pytest.mark.parametrize(
    ("members", "data"),
    [
        (
            failure(WRONG, OUTPUT, "spec"),
            {"blame": "driver", "basis": "spec", "rule_id": "output", "field": "class"},
        ),
        (
            failure("normal.y changed after the main light stage at 1 of 4 pixels", OUTPUT),
            {"field": "normal", "step": "main light", "on_path": ""},
        ),
        (
            failure(
                f"failed 1 of 2 attempts: on the sampled path, {WRONG}", OUTPUT, status="flake"
            ),
            {"on_path": "sampled", "field": "class", "step": "geometry"},
        ),
        (
            failure(ROUNDED, "Packed bits must come back exactly."),
            {"blame": "driver", "basis": "contract", "rule_id": "packed_bits"},
        ),
        (failure(ROUNDED, ENGINE), {"rule_id": "packed_bits"}),
        (failure(WRONG, ENGINE), {"blame": "driver", "rule_id": "engine_functions"}),
        (
            failure(WRONG, ENGINE, name="RoundTrip.before_storage/sampled_highp"),
            {"blame": "layout", "rule_id": "engine_functions", "step": "geometry"},
        ),
        (
            failure("validation: x is wrong after this", VALID_USE),
            {"blame": "suite", "basis": None, "rule_id": "valid_use", "field": ""},
        ),
        (failure("a fault in tileproof, not the driver: x", VALID_USE), {"blame": "suite"}),
        (
            failure("vkCreateImage returned VK_ERROR_UNKNOWN", RENDERS),
            {"blame": "driver", "basis": None, "rule_id": "renders", "call": "vkCreateImage"},
        ),
        (
            failure("vkAllocateMemory returned VK_ERROR_OUT_OF_HOST_MEMORY", RENDERS),
            {"blame": "host", "rule_id": "resources", "call": "vkAllocateMemory"},
        ),
        (
            {"status": "crash", "message": "the device was lost: vkQueueSubmit returned x"},
            {"blame": "driver", "rule_id": "renders", "call": "vkQueueSubmit"},
        ),
        ({"status": "timeout", "message": "the driver hung for 60 s"}, {"blame": "driver"}),
        (
            {"status": "crash", "message": "the driver was killed (SIGKILL), perhaps for lack"},
            {"blame": "host", "rule_id": "resources"},
        ),
        ({"status": "warn", "message": ROUNDED}, {"blame": None, "rule_id": "packed_bits"}),
        ({"status": "warn", "name": "Merge.gbuffer_pass/subpass_1x"}, {"rule_id": "merging"}),
        ({"status": "warn", "name": "Normal.angular_error/a"}, {"rule_id": "nearest_code"}),
        ({"status": "warn", "name": "Precision.smooth_highlight/a"}, {"rule_id": "half_range"}),
        ({"name": "Decal.blend_equations/a"}, {"topic": "blended_decals", "rule_id": ""}),
        ({"name": "Decal.stacked/a"}, {"topic": "decals"}),
        ({"name": "Merge.same_picture/a"}, {"topic": ""}),
    ],
)
def test_sentences_and_names_become_data(upgraded, members, data):
    case = upgraded(**members)
    assert {name: getattr(case, name) for name in data} == data


def test_the_first_wrong_pixel_becomes_a_metric(upgraded):
    assert upgraded(**failure(WRONG, OUTPUT)).numbers("first_pixel") == [3, 4]


@pytest.mark.parametrize(
    ("message", "lack"),
    [
        ("the device lacks VK_EXT_shader_tile_image", ("extension", "VK_EXT_shader_tile_image")),
        ("the device lacks shaderFloat16", ("feature", "shaderFloat16")),
        ("maxColorAttachments is 4, and 8 are needed", ("limit", "maxColorAttachments", "", 8, 4)),
        ("the device has no 2x R8_UNORM attachment", ("format", "R8_UNORM", "2x MSAA")),
        ("the device cannot use R8_UNORM with blending", ("format", "R8_UNORM", "blending")),
        ("some other reason", None),
    ],
)
def test_a_skip_says_what_is_lacking(upgraded, message, lack):
    assert upgraded(status="skip", message=message).lacks == (lack and Lack(*lack))


@pytest.mark.parametrize(
    ("members", "flags"),
    [
        ({"status": "crash", "traits": {"samples": "4x"}}, {"msaa"}),
        ({"traits": {"samples": "1x", "load": "clear"}}, set()),
        ({"traits": {"format": "srgb", "area": "offset"}}, {"format.R8G8B8A8_SRGB", "render_area"}),
        ({"traits": {"decal": "write_mask"}}, {"write_mask"}),
        ({"name": "Merge.disallowed_for_pass/subpass"}, {"merging_disallowed"}),
        ({"name": "RoundTrip.before_storage/sampled_highp"}, {"before_storage"}),
        (
            {"metrics": {"options": ["format=5", "samples=1", "effect=3", "area=0", "resolve=2"]}},
            {"format.R8_UNORM", "msaa", "depth_output", "resolve_command"},
        ),
    ],
)
def test_implied_traits_get_their_new_names(upgraded, members, flags):
    assert {name for name, value in upgraded(**members).traits.items() if value == "yes"} == flags


def test_format_2_is_taken_at_its_word(tmp_path):
    case = FAIL | {"name": "Msaa.centroid/subpass", "message": "validation: x"}
    record = load(write(tmp_path, real_results() | {"cases": [case]}))
    [cause] = advise(record).causes
    assert (cause.cases[0].blame, cause.cases[0].topic) == ("driver", "")
    assert "not in the driver" not in cause.title


def test_a_baseline_of_format_1_gates_a_candidate_of_format_2(tmp_path):
    candidate = real_results()
    candidate["suite"]["build"] = "f00d"
    assert gate(tmp_path, stored_results(), candidate).exit_code == 2
    done = gate(tmp_path, stored_results(), candidate, "--allow-different-suite")
    assert (done.exit_code, sections(done)) == (0, {"note Known failures, no worse": 2})

    passing = next(case for case in candidate["cases"] if case["status"] == "pass")
    passing |= FAIL
    next(c for c in candidate["cases"] if c["name"] == OFFSET)["metrics"]["bad_pixels"] *= 2
    done = gate(tmp_path, stored_results(), candidate, "--allow-different-suite")
    assert sections(done) == {
        "BLOCKS New failures": 1,
        "BLOCKS Known failures that got worse": 1,
        "note Known failures, no worse": 1,
    }


def test_both_formats_meet_in_a_fleet(tmp_path):
    newer = real_results()
    newer["device"]["driver_version"] += 1
    report("fleet", FORMAT_1, write(tmp_path / "new", newer), "--out", tmp_path)
    old, new = json.loads((tmp_path / "fleet.json").read_text())["devices"]
    assert (old["verdict"], old["paths"], old["avoid"]) == ("unsafe", new["paths"], [])
    assert "run the suite again" in report("html", FORMAT_1, "--out", tmp_path).output
    assert "format 1. Run the suite again" in (tmp_path / "report.html").read_text()
