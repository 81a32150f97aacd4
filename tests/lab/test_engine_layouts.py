"""Real engines' G-buffers on real drivers, and whose fault a failure is."""

import fcntl
import re
import tomllib
from pathlib import Path

import pytest
from known_bugs import is_waived
from lab.lab_tools import LAYOUTS, built, cases, edited, run, sweep, with_manifest, written
from lab.random_layouts import rich_layout
from machine import results_in, shared_folder, tileproof

# Each runs the generated functions of its layout first, and then its own.
ENGINES = ["bevy-functions", "urp-functions", "cocos-functions"]
EXAMPLES = sorted(path.stem for path in (LAYOUTS / "examples").glob("*.toml"))
SAMPLE = "RoundTrip.every_field/subpass_highp:RoundTrip.*_storage*:RoundTrip.own_*:*overlap"
SAMPLE += ":*class_in_depth/subpass*:Engine.*/subpass*-*/dynamic*:*/local*:*/raster*:*/tile*"
LARGE_ON_ONE_PATH = "*-*.phone_sized*/[!s]*:*.phone_sized*/sampled"
ROUND_TRIP = "--filter", "RoundTrip.*/sampled_highp"
BUGS = tomllib.loads(Path(__file__).with_name("engine_bugs.toml").read_text())["bug"]


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = shared_folder(tmp_path_factory)

    def bundle_of(name):
        with (folder / f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            made = folder / f"{name}.bundle"
            return made if made.exists() else built(LAYOUTS / f"examples/{name}.toml", folder)

    return bundle_of


def accused(folder):
    failures = cases(folder, "fail")
    assert {case["blame"] for case in failures} == {"layout"}
    return {
        (case.get("function"), field)
        for case in failures
        for field in case["metrics"].get("wrong_fields", [])
    }


@pytest.mark.parametrize("name", [*ENGINES, "custom"])
def test_an_engine_passes(example, tmp_path, name):
    result = run(example(name), tmp_path, "--filter", SAMPLE)
    assert result.returncode == 0, result.stdout + result.stderr
    assert {"RoundTrip", "Parity"} <= {c["name"].split(".")[0] for c in cases(tmp_path, "pass")}


@pytest.mark.layouts
@pytest.mark.parametrize("driver", ["lavapipe26", "swiftshader"])
@pytest.mark.parametrize("name", [*EXAMPLES, "khronos-subpasses"])
def test_a_shipped_layout_meets_only_the_drivers_known_bugs(example, tmp_path, name, driver):
    bundle = example(name) if name in EXAMPLES else built(LAYOUTS / f"{name}.toml", tmp_path)
    validate = ["--validate"] if driver == "lavapipe26" else []
    result = run(bundle, tmp_path, *validate, "--filter", LARGE_ON_ONE_PATH, driver=driver)
    lacks_snorm = driver == "swiftshader" and "snorm" in name
    assert result.returncode in ((3,) if lacks_snorm else (0, 1)), result.stdout + result.stderr
    failing = [case for status in ("fail", "crash", "flake") for case in cases(tmp_path, status)]
    assert {case["blame"] for case in failing} <= {"driver"}
    assert "too coarse" not in str(cases(tmp_path, "skip"))
    assert "frames_too_coarse" not in str(cases(tmp_path, "pass"))
    unwaived = {
        case["name"].split("/")[0] for case in failing if not is_waived(driver, case["name"])
    }
    # Its bug after a pass with no colour reaches more paths where the light is not at location 0.
    assert unwaived <= ({"Engine.depth_pre_pass"} if driver == "lavapipe26" else set())


@pytest.mark.parametrize("name", [*ENGINES, "custom"])
def test_a_fault_in_fetching_is_the_drivers(example, tmp_path, name):
    run(example(name), tmp_path, "--filter", "RoundTrip.on_chip/subpass", fault="fetch_tile_corner")
    [case] = cases(tmp_path, "fail")
    assert case["blame"] == "driver"
    assert '"engine_functions": true' not in (tmp_path / "results" / case["frame"]).read_text()


def test_a_class_that_does_not_reach_depth_is_the_drivers_fault(example, tmp_path):
    wanted = "--filter", "*class_in_depth/subpass_1x"
    run(example("bevy-functions"), tmp_path, *wanted, fault="depth_output_ignored")
    [case] = cases(tmp_path, "fail")
    assert (case["blame"], case["field"]) == ("driver", "class as depth")


def test_one_changed_bit_of_a_custom_field_is_the_drivers_fault(tmp_path):
    keys = "attachments.g = 'R8G8B8A8_UNORM'\n"
    keys += "fields.own = { at = 'g.a', encoding = 'custom', error = 1 }"
    bundle = built(written(tmp_path / "own.toml", keys), tmp_path)
    run(bundle, tmp_path, "--filter", "RoundTrip.on_chip/subpass", fault="fetch_loses_alpha_bit")
    [case] = cases(tmp_path, "fail")
    assert (case["blame"], case["field"]) == ("driver", "own")


@pytest.mark.parametrize("index", [6, 9, *sweep([0, 1, 2, 3, 4, 5, 7, 8])])
def test_an_engines_bug_is_caught_and_is_not_the_devices(tmp_path, index):
    bug = BUGS[index]
    bundle = built(edited(tmp_path, bug["example"], bug["old"], bug["new"]), tmp_path)
    assert run(bundle, tmp_path, *ROUND_TRIP).returncode == 1
    # A round trip cannot say which of its two functions is wrong.
    function = None if bug["example"] == "custom" else bug["function"]
    assert (function, bug["field"]) in accused(tmp_path)


@pytest.mark.parametrize("index", [8, *sweep([0, 1, 2, 3, 4, 5, 6, 7, 9])])
def test_nor_is_it_the_devices_in_a_bundle_with_no_generated_functions(tmp_path, index):
    bug = BUGS[index]
    bundle = built(edited(tmp_path, bug["example"], bug["old"], bug["new"]), tmp_path)
    bundle.write_bytes(with_manifest(bundle.read_bytes(), lambda it: it.pop("generated_programs")))
    run(bundle, tmp_path, "--filter", "RoundTrip.*/s*_highp:Parity.scene/*overlap")
    assert {case["blame"] for case in cases(tmp_path, "fail")} == {"layout"}


@pytest.mark.parametrize(
    ("old", "new", "function"),
    [
        ("(normal), smoothness, by_class", "(normal), by_class, smoothness", "pack"),
        ("smoothness = gbuffer1.b;\n  by_class", "by_class = gbuffer1.b;\n  smoothness", "unpack"),
    ],
)
def test_a_failure_in_the_light_names_every_wrong_field(tmp_path, old, new, function):
    bundle = built(edited(tmp_path, "engine-glsl", old, new), tmp_path)
    result = run(bundle, tmp_path, "--filter", "Parity.scene/subpass_overlap")
    assert accused(tmp_path) == {(function, "smoothness"), (function, "shared")}
    assert f"{function} is wrong for shared, smoothness" in result.stdout
    assert "no verdict on the device" in result.stdout
    few = "--only", "cost", "--size", "64x64", "--rounds", 6, "--frames", 1
    assert tileproof("measure", "--layout", bundle, *few, "--out", tmp_path / "m").returncode == 0
    functions = results_in(tmp_path / "results")["suite"]["users_layout"]["functions"]
    assert functions[function] == f"{function}_surface"


def own_engine(folder, fields, code, functions="pack = 'pack'", target="R8G8B8A8_UNORM"):
    written(folder / "own.glsl", code)
    keys = f"attachments.g = '{target}'\nengine = {{ source = 'own.glsl', {functions} }}\n"
    return built(written(folder / "own.toml", f"{keys}[fields]\n{fields}"), folder)


@pytest.mark.parametrize(
    ("field", "code"),
    [
        ("v = 'g.rgb'", "vec3 v, out vec4 g) { g = vec4(v == vec3(1.0) ? vec3(0.0) : v, 0.0)"),
        (
            "v = { at = 'g.r + g.g + g.b', role = 'depth' }",
            "float v, out vec4 g) { g = vec4(uvec4(v * 16777216.0) >> uvec4(0, 8, 16, 0) & 255u)"
            " / 255.0",
        ),
    ],
    ids=["white", "depth_of_1"],
)
def test_a_function_that_breaks_only_at_an_end_is_caught(tmp_path, field, code):
    run(own_engine(tmp_path, field, f"void pack({code}; }}"), tmp_path, *ROUND_TRIP)
    assert accused(tmp_path) == {("pack", "v")}


UNPACK, BOTH = "unpack = 'unpack'", "pack = 'pack', unpack = 'unpack'"
IN_FLOATS = """
    void unpack(vec4 g, out uint id, out float v) {
      id = uint(g.r * (255.0 / 32.0) + 1.0 / 255.0);
      v = (g.r - float(id) * (32.0 / 255.0)) * (255.0 / 31.0);
    }"""
RAW_NORMAL = "void unpack(vec4 g, out vec3 n) { n = g.rgb * 2.0 - 1.0; }"
RAW_NORMAL_XY = """
    void unpack(vec4 g, out vec3 n) {
      n.xy = g.rg * 2.0 - 1.0;
      n.z = sqrt(clamp(1.0 - dot(n.xy, n.xy), 0.0, 1.0));
    }"""
SRGB = """
    void pack(vec3 c, out vec4 g) {
      c = clamp(c, 0.0, 1.0);
      vec3 bent = 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055;
      g = vec4(mix(bent, c * 12.92, step(c, vec3(0.0031308))), 0.0);
    }
    void unpack(vec4 g, out vec3 c) {
      c = mix(pow((g.rgb + 0.055) / 1.055, vec3(2.4)), g.rgb / 12.92, step(g.rgb, vec3(0.04045)));
    }"""
HEMISPHERE = """
    void pack(vec3 n, out vec4 g) {
      vec2 p = n.xy / (abs(n.x) + abs(n.y) + n.z);
      g = vec4(p.x + p.y, p.x - p.y, 0.0, 0.0) * 0.5 + 0.5;
    }
    void unpack(vec4 g, out vec3 n) {
      vec2 p = vec2(g.r + g.g - 1.0, g.r - g.g);
      n = normalize(vec3(p, 1.0 - abs(p.x) - abs(p.y)));
    }"""
# A layout's fields, its code and functions, its target, and the edit that makes the code wrong.
IDIOMS = {
    "bits_in_floats": (
        "class = 'g.r[5..7]'\nv = 'g.r[0..4]'",
        *(IN_FLOATS, UNPACK, "R8_UNORM", ("/ 31.0", "/ 31.25")),
    ),
    "ten_bits": (
        "v = 'g.b'",
        "void unpack(vec4 g, out float v) { v = g.b; }",
        *(UNPACK, "A2B10G10R10_UNORM_PACK32", ("g.b", "g.b * (1023.0 / 1024.0)")),
    ),
    "raw_normal": (
        "v = { at = 'g.rgb', encoding = 'normal', role = 'normal' }",
        *(RAW_NORMAL, UNPACK, "R8G8B8A8_UNORM", ("2.0", "(255.0 / 128.0)")),
    ),
    "raw_normal_xy": (
        "v = { at = 'g.rg', encoding = 'normal_xy', role = 'normal' }",
        *(RAW_NORMAL_XY, UNPACK, "R8G8_UNORM", ("sqrt", "")),
    ),
    "srgb": (
        "v = { at = 'g.rgb', curve = 'sRGB' }",
        *(SRGB, BOTH, "R8G8B8A8_UNORM", ("vec3(2.4)", "vec3(2.2)")),
    ),
    "hemisphere": (
        "v = { at = 'g.rg', encoding = 'custom', value = 'direction', range = [0, 1], error = 1 }",
        *(HEMISPHERE, BOTH, "R8G8B8A8_UNORM", ("g.r - g.g", "g.g - g.r")),
    ),
}


@pytest.mark.parametrize("name", ["bits_in_floats", "ten_bits", *sweep([*IDIOMS][2:])])
def test_an_idiom_passes_and_a_slip_in_it_does_not(tmp_path, name):
    fields, code, functions, target, slip = IDIOMS[name]
    for folder, source in (("right", code), ("wrong", code.replace(*slip))):
        (tmp_path / folder).mkdir()
        bundle = own_engine(tmp_path / folder, fields, source, functions, target)
        result = run(bundle, tmp_path / folder, "--filter", "RoundTrip.*/sampled_highp:*/*overlap")
        assert result.returncode == (folder == "wrong"), result.stdout
    assert {field for _, field in accused(tmp_path / "wrong")} == {"v"}


def test_a_layout_too_coarse_for_a_picture_skips_it_and_still_shows_a_fault(tmp_path):
    keys = "attachments = { a = 'R8G8B8A8_UNORM', n = 'R4G4B4A4_UNORM_PACK16' }\n"
    keys += "fields = { albedo = 'a.rgb', normal = 'n.rg' }"
    bundle = built(written(tmp_path / "coarse.toml", keys), tmp_path)
    wanted = "--filter", "Banding.own_normals/subpass_lower"
    run(bundle, tmp_path, *wanted)
    assert [case["lacks"]["kind"] for case in cases(tmp_path, "skip")] == ["precision"]
    run(bundle, tmp_path, *wanted, "--overwrite", fault="draws_nothing")
    assert [case["blame"] for case in cases(tmp_path, "fail")] == ["driver"]


def test_a_repack_that_loses_a_custom_field_is_caught(tmp_path):
    fields = "own = { at = 'g.r[0..3]', encoding = 'custom', error = 0.04 }\n"
    fields += "shadow = { at = 'g.r[4..7]', written = 'ambient' }"
    code = """
        float code(float x) { return floor(clamp(x, 0.0, 1.0) * 15.0 + 0.5); }
        void pack(float own, out vec4 g) { g = vec4(code(own) / 255.0); }
        void repack(float own, float shadow, out vec4 g) { g = vec4(code(shadow) * 16.0 / 255.0); }
        void unpack(vec4 g, out float own, out float shadow) {
          uint bits = uint(g.r * 255.0 + 0.5);
          own = float(bits & 15u) / 15.0;
          shadow = float(bits >> 4) / 15.0;
        }"""
    functions = "pack = 'pack', unpack = 'unpack', repack = 'repack'"
    run(own_engine(tmp_path, fields, code, functions), tmp_path, *ROUND_TRIP)
    assert accused(tmp_path) == {("repack", "own")}


def test_what_a_call_never_reaches_is_no_obstacle(tmp_path):
    code = """
        layout(binding = 0) uniform sampler2D detail;
        layout(binding = 1) uniform View { float time; float gain; } view;
        float shade(float v, float unused, bool is_detailed) {
          if (is_detailed && texture(detail, vec2(0.5)).r < 0.5) discard;
          return v * view.gain;
        }
        void pack(float v, out vec4 g) { g = vec4(shade(v, view.time, false)); }"""
    bundle = own_engine(tmp_path, "v = 'g.r'", code, "pack = 'pack', constants.gain = 1.0")
    assert run(bundle, tmp_path, *ROUND_TRIP).returncode == 0


def test_a_drivers_rare_fault_is_never_the_engines(example, tmp_path):
    wanted = "--filter", "Filter.keeps_byte/s*:LoadStore.split/s*", "--jobs", 1
    run(example("cocos-functions"), tmp_path, *wanted, fault="rare_readback_corruption")
    assert {case["blame"] for case in cases(tmp_path, "fail") + cases(tmp_path, "flake")} == {
        "driver"
    }


@pytest.mark.parametrize("seed", [2, 5, *sweep([0, 1, 3, 4, *range(6, 24)])])
def test_a_rich_random_layout_passes(tmp_path, seed):
    bundle = built(written(tmp_path / "rich.toml", rich_layout(seed)), tmp_path)
    result = run(bundle, tmp_path, "--filter", SAMPLE.replace("subpass_highp", "subpass*"))
    assert result.returncode == 0, result.stdout + result.stderr + rich_layout(seed)


PACKED_ROUGHNESS = "attachments.g = 'R32_UINT'\nfields.roughness = 'g.r[0..9]'\nprecisions = []"


@pytest.mark.parametrize("seed", [None, *sweep(range(8))])
def test_a_driver_with_real_half_precision_is_not_blamed(tmp_path, seed):
    keys = PACKED_ROUGHNESS if seed is None else rich_layout(seed)
    keys = re.sub("precisions = .*", "precisions = ['mediump']", keys)
    bundle = built(written(tmp_path / "half.toml", keys), tmp_path)
    wanted = "--filter", "Precision.lighting/sampled*:RoundTrip.every_field/sampled*"
    result = run(bundle, tmp_path, *wanted, fault="mediump_is_16_bits")
    assert result.returncode == 0, result.stdout + keys
