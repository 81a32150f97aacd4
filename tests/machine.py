"""Where the tests find the programs, drivers and layers that tools/setup provides."""

import json
import os
import platform
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TILEPROOF_BUILD", ROOT / "build"))
VULKAN = ROOT / ".deps" / "vulkan"
RUNNER = BUILD / "bin" / "tileproof"

_LAVAPIPE = f"share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
DRIVERS = {
    "lavapipe26": VULKAN / _LAVAPIPE,
    "lavapipe22": Path("/usr") / _LAVAPIPE,
    "swiftshader": Path("/usr/lib/chromium/vk_swiftshader_icd.json"),
}


def environment(driver="lavapipe26", fault=None):
    """The variables that select a driver, and optionally what the fault layer does to it."""
    variables = {
        "TILEPROOF_EXPLAIN_SECONDS": "0",
        **os.environ,
        "VK_DRIVER_FILES": str(DRIVERS[driver]),
        "VK_ADD_LAYER_PATH": f"{BUILD / 'validation'}:{BUILD / 'layer'}",
    }
    if fault:
        variables |= {"VK_INSTANCE_LAYERS": "VK_LAYER_TILEPROOF_fault", "TILEPROOF_FAULT": fault}
    return variables


def tileproof(*arguments, driver="lavapipe26", fault=None):
    command = [RUNNER, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(driver, fault), capture_output=True, text=True, check=False
    )


def shared_folder(tmp_path_factory):
    """One for all of pytest's workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


def results_in(folder):
    return json.loads((folder / "results.json").read_text())
