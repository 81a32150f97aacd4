"""The faults of large, long and transient passes do their damage, no other, and in valid Vulkan."""

import json
import subprocess

import numpy as np
import pytest
from machine import BUILD, RUNNER, environment, results_in
from tileproof_lab.simulation import LAYER, VALIDATION

WIDTH, HEIGHT = 1024, 1024
SEAM_X, SEAM_Y = 832, 832  # Of the painter's 104 bits per pixel.
NEVER, LESS, GREATER, ALWAYS = 0, 1, 4, 7
FLAT, HOLES, POSITION, FETCH = range(4)
LOAD, CLEAR = "pass 0", "pass 1"
WHOLE = (0, 0, WIDTH, HEIGHT)
LAST_BIN = (SEAM_X, SEAM_Y, WIDTH, HEIGHT)
PATCH = (64, 64, 128, 128)


def above_the_validator(fault):
    return environment(fault=fault) | {
        "VK_INSTANCE_LAYERS": f"{LAYER}:{VALIDATION}",
        "VK_ADD_LAYER_PATH": f"{BUILD / 'layer'}:{BUILD / 'validation'}",
    }


def draw(byte, box=WHOLE, z=0.5, shader=FLAT, test=ALWAYS, write=1, stencil=ALWAYS, mask=15):
    corners = [2 * edge / side - 1 for edge, side in zip(box, (WIDTH, HEIGHT) * 2, strict=True)]
    numbers = [*corners, *[byte / 255] * 4, z, shader, test, write, stencil, mask]
    return " ".join(map(str, ["draw", *numbers]))


def paint(fault, script, size=(WIDTH, HEIGHT), lifetime="transient", recording="plain"):
    done = subprocess.run(
        [BUILD / "tests/layer/layer_painter", *map(str, size), lifetime, recording],
        input="\n".join([CLEAR, *script]).encode(),
        env=above_the_validator(fault),
        capture_output=True,
    )
    # The validator writes to standard output too.
    complaint = done.stdout[:2000].decode("latin-1")
    assert (done.returncode, len(done.stdout)) == (0, size[0] * size[1] * 4), complaint
    return np.frombuffer(done.stdout, np.uint8).reshape(size[1], size[0], 4)


def damage(fault, script, **options):
    """The box around the pixels that the fault changes."""
    changed = paint(fault, script, **options) != paint(None, script, **options)
    rows, columns = np.nonzero(changed.any(axis=2))
    return (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) if rows.size else None


def test_the_validator_watches_the_painter():
    with pytest.raises(AssertionError, match="loadOp-parameter"):
        paint("draws_nothing", ["pass 77"], size=(16, 16))


def idle(count):
    return [draw(0, (0, 0, 0, 0))] * count


NEAR, FAR = draw(10, PATCH, z=0.2, test=LESS), draw(20, z=0.6, test=LESS)
COARSE_DEPTH = {
    "coarse_depth_keeps_direction": [NEAR, draw(30, PATCH, z=0.9, test=GREATER)],
    "coarse_depth_outlives_reversal": [NEAR, draw(30, PATCH, z=0.9, test=GREATER), FAR],
    "coarse_depth_ignores_discard": [draw(10, PATCH, z=0.2, test=LESS, shader=HOLES), FAR],
    "coarse_depth_ignores_stencil": [draw(10, PATCH, z=0.2, test=LESS, stencil=NEVER), FAR],
    "coarse_depth_outlives_clear": [NEAR, "clear_depth", FAR],
}


@pytest.mark.parametrize(
    ("fault", "script", "box"),
    [
        ("bin_seam", [draw(10)], (SEAM_X, 0, SEAM_X + 1, HEIGHT)),
        ("last_bin_loads_neighbour", [draw(10, (0, 0, SEAM_X, HEIGHT)), LOAD], LAST_BIN),
        (
            "tile_signature_ignores_alpha",
            [LOAD, draw(10, mask=8), draw(20, (0, 0, 512, HEIGHT))],
            (512, 0, WIDTH, HEIGHT),
        ),
        ("draw_culled_from_last_bin", [*idle(31), draw(10)], LAST_BIN),
        ("bin_store_leaks_depth_state", [draw(10), FAR], (SEAM_X, 0, WIDTH, HEIGHT)),
        ("frag_coord_relative_to_bin", [draw(10, shader=POSITION)], LAST_BIN),
        ("readback_skips_low_strips", [draw(10)], (0, 512, WIDTH, HEIGHT)),
        ("readback_stops", [draw(10)], (0, 512, WIDTH, HEIGHT)),
        *[
            (fault, script, PATCH)
            for fault, script in COARSE_DEPTH.items()
            if "discard" not in fault
        ],
        (
            "coarse_depth_ignores_discard",
            COARSE_DEPTH["coarse_depth_ignores_discard"],
            (65, *PATCH[1:]),
        ),
    ],
)
def test_a_fault_of_large_frames_spares_a_small_one(fault, script, box):
    assert damage(fault, script) == box
    assert damage(fault, script, size=(256, 256)) is None


@pytest.mark.parametrize(
    ("fault", "script", "box"),
    [
        ("draw_culled_from_last_bin", [*idle(31), draw(10)], LAST_BIN),
        ("frag_coord_relative_to_bin", [draw(10, shader=POSITION)], LAST_BIN),
        ("bin_store_leaks_depth_state", [draw(10), FAR], (SEAM_X, 0, WIDTH, HEIGHT)),
        ("coarse_depth_outlives_clear", COARSE_DEPTH["coarse_depth_outlives_clear"], PATCH),
        ("vertices_truncated", [draw(10, (64.55, 64, 128, 128))], (64, 64, 65, 128)),
        ("junk_in_dont_care,junk_from_undefined_layout,round_down", [NEAR, LOAD, FAR], None),
    ],
)
def test_a_fault_does_the_same_to_a_frame_that_is_recorded_as_an_engine_does(fault, script, box):
    assert damage(fault, script, recording="engine") == box


def test_both_recordings_give_one_picture():
    script = [NEAR, FAR, "clear_depth", draw(0, PATCH, shader=FETCH), LOAD, NEAR]
    assert (paint(None, script, recording="engine") == paint(None, script)).all()


def test_coarse_depth_forgets_the_last_submission():
    # The far draw comes first, so only an occluder from the submission before could cull it.
    script = [FAR, draw(10, PATCH, z=0.2, test=LESS, mask=1)]
    assert damage("coarse_depth_ignores_discard", script, recording="engine") is None


@pytest.mark.parametrize("fault", COARSE_DEPTH)
def test_coarse_depth_keeps_its_other_rules(fault):
    for other, script in COARSE_DEPTH.items():
        # Culling the old way spoils any reversal.
        if fault != other and (fault, other) != (
            "coarse_depth_keeps_direction",
            "coarse_depth_outlives_reversal",
        ):
            assert damage(fault, script) is None, other


@pytest.mark.parametrize(
    ("fault", "draws", "last"),
    [
        ("draw_dropped_late", 192, draw(10, PATCH)),
        ("flush_loses_unstored_depth", 101, draw(10, PATCH, z=0.9, test=LESS)),
        ("state_change_missed_late", 129, draw(10, PATCH, mask=1)),
        ("constants_missed_late", 128, draw(10, PATCH)),
    ],
    ids=lambda value: str(value).split()[0],
)
def test_a_fault_of_long_passes_spares_one_that_is_a_draw_shorter(fault, draws, last):
    assert damage(fault, [draw(20), *idle(draws - 2), last]) == PATCH
    assert damage(fault, [draw(20), *idle(draws - 3), last]) is None


@pytest.mark.parametrize(
    ("fault", "fetched"),
    [("transient_input_lost", [0, 0, 0, 0]), ("transient_fetch_loses_low_bit", [77, 77, 77, 76])],
)
def test_a_fault_of_transient_images_spares_others(fault, fetched):
    script = [draw(77), draw(0, shader=FETCH)]
    assert (paint(fault, script, size=(16, 16)) == fetched).all()
    assert (paint(fault, script, size=(16, 16), lifetime="kept") == 77).all()


def test_no_work_is_done_and_yet_the_waits_end():
    assert not paint("draws_nothing", [draw(10)], size=(16, 16)).any()


def test_rounding_by_position_takes_both_neighbours_and_keeps_exact_codes():
    assert set(np.unique(paint("round_by_position", [draw(10.1)]))) == {10, 11}
    assert (paint("round_by_position", [draw(255)]) == 255).all()


@pytest.mark.parametrize(("left", "box"), [(64.55, (64, 64, 65, 128)), (64.5625, None)])
def test_vertices_are_truncated_to_a_sixteenth(left, box):
    assert damage("vertices_truncated", [draw(10, (left, 64, 128, 128))]) == box


def test_thousands_of_draws_are_followed():
    faults = (
        "overlap_reads_old_value,vertices_truncated,junk_in_dont_care,coarse_depth_ignores_stencil"
    )
    dots = [
        draw(i % 256, (i % 64, i // 64, i % 64 + 1, i // 64 + 1), test=LESS) for i in range(2048)
    ]
    assert (
        damage(faults, [*dots, *[draw(0, PATCH, shader=FETCH)] * 300, draw(0, shader=FETCH)])
        is None
    )


def frame(path, *, width, samples=1, area=None):
    """A pass that clears, then clears a rectangle, and resolves if it is multisampled."""
    image = {"format": "R8G8B8A8_UNORM", "size": [width, 24]}
    images = [image | {"name": "target", "samples": samples}]
    box = {"x": 8, "y": 4, "width": width - 16, "height": 9}
    clear = {"view": "target", "area": box, "value": [1, 0, 0, 1]}
    step = {"name": "band", "outputs": ["target"], "commands": [{"clear": clear}]}
    target = {"view": "target", "load": "clear", "store": "store", "clear": [0, 0, 1, 1]}
    if samples > 1:
        images.append(image | {"name": "resolved"})
        step["resolves"] = [{"from": "target", "to": "resolved"}]
        target["store"] = "dont_care"
    views = [{"name": image["name"], "image": image["name"]} for image in images]
    operation = {"attachments": [target], "steps": [step]} | ({"area": area} if area else {})
    plan = {"images": images, "views": views, "operations": [{"pass": operation}]}
    return {"kind": "tileproof frame", "format": 1, "path": path, "plan": plan}


@pytest.mark.parametrize("path", ["subpass", "local_read"])
@pytest.mark.parametrize(
    ("fault", "samples", "narrow", "wide"),
    [
        ("bin_seam", 1, 1056, 1057),
        ("bin_seam", 4, 768, 769),
        ("last_bin_resolves_a_row_down", 4, 768, 800),
        ("clear_rect_stops_at_seam", 1, 1064, 1065),
        ("render_area_rounded_to_bins", 1, 1060, 1061),
    ],
)
def test_bins_shrink_as_samples_grow(tmp_path, path, fault, samples, narrow, wide):
    for width, status in ((narrow, "pass"), (wide, "fail")):
        inset = {"x": 4, "y": 2, "width": width - 8, "height": 20}
        area = inset if fault == "render_area_rounded_to_bins" else None
        file, out = tmp_path / f"{width}.json", tmp_path / str(width)
        file.write_text(json.dumps(frame(path, width=width, samples=samples, area=area)))
        command = [RUNNER, "run", "--frame", file, "--out", out, "--validate"]
        done = subprocess.run(
            command, env=above_the_validator(fault), capture_output=True, text=True
        )
        assert "validation:" not in done.stderr
        assert [case["status"] for case in results_in(out)["cases"]] == [status], done.stderr
