"""Result folders for the tests: a small made-up suite around the header of a real run."""

import dataclasses
import itertools
import json
import shutil
from pathlib import Path

from tileproof_report.case import FAILING
from tileproof_report.cli import app
from tileproof_report.results import Outcomes
from typer.testing import CliRunner

FORMAT_1 = Path(__file__).parent / "fixtures/lavapipe-22"
MEASURED = Path(__file__).parent / "fixtures/simulated-tiler"
PATHS = ["sampled", "subpass", "dynamic", "local_read", "raster_order"]
PARITY = "Parity.scene/subpass_gallery"
OWN_TESTS = ("Parity.scene", "RoundTrip.every_field")

_RUN_NUMBERS = itertools.count()
_MSAA = {"msaa": "yes", "samples": "4x"}
_AREA = {"render_area": "yes"}
# What the plan of every case has, unless its variant says otherwise.
_PLAIN = {
    **dict.fromkeys(
        ("self_read", "blending", "discard", "transient", "depth_read", "stencil"), "no"
    ),
    "samples": "1x",
    "depth_format": "D16_UNORM",
    "format.R8G8B8A8_UNORM": "yes",
    "format.R16G16B16A16_SFLOAT": "yes",
    "store_dont_care": "yes",
}
_TOPICS = {
    "Msaa.lighting": "msaa",
    "Tile.render_area": "render_area",
    "Tile.resolved_area": "render_area",
}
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
    "Tile.render_area/{}_offset": {"area": "offset"} | _AREA,
    "Tile.resolved_area/{}_offset": {"area": "offset"} | _AREA | _MSAA,
    "Tile.resolved_area/{}_corner": {"area": "corner"} | _AREA | _MSAA,
    "Tile.resolved_area/{}_unaligned": {"area": "unaligned"} | _AREA | _MSAA,
}
FAIL = {
    "status": "fail",
    "blame": "driver",
    "basis": "spec",
    "message": "class is wrong at 100 of 720 pixels",
    "rule_id": "output",
    "rule": "A rule.",
    "metrics": {"bad_pixels": 100, "worst_error": 3},
}


def report(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def stored_results():
    return json.loads((FORMAT_1 / "results.json").read_text())


def real_results():
    """The stored run as format 2 has it, with a frame for each failure."""
    content = stored_results() | {"format": 2}
    upgraded = Outcomes.model_validate(stored_results()).cases
    for stored, read in zip(content["cases"], upgraded, strict=True):
        stored |= {name: value for name, value in dataclasses.asdict(read).items() if value}
        if read.failing:
            stored["frame"] = f"images/{read.name.replace('/', '.')}/frame.json"
    return content


def real_measurements():
    return json.loads((MEASURED / "measurements.json").read_text())


def case(name, **members):
    blank = {"status": "pass", "basis": None, "message": "", "seconds": 0.01, "images": {}}
    test = name.partition("/")[0]
    metrics = {"digest": "1"} | ({"golden_difference": 1} if test == "Parity.scene" else {})
    return {"name": name, **blank, "metrics": metrics, "topic": _TOPICS.get(test, ""), **members}


def results(changes=None, *, failing=lambda traits: False, needs=None, **device):
    """A whole run. `changes` holds members by case name, or None to leave a case out.

    With `needs`, its failures have one cause.
    """
    content = real_results()
    content["run"]["id"] = f"{next(_RUN_NUMBERS):032x}"
    content["run"]["selection"]["filter"] = []
    content["device"] |= {"paths": PATHS, **device}
    cases = {}
    for pattern, traits in _VARIANTS.items():
        for path in PATHS:
            name, own = pattern.format(path), {**traits, "path": path}
            cases[name] = case(
                name, traits={"msaa": "no"} | _PLAIN | own, **(FAIL if failing(own) else {})
            )
    for name, members in (changes or {}).items():
        cases[name] = None if members is None else cases.get(name, case(name)) | members
    for each in filter(None, cases.values()):
        if each["status"] in FAILING:
            each.setdefault("blame", "driver")
    kept = {name: each for name, each in cases.items() if each}
    content |= {"suite_cases": list(kept), "cases": list(kept.values())}
    return content if needs is None else explained(content, cause(failures(content), *needs))


def with_layout(content, **uses):
    """As a run with `--layout`. The tests of OWN_TESTS render with that layout."""
    run = again(content)
    plain = {"samples": [1], "precisions": ["highp"], "formats": ["R8G8B8A8_UNORM"]}
    run["suite"]["users_layout"] = plain | {"depth_formats": [], "functions": {}} | uses
    run["run"]["selection"]["layout"] = "mine.bundle"
    for each in run["cases"]:
        if each["name"].startswith(OWN_TESTS):
            each["traits"] = each.get("traits", {}) | {"users_layout": "yes"}
    return run


def failures(content, part=""):
    names = (each["name"] for each in content["cases"] if each["status"] in FAILING)
    return [name for name in names if part in name]


def cause(cases, *needs, remedies=None, **members):
    """By default, doing without any of its needs is proved to mend it."""
    remedies = [f"without.{need}" for need in needs] if remedies is None else remedies
    counts = {"failing_frames": len(cases), "random_frames": 20}
    return {
        "title": " and ".join(needs).replace("msaa", "MSAA") or "any frame",
        "needs": list(needs),
        "remedies": remedies,
        "proofs": {
            name: {"text": f"try {name}", "keeps_picture": "without" not in name, **counts}
            for name in remedies
        },
        "frame": "causes/1.json",
        "symptom": "wrong_values",
        "paths": {},
        "message": "red is wrong at 1 of 64 pixels",
        "rule_id": "output",
        "rule": "The small frame's rule.",
        "seconds": 1,
        "cases": cases,
        **members,
    }


def explained(content, *causes, **members):
    """`write` makes a causes.json of this member."""
    blank = {"finished": True, "seconds": 1, "experiments": 9, "unexplained": []}
    return content | {"explanation": {**blank, "causes": list(causes), **members}}


def explored(content, cases=(), *, seed=0, passed=500, skipped=0, **selection):
    """A run of `explore` on the driver of `content`, which lists only those cases."""
    run = only(content, lambda name: False, **selection)
    run.pop("explanation", None)
    counts = {"seed": seed, "passed": passed, "skipped": skipped}
    return run | {"cases": list(cases), "suite_cases": [], "explored": counts}


def again(content, day=None):
    """Another run with the same outcome, on that day of one month if a day is given."""
    copy = json.loads(json.dumps(content))
    copy["run"]["id"] = f"{next(_RUN_NUMBERS):032x}"
    if day:
        copy["run"]["started"] = f"2030-01-{day:02}T02:00:00Z"
    return copy


def only(content, keeps, **selection):
    """As if the options in `selection` had chosen the cases whose name `keeps` accepts."""
    part = again(content)
    part["run"]["selection"] |= selection
    return part | {"cases": [each for each in part["cases"] if keeps(each["name"])]}


def shard(content, index, count):
    names = [each["name"] for each in content["cases"]]
    own = names[index - 1 :: count]
    part = only(content, own.__contains__, shard=f"{index}/{count}")
    return part | {"in_other_shards": [name for name in names if name not in own]}


def cut_off(content, after=10):
    not_run = [each["name"] for each in content["cases"][after:]]
    return again(content) | {
        "complete": False,
        "not_run": not_run,
        "cases": content["cases"][:after],
    }


def write(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    name = "measurements.json" if "timings" in content else "results.json"
    members = dict(content)
    if explanation := members.pop("explanation", None):
        head = {"format": 1, "run": content["run"]["id"]}
        (folder / "causes.json").write_text(json.dumps(head | explanation))
    (folder / name).write_text(json.dumps(members))
    return folder


def copy_of_real(folder):
    return write(Path(shutil.copytree(FORMAT_1, folder)), real_results())


def gate(folder, baseline, candidate, *options):
    return report(
        "gate", write(folder / "old", baseline), write(folder / "new", candidate), *options
    )


def sections(done):
    """The gate's terminal output as {heading: count}."""
    lines = (line for line in done.output.splitlines() if line.startswith(("BLOCKS", "note")))
    pairs = (" ".join(line.split()).rsplit(": ", 1) for line in lines)
    return {heading: int(count.replace(",", "")) for heading, count in pairs}
