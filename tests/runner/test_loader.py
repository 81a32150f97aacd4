"""Drivers and layers that the loader leaves out. LD_LIBRARY_PATH chooses another loader."""

import json
import os
import shutil
import subprocess

import pytest
from machine import BUILD, DRIVERS, ROOT, RUNNER, VULKAN, results_in
from reports.folders import report

PLAIN = "RoundTrip.class_by_mask/subpass"
# Debian's, which can share a process with Debian's other drivers.
SOFTWARE = DRIVERS["lavapipe22"]
FINDS_NO_GPU = SOFTWARE.with_name(SOFTWARE.name.replace("lvp", "radeon"))
FAULT_LAYER = "VK_LAYER_TILEPROOF_fault"


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"

    def __call__(self, *arguments, **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("VK_", "TILEPROOF_"))}
        given = {
            name: ":".join(map(str, value)) if isinstance(value, list) else str(value)
            for name, value in variables.items()
        }
        command = [RUNNER, *map(str, arguments)]
        return subprocess.run(
            command, env=inherited | given, capture_output=True, text=True, check=False
        )

    def run(self, *options, **variables):
        return self("run", "--out", self.out, "--filter", PLAIN, *options, **variables)

    def file(self, name, content):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def manifest(self, library, name="gpu.json"):
        driver = {"library_path": str(library), "api_version": "1.3.0"}
        return self.file(name, json.dumps({"file_format_version": "1.0.0", "ICD": driver}).encode())

    def library(self, *options, name="libodd.so"):
        lavapipe = json.loads(SOFTWARE.read_text())["ICD"]["library_path"]
        source = ROOT / "tests/runner/odd_driver.c"
        command = ["cc", "-shared", "-fPIC", "-DVK_NO_PROTOTYPES", f'-DLAVAPIPE="{lavapipe}"']
        command += ["-idirafter", VULKAN / "include", "-o", self.folder / name, source]
        subprocess.run([*command, *options], check=True)
        return self.folder / name

    def failing_in(self, call, result="VK_ERROR_INITIALIZATION_FAILED"):
        return self.manifest(self.library(f'-DFAILING_CALL="{call}"', f"-DRESULT={result}"))

    def with_a_lost_dependency(self):
        needed = self.library("-DNO_ENTRY_POINTS", "-Wl,-soname,libgone.so", name="libgone.so")
        library = self.library("-Wl,--no-as-needed", needed)
        needed.unlink()
        return self.manifest(library)

    def of_32_bits(self):
        content = bytearray(self.library().read_bytes())
        content[4] = 1  # ELFCLASS32
        return self.file("lib32.so", content)

    def fault_layer(self, library):
        """Its folder, with this in place of its library."""
        (folder := self.folder / "layer").mkdir()
        shutil.copy(BUILD / "layer/VkLayer_tileproof_fault.json", folder)
        if library:
            shutil.copy(library, folder / "libVkLayer_tileproof_fault.so")
        return folder


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def passes(process):
    assert (process.returncode, process.stderr) == (0, ""), process.stdout


BROKEN = {
    "missing library": (lambda m: m.manifest("/absent/libmali.so"), "libmali.so: cannot open"),
    "missing dependency": (Machine.with_a_lost_dependency, "libgone.so: cannot open"),
    "missing symbol": (lambda m: m.manifest(m.library("-DMISSING_SYMBOL")), "absent_symbol"),
    "cut library": (lambda m: m.manifest(m.file("libcut.so", b"\x7fELF")), "libcut.so: file too"),
    "no driver": (lambda m: m.manifest(m.library("-DNO_ENTRY_POINTS")), "libodd.so"),
    "no instance": (lambda m: m.failing_in("vkCreateInstance"), "CreateInstance in ICD"),
    "no list": (lambda m: m.failing_in("vkEnumeratePhysicalDevices"), "EnumeratePhysicalDevices"),
    "missing manifest": (lambda m: m.folder / "absent.json", "absent.json"),
    "cut manifest": (lambda m: m.file("cut.json", b'{"ICD": {'), "cut.json"),
    "empty manifest": (lambda m: m.file("empty.json", b""), "empty.json"),
    "other manifest": (lambda m: m.file("other.json", b'{"name": 1}'), "other.json"),
    "missing folder": (lambda m: m.folder / "icd.d", "icd.d"),
    "library for manifest": (Machine.library, "libodd.so, which is neither"),
}


@pytest.mark.parametrize("how", BROKEN)
def test_the_software_device_is_no_stand_in_for_a_broken_driver(machine, refused, how):
    make, reason = BROKEN[how]
    broken = make(machine)
    refused(machine.run(VK_DRIVER_FILES=[broken, SOFTWARE]), 3, reason)
    refused(machine.run(VK_DRIVER_FILES=broken), 3, reason)
    assert not (machine.out / "results.json").exists()


@pytest.mark.parametrize("name", ["VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"])
@pytest.mark.parametrize("place", ["absent.json", "absent"])
def test_each_variable_that_names_a_driver_counts(machine, refused, name, place):
    refused(machine.run(**{name: [machine.folder / place, SOFTWARE]}), 3, place)


def test_an_installed_driver_counts(machine, refused):
    machine.manifest("/absent/libmali.so", "vulkan/icd.d/mali.json")
    refused(machine.run(XDG_DATA_HOME=machine.folder), 3, "libmali.so", "--device")


def test_every_command_refuses_and_devices_tells(machine, refused):
    drivers = {"VK_DRIVER_FILES": [machine.manifest("/absent/libmali.so"), SOFTWARE]}
    refused(machine("measure", "--out", machine.out, **drivers), 3, "libmali.so")
    refused(machine(f"--gtest_filter={PLAIN}", **drivers), 3, "libmali.so")
    listed = machine("devices", "--json", **drivers)
    assert (listed.returncode, [each["type"] for each in json.loads(listed.stdout)]) == (0, ["cpu"])
    assert "libmali.so" in json.loads(listed.stdout)[0]["unloaded_drivers"][0]
    assert listed.stderr.startswith("tileproof: a driver did not load: /absent/libmali.so: cannot")


def test_a_run_is_not_resumed_without_its_driver(machine, refused):
    gpu = machine.library("-DPOSES_AS_A_GPU")
    variables = {"VK_DRIVER_FILES": [machine.manifest(gpu), SOFTWARE]}
    cases = "--filter", "RoundTrip.class_by_mask/*", "--jobs", 1, "--fail-fast"
    crashing = {
        "VK_ADD_LAYER_PATH": BUILD / "layer",
        "VK_INSTANCE_LAYERS": FAULT_LAYER,
        "TILEPROOF_FAULT": "crash_once",
        "TILEPROOF_FAULT_STATE": machine.folder / "state",
    }
    machine("run", "--out", machine.out, *cases, **variables, **crashing)
    before = results_in(machine.out)
    assert (before["device"]["name"], before["complete"]) == ("Posing GPU", False)
    gpu.unlink()
    resumed = machine("run", "--out", machine.out, "--resume", **variables, **crashing)
    refused(resumed, 3, "libodd.so: cannot open")
    assert results_in(machine.out)["cases"] == before["cases"]


def test_only_its_name_chooses_the_software_device_then(machine, refused):
    drivers = {"VK_DRIVER_FILES": [machine.manifest("/absent/libmali.so"), SOFTWARE]}
    for wanted in "0", "1", "mali":
        refused(machine.run("--device", wanted, **drivers), 3, "libmali.so: cannot open")
    for named in (
        machine.run("--device", "llvmpipe", **drivers),
        machine(f"--gtest_filter={PLAIN}", TILEPROOF_DEVICE="LLVMpipe", **drivers),
    ):
        assert (named.returncode, "libmali.so" in named.stderr) == (0, True)


@pytest.mark.parametrize("options", [(), ("--device", "0")])
def test_a_gpu_that_is_left_is_tested_and_the_failure_told(machine, options):
    gpu = machine.manifest(machine.library("-DPOSES_AS_A_GPU"))
    done = machine.run(*options, VK_DRIVER_FILES=[machine.folder / "absent.json", gpu])
    assert (done.returncode, results_in(machine.out)["device"]["name"]) == (0, "Posing GPU")
    assert "a driver did not load" in done.stderr
    assert "absent.json" in done.stderr


def test_the_gate_does_not_take_the_old_driver_for_a_new_one_that_did_not_load(machine):
    gpu = machine.manifest(machine.library("-DPOSES_AS_A_GPU"))
    machine.run(VK_DRIVER_FILES=gpu)
    baseline = machine.out.rename(machine.folder / "baseline")
    machine.run(VK_DRIVER_FILES=[machine.folder / "absent.json", gpu])
    done = report("gate", baseline, machine.out)
    assert (done.exit_code, "absent.json" in done.output) == (1, True)
    assert report("gate", machine.out, baseline).exit_code == 0


def test_a_driver_that_finds_no_gpu_has_not_failed(machine, refused):
    assert FINDS_NO_GPU.is_file()
    passes(machine.run())
    passes(machine(f"--gtest_filter={PLAIN}", VK_DRIVER_FILES=[FINDS_NO_GPU, SOFTWARE]))
    refused(machine("measure", "--out", machine.out, "--device", "voodoo"), 2, "voodoo")


def test_a_driver_of_the_other_word_size_has_not_failed(machine, refused):
    narrow = machine.manifest(machine.of_32_bits())
    refused(machine("devices", VK_DRIVER_FILES=narrow), 3, "wrong ELF class")
    passes(machine.run(VK_DRIVER_FILES=[narrow, SOFTWARE]))


@pytest.mark.parametrize(
    "variables", [{"VK_LOADER_DRIVERS_SELECT": "LVP*"}, {"VK_LOADER_DRIVERS_DISABLE": "x,gpu*"}]
)
def test_a_driver_that_is_filtered_out_has_not_failed(machine, variables):
    broken = [machine.manifest("/absent/libmali.so"), machine.file("gpu-other.json", b"{}")]
    broken += [machine.file("gpu-empty.json", b""), machine.folder / "gpu-absent.json"]
    passes(machine.run(VK_DRIVER_FILES=[*broken, SOFTWARE], **variables))


def test_a_broken_layer_that_nobody_named_is_no_driver_and_is_not_listed(machine):
    layer = {"name": "VK_LAYER_gone", "type": "GLOBAL", "library_path": "/absent/libgone.so"}
    layer |= {"api_version": "1.3.0", "implementation_version": "1", "description": ""}
    layer |= {"disable_environment": {"NO_GONE": "1"}}
    content = json.dumps({"file_format_version": "1.0.0", "layer": layer}).encode()
    machine.file("vulkan/implicit_layer.d/gone.json", content)
    machine.file("vulkan/explicit_layer.d/empty.json", b"")
    passes(machine.run(XDG_DATA_HOME=machine.folder, VK_DRIVER_FILES=SOFTWARE))
    assert "VK_LAYER_gone" not in results_in(machine.out)["device"]["layers"]


@pytest.mark.parametrize(
    "naming", [{"VK_INSTANCE_LAYERS": FAULT_LAYER}, {"VK_LOADER_LAYERS_ENABLE": "*tileproof*"}]
)
@pytest.mark.parametrize(
    ("library", "reason"),
    [
        (lambda _: None, "libVkLayer_tileproof_fault.so: cannot open"),
        (lambda m: m.library("-DNO_ENTRY_POINTS"), "vkGetInstanceProcAddr"),
        (Machine.of_32_bits, "wrong ELF class"),
    ],
)
def test_a_named_layer_must_load(machine, refused, naming, library, reason):
    variables = {"VK_DRIVER_FILES": SOFTWARE, "TILEPROOF_FAULT": "tiler_128", **naming}
    folder = machine.fault_layer(library(machine))
    refused(machine.run(VK_ADD_LAYER_PATH=folder, **variables), 3, FAULT_LAYER, reason)
    refused(machine.run(**variables), 3, *naming, "not active", "VK_ADD_LAYER_PATH")
    passes(machine.run(VK_ADD_LAYER_PATH=BUILD / "layer", **variables))
    assert results_in(machine.out)["device"]["simulation"] == "tiler_128"


def test_a_meta_layer_is_active_through_its_parts(machine):
    layer = json.loads((BUILD / "layer/VkLayer_tileproof_fault.json").read_text())
    del layer["layer"]["library_path"]
    layer["layer"] |= {"name": "VK_LAYER_both", "component_layers": [FAULT_LAYER]}
    meta = machine.file("meta/both.json", json.dumps(layer).encode())
    variables = {"VK_INSTANCE_LAYERS": "VK_LAYER_both", "TILEPROOF_FAULT": "tiler_128"}
    folders = [meta.parent, BUILD / "layer"]
    passes(machine.run(VK_DRIVER_FILES=SOFTWARE, VK_ADD_LAYER_PATH=folders, **variables))
    assert results_in(machine.out)["device"]["simulation"] == "tiler_128"


def test_a_fault_needs_its_layer(machine, refused):
    variables = {"VK_DRIVER_FILES": SOFTWARE, "TILEPROOF_FAULT": "tiler_128"}
    for command in ["run", "--out", machine.out], ["measure", "--out", machine.out], ["devices"]:
        refused(machine(*command, **variables), 3, "TILEPROOF_FAULT", FAULT_LAYER)


def test_validation_must_be_active(machine, refused):
    driver = {"VK_DRIVER_FILES": DRIVERS["lavapipe26"]}
    refused(machine.run("--validate", **driver), 3, "--validate", "VK_ADD_LAYER_PATH")
    turned_off = {"VK_ADD_LAYER_PATH": BUILD / "validation", "VK_LOADER_LAYERS_DISABLE": "*"}
    refused(machine.run("--validate", **driver, **turned_off), 3, "VK_LOADER_LAYERS_DISABLE")

    (manifest,) = (BUILD / "validation").glob("*.json")
    layer = json.loads(manifest.read_text())
    layer["layer"]["library_path"] = "/absent/libvalidation.so"
    machine.file(manifest.name, json.dumps(layer).encode())
    without_library = machine.run("--validate", VK_ADD_LAYER_PATH=machine.folder, **driver)
    refused(without_library, 3, "libvalidation.so: cannot open")
