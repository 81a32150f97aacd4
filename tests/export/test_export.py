"""`tileproof export`, from a frame to a program that has run."""

import json
import lzma
import re
import signal
import struct
import subprocess

import pytest
from machine import ROOT, VULKAN

REAL_BUG = "Tile.resolved_area/subpass_offset"
PLAIN = "Visibility.depth_ties/subpass"
ODD_WORDS = 'a "b" \\ ??/ */ <i>@c</i> | %s'


def test_a_real_bug_shows_on_its_driver_and_on_no_other(exports):
    frame = exports.frame_of(REAL_BUG)
    assert "wrong values on this device" in exports.export(frame, driver="lavapipe22")
    assert exports.text("repro.cpp").count("\n") < 400
    for words in ("Mesa 22", "[framebuffer-color-write-mask", "| Expected | Actual |"):
        assert words in exports.text("README.md")
    assert not re.search("imulated|engine's own|passe[sd] ", exports.text("README.md"))
    for file in exports.out.iterdir():
        assert not re.search(f"{exports.folder}|{ROOT}|/usr/", file.read_text())

    exports.build()
    wrong = exports.run(driver="lavapipe22")
    assert wrong.returncode == 1
    assert re.search(r"WRONG attachment 0 \w+ at .*: expected \d+ to \d+, got \d+", wrong.stdout)
    exports.assert_passes_under_validation()
    assert exports.run("0", driver="swiftshader").returncode == 0
    assert exports.run("1").returncode == 2


def test_the_shaders_assemble_to_the_words_in_the_program(exports):
    exports.export(exports.frame_of("Shader.float_controls/subpass_specials_f16"))
    arrays = re.findall(r"/\* (\S+) \*/ {(.*?)}", exports.text("repro.cpp"), re.DOTALL)
    assert len(arrays) >= 2
    for name, words in arrays:
        version = re.search("; Version: (.*)", exports.text(name))[1]
        command = [VULKAN / "bin" / "spirv-as", "--preserve-numeric-ids", exports.out / name]
        module = subprocess.check_output([*command, "--target-env", f"spv{version}", "-o", "-"])
        # The header has the name of the tool.
        assert module[20:] == b"".join(struct.pack("<I", int(n)) for n in words.split(",")[5:])
    assert "void main() {" in exports.text("shader2.frag.glsl")
    assert "shaderFloat16" in exports.text("repro.cpp")
    assert "shaderSignedZeroInfNanPreserveFloat16" in exports.text("repro.cpp")


def test_a_passing_frame_keeps_its_ways_and_asks_only_for_what_they_need(exports):
    frame = exports.frame_of("Engine.occlusion_queries/subpass_precise_1x")
    edited = json.loads(frame.read_text().replace("attachment 0", json.dumps(ODD_WORDS)[1:-1]))
    ways = {"buffers": "threads", "constants": "push_template", "compiling": "saved_cache"}
    edited["recording"] = {"ways": ways}
    frame.write_text(json.dumps(edited))
    assert "passes on this device" in exports.export(frame)
    assert (
        "| Vulkan 1.1, VK_KHR_create_renderpass2, VK_KHR_push_descriptor, occlusionQueryPrecise |"
        in exports.text("README.md")
    )
    assert "std::thread recorder_2(" in exports.text("repro.cpp")

    exports.build()
    exports.assert_passes_under_validation()
    assert f"right {ODD_WORDS} red" in exports.run().stdout
    assert "WRONG query" in exports.run(fault="precise_query_is_boolean").stdout
    lesser = exports.run(fault="minimum_vulkan_1_1")
    assert (lesser.returncode, "Cannot run" in lesser.stdout) == (2, True)


@pytest.mark.parametrize(
    ("fault", "case", "words", "code"),
    [
        ("crash_in_compile", "Msaa.post_process_subpass/subpass_4x", "SIGSEGV", -signal.SIGSEGV),
        ("device_lost", "Visibility.self_read/subpass_1x_rgba8", "VK_ERROR_DEVICE_LOST", 1),
        ("hang_always", PLAIN, "hung for 2 s in vkWaitForFences", 1),
    ],
)
def test_a_driver_that_breaks_down_gives_a_whole_program(exports, fault, case, words, code):
    assert words in exports.export(exports.frame_of(case), "--timeout", 2, fault=fault)
    assert "# Simulated: " in exports.text("README.md")
    assert words in exports.text("README.md")
    exports.build()
    assert exports.run(fault=fault).returncode == code
    healthy = exports.run()
    assert (healthy.returncode, "\nright " in healthy.stdout) == (0, True)


def result_folder(exports, **members):
    proof = {"text": ODD_WORDS, "keeps_picture": True, "failing_frames": 3, "random_frames": 20}
    cause = {
        "title": "Anything",
        "needs": ["depth_test"],
        "remedies": ["path.sampled"],
        "proofs": {"path.sampled": proof},
        "frame": "causes/1.json",
        "cases": [PLAIN],
        "symptom": "wrong_values",
        "paths": {},
        "message": "",
        "rule_id": "copy",
        "rule": "",
        "seconds": 1,
    }
    folder = exports.folder / "results"
    frames = [
        folder / name
        for name in (
            "causes/1.json",
            "images/Visibility.depth_ties.subpass/frame.json",
            "causes/2.json",
        )
    ]
    for frame in frames:
        frame.parent.mkdir(parents=True, exist_ok=True)
        frame.write_bytes(exports.frame_of(PLAIN).read_bytes())
    whole = {"format": 1, "run": "", "finished": True, "seconds": 1, "experiments": 1}
    whole |= {"causes": [cause | members], "unexplained": []}
    (folder / "causes.json").write_text(json.dumps(whole))
    return frames


def test_the_workaround_is_that_of_the_frames_own_cause(exports):
    *its_own, other = result_folder(exports)
    for frame in its_own:
        exports.export(frame)
        assert r"\<i\>\@c\</i\> \| %s. This keeps the picture. 3 failing" in exports.text(
            "README.md"
        )
    exports.export(other)
    assert "None has been looked for" in exports.text("README.md")


def test_a_failure_that_comes_and_goes_is_tried_until_it_shows(exports):
    fault = "rare_readback_corruption"
    frame, *_ = result_folder(exports, rate={"failures": 1, "tries": 10})
    assert "wrong values on this device" in exports.export(frame, fault=fault)
    exports.build()
    wrong = exports.run(fault=fault)
    assert wrong.returncode == 1
    assert int(re.search(r"FAIL: .* in try (\d+)", wrong.stdout)[1]) > 1
    assert "PASS: 0 wrong values in try 100" in exports.run().stdout


@pytest.mark.parametrize("name", ["README.md", "repro.cpp", "shader1.vert.spvasm"])
def test_a_users_file_is_never_replaced(exports, name):
    exports.out.mkdir()
    (exports.out / name).write_text("mine")
    done = exports.attempt(exports.frame_of(PLAIN))
    assert (done.returncode, "not written by tileproof" in done.stderr) == (2, True)
    assert [(file.name, file.read_text()) for file in exports.out.iterdir()] == [(name, "mine")]


def test_only_an_earlier_exports_shaders_are_removed(exports):
    exports.export(exports.frame_of(REAL_BUG))
    assert (exports.out / "shader3.comp.spvasm").exists()
    (exports.out / "shader9.glsl").write_text("mine")
    exports.export(exports.frame_of(PLAIN))
    assert not (exports.out / "shader3.comp.spvasm").exists()
    assert exports.text("shader9.glsl") == "mine"


@pytest.mark.parametrize(
    ("case", "fault", "code", "words"),
    [
        ("Parity.phone_sized/subpass", None, 2, "`tileproof explain` shrinks"),
        ("Merge.single_subpass/sampled", "tiler_merges_single_subpass", 2, "only a claim"),
        ("Visibility.depth_ties/tile_image", None, 3, "VK_EXT_shader_tile_image"),
    ],
)
def test_what_cannot_be_exported_is_refused_with_the_reason(exports, case, fault, code, words):
    done = exports.attempt(exports.frame_of(case), fault=fault)
    assert (done.returncode, words in done.stderr) == (code, True), done.stderr
    assert not exports.out.exists()


def test_the_report_warns_of_an_engines_own_shaders(exports):
    bundle = exports.folder / "engine.bundle"
    bundle.write_bytes(
        lzma.decompress((ROOT / "tests/lab/format_1/engine-glsl.bundle.xz").read_bytes())
    )
    exports.export(exports.frame_of("Parity.scene/sampled_overlap", "--layout", bundle))
    assert "hold an engine's own shaders" in exports.text("README.md")


def test_a_file_that_is_no_frame_is_bad_input(exports):
    done = exports.attempt(ROOT / "README.md")
    assert (done.returncode, "README.md" in done.stderr) == (2, True)
