"""Frames of every path, way of recording and kind of operation, as programs."""

import pytest
from machine import tileproof

pytestmark = pytest.mark.exports

PATHS = ["sampled", "subpass", "dynamic", "local_read", "raster_order", "tile_image"]
CASES = [
    *(f"Visibility.self_read/{path}_1x_rgba8" for path in PATHS),
    *(f"Recording.habits/subpass_{each}" for each in ["classic", "retained", "gpu_driven"]),
    *(f"Recording.habits/local_read_{each}" for each in ["threaded", "latest", "templated"]),
    "Recording.dispatch_in_parts/subpass_1x",
    "Engine.occlusion_queries/subpass_boolean_4x",
    "Multiview.occlusion_query/dynamic",
    "Msaa.render_to_single_sampled/subpass_4x",
    "Subresource.transfers/subpass_level_and_layer",
    "Shader.versions/subpass_v1_4",
    "Shader.versions/subpass_v1_6",
]
# A device that has what lavapipe lacks, or that lacks what it has.
DEVICES = {"raster_order": "tiler_256", "tile_image": "tile_image", "classic": "noncoherent_memory"}


def listed(pattern):
    return tileproof("list", "--filter", pattern).stdout.split()


def pytest_generate_tests(metafunc):
    if "case" in metafunc.fixturenames:
        metafunc.parametrize("case", CASES + listed("Recording.one_way/*"))


def test_a_healthy_driver_passes_in_silence(exports, case):
    fault = next((device for word, device in DEVICES.items() if word in case), None)
    assert "passes on this device" in exports.export(exports.frame_of(case), fault=fault)
    exports.build()
    exports.compile("clang++", "-fsyntax-only")
    exports.assert_passes_under_validation(fault)
    assert exports.run(driver="swiftshader").returncode in (0, 2)


@pytest.mark.parametrize(
    ("fault", "witness"),
    [
        ("query_copy_writes_32_bits", "Engine.occlusion_queries/subpass_precise_1x"),
        ("negative_queried_lod_wraps", "Shader.textures/subpass_fragment_plain"),
        ("render_to_single_sampled_load_lost", "Msaa.render_to_single_sampled/subpass_4x"),
        ("wait_times_out", "Visibility.self_read/subpass_1x_rgba8"),
    ],
)
def test_a_faulty_driver_fails(exports, fault, witness):
    exports.export(exports.frame_of(witness), "--timeout", 5, fault=fault)
    exports.build()
    assert exports.run(fault=fault).returncode == 1
    assert exports.run().returncode == 0


def test_the_validation_would_see_a_missing_barrier(exports):
    exports.export(exports.frame_of("Tile.resolved_area/subpass_offset"))
    source = exports.text("repro.cpp").replace("nullptr, src_access,", "nullptr, src_access & 0,")
    (exports.out / "repro.cpp").write_text(source)
    exports.build()
    with pytest.raises(AssertionError, match="SYNC-HAZARD"):
        exports.assert_passes_under_validation()
