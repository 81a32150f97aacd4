"""Result folders for the tests: a small made-up suite around the header of a real run."""

import json
import shutil
from pathlib import Path

from tileproof_report.cli import app
from typer.testing import CliRunner

REAL = Path(__file__).parent / "fixtures/lavapipe-22"
MEASURED = Path(__file__).parent / "fixtures/simulated-tiler"
PATHS = ["sampled", "subpass", "dynamic", "local_read", "raster_order"]
PARITY = "Parity.scene/subpass_gallery"

_MSAA = {"msaa": "yes", "samples": "4x"}
_VARIANTS = {
    "RoundTrip.every_field/{}_highp": {"precision": "highp"},
    "RoundTrip.every_field/{}_mediump": {"precision": "mediump"},
    "Parity.scene/{}_gallery": {"scene": "gallery"},
    "Parity.scene/{}_overlap": {"scene": "overlap"},
    "Precision.lighting/{}_highp": {"precision": "highp"},
    "Precision.lighting/{}_mediump": {"precision": "mediump"},
    "Msaa.lighting/{}_4x": _MSAA,
    "Reuse.occlusion_becomes_shadow/{}_1x": {"samples": "1x"},
    "Reuse.occlusion_becomes_shadow/{}_4x": _MSAA,
    "Tile.size/{}_1x1": {"size": "1x1"},
    "Tile.size/{}_15x17": {"size": "15x17"},
    "Tile.render_area/{}_offset": {"area": "offset"},
    "Tile.resolved_area/{}_offset": {"area": "offset", "msaa": "yes"},
    "Tile.resolved_area/{}_corner": {"area": "corner", "msaa": "yes"},
    "Tile.resolved_area/{}_unaligned": {"area": "unaligned", "msaa": "yes"},
}
FAIL = {
    "status": "fail",
    "basis": "spec",
    "message": "class is wrong at 100 of 720 pixels",
    "rule": "A rule.",
    "metrics": {"bad_pixels": 100, "worst_error": 3},
}


def report(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def real_results():
    return json.loads((REAL / "results.json").read_text())


def real_measurements():
    return json.loads((MEASURED / "measurements.json").read_text())


def case(name, **members):
    blank = {"status": "pass", "basis": None, "message": "", "seconds": 0.01, "images": {}}
    return {"name": name, **blank, "metrics": {"digest": "1"}, **members}


def results(changes=None, *, failing=lambda traits: False, **device):
    """A whole run. `changes` holds members by case name, or None to leave a case out."""
    content = real_results()
    content["run"]["selection"]["filter"] = []
    content["device"] |= {"paths": PATHS, **device}
    cases = {}
    for pattern, traits in _VARIANTS.items():
        for path in PATHS:
            name, own = pattern.format(path), {**traits, "path": path}
            cases[name] = case(name, traits=own, **(FAIL if failing(own) else {}))
    for name, members in (changes or {}).items():
        cases[name] = None if members is None else cases.get(name, case(name)) | members
    return content | {"cases": [each for each in cases.values() if each]}


def shard(content, index, count):
    part = json.loads(json.dumps(content))
    part["run"]["selection"]["shard"] = f"{index}/{count}"
    return part | {"cases": part["cases"][index - 1 :: count]}


def write(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    name = "measurements.json" if "timings" in content else "results.json"
    (folder / name).write_text(json.dumps(content))
    return folder


def copy_of_real(folder):
    return Path(shutil.copytree(REAL, folder))


def gate(folder, baseline, candidate, *options):
    return report(
        "gate", write(folder / "old", baseline), write(folder / "new", candidate), *options
    )


def sections(done):
    """The gate's terminal output as {heading: count}."""
    lines = (line for line in done.output.splitlines() if line.startswith(("BLOCKS", "note")))
    pairs = (" ".join(line.split()).rsplit(": ", 1) for line in lines)
    return {heading: int(count.replace(",", "")) for heading, count in pairs}
