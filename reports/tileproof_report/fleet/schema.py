"""The members of fleet.json. Run as a module, it prints docs/fleet.schema.json."""

import json
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, Field, WithJsonSchema
from pydantic.json_schema import GenerateJsonSchema

from tileproof_report.case import PATHS
from tileproof_report.features import FEATURES
from tileproof_report.fleet.when_keys import FLAGS, WITH_VALUES
from tileproof_report.function_data import FailingFunction
from tileproof_report.path_states import PathState
from tileproof_report.standing import CLEAN_RUNS_PER_FLAKE
from tileproof_report.verdict import Verdict

FLAKE_RULE = (
    f"A flake counts as a failure until {CLEAN_RUNS_PER_FLAKE} whole runs of that driver with no "
    f"flake have followed it, by any builds of the suite. A case that has flaked twice needs "
    f"{2 * CLEAN_RUNS_PER_FLAKE} after the second, and so on."
)

_ADVICE = """\
What an engine may use on each driver. Later releases may add members, features and `when` \
keys, and change the meaning of none.

To find the entry, compare `vendor_id`, `device_id`, `name`, `driver_id`, `driver_version`, \
`driver_info` and `layout.hash` for equality.

A driver that is not listed has not been tested, and is neither safe nor unsafe. Do not take \
the entry of a near version: versions do not sort, and newer drivers break things too. Use the \
renderer that you would use without this file. If that has a packed G-buffer, take the path \
`sampled`, which asks least of a driver, and leave out all that is in `avoid` for the same \
`vendor_id` and `device_id`. Do the same where `recommended_path` is null, as for the verdict \
`unknown`, but never take a path that is `unsafe`.

A feature that the engine does not know cannot be left out, so treat the paths of its `avoid` \
entry as unsafe. Ignore a `when` key that it does not know, or one with such a value: that \
avoids more, and is still safe. Treat a verdict that it does not know as `unknown`, and a \
path's state as `untested`."""

_VERDICTS: dict[Verdict, str] = {
    "safe": "The whole suite ran, and nothing failed that can touch the layout.",
    "some_paths": "`safe_paths` need no workaround. Others failed, or were not wholly tested.",
    "conditional": "Only `conditional_paths` can be used, each without some features.",
    "unsafe": "A path is unsafe, and none has been shown to be usable.",
    "failures": "The driver failed, and the runs do not show which path is usable.",
    "unknown": "The runs settle nothing. Treat the driver as one that is not listed.",
}
_STATES: dict[PathState, str] = {
    "safe": "The whole suite ran, and nothing failed on this path that can touch the layout.",
    "conditional": "Every failure has a cause, and each cause a proven remedy on this path.",
    "unsafe": "A failure is unexplained, or its cause has no proven remedy on this path.",
    "partial": "Some of its cases were not judged.",
    "unsupported": "The device lacks it.",
    "untested": "None of its cases was checked.",
}


def _one_of(meanings: dict[str, str]) -> dict[str, Any]:
    return {"oneOf": [{"const": name, "description": text} for name, text in meanings.items()]}


def _strings(meaning: str, **items: str) -> dict[str, Any]:
    return {"description": meaning, "type": "array", "items": {"type": "string", **items}}


_DEFINITIONS = {
    "Verdict": _one_of({name: _VERDICTS[name] for name in get_args(Verdict)}),
    "PathState": _one_of({name: _STATES[name] for name in get_args(PathState)}),
    "Feature": _one_of(FEATURES),
    "When": {
        "type": "object",
        "properties": {key: _strings(text, const="yes") for key, text in sorted(FLAGS.items())}
        | {key: _strings(text) for key, text in sorted(WITH_VALUES.items())},
        "additionalProperties": _strings("A key of a later release."),
    },
}


def _defined(name: str) -> WithJsonSchema:
    return WithJsonSchema(_DEFINITIONS[name] | {"$anchor": name})


_Feature = Annotated[str, _defined("Feature")]


def _member(description: str, *, is_added: bool = False) -> Any:
    """Files of format 1 from before a member `is_added` lack it."""
    return Field(description=description, json_schema_extra={"added": True} if is_added else None)


class Layout(BaseModel):
    name: str = _member("Its name.")
    hash: str = _member("Of its content, as in results.json.")


class Suite(BaseModel):
    version: str = _member("The release of tileproof.")
    build: str = _member("A hash of the sources of the cases, shaders and harness.")


class Host(BaseModel):
    """A phone or board. What it does not tell is empty."""

    brand: str = _member("Android's brand.")
    model: str = _member("Android's model, or the device tree's.")
    soc: str = _member("The system on a chip.")
    build: str = _member("Android's build.")
    kernel: str = _member("The kernel and its release.")


class Workaround(BaseModel):
    feature: _Feature = _member("What to leave out.")
    when: Annotated[dict[str, list[str]], _defined("When")] = _member(
        "Narrows it to frames in which every key has one of its values. Empty for all frames."
    )
    paths: list[str] = _member("The paths that it affects.")
    text: str = _member("Its cause, or what a warning is about, for people.")
    remedy: str = _member("What to do, for people. It may be empty.")
    example: str = _member("A case that shows it.")
    needs: list[str] = _member(
        "The traits without which its cause's small frame passes, as docs/causes.md names them. "
        "Empty for a warning.",
        is_added=True,
    )
    values: dict[str, list[str]] = _member(
        "For a need that has values, those with which the small frame fails.", is_added=True
    )
    remedies: list[str] = _member(
        "What mended it on this driver, as docs/causes.md names them, those that keep the picture "
        "first. Any one of them may take the place of leaving the feature out.",
        is_added=True,
    )


class Run(BaseModel):
    """A run with all its shards. Its copies count once."""

    started: str = _member("In UTC, as 2030-01-31T02:00:00Z.")
    driver: str = _member("As an entry's `driver`.")
    build: str = _member("Of the suite.")


class Course(BaseModel):
    runs: int = _member("The number of runs.")
    bad_runs: int = _member(
        "Those with a failure of the driver's that is no flake, or with one for which its "
        "shader compiler is the suspect."
    )
    flaky_runs: int = _member("Those with a flake: a case that failed and passed in one run.")
    flake_rate: float = _member("`flaky_runs` over `runs`, or 0 if there is no run.")
    last_good: Run | None = _member("The last good run before `first_bad`.")
    first_bad: Run | None = _member("The first bad run, or if none is bad, the first flaky one.")
    last_bad: Run | None = _member("The last of that kind.")
    first_good: Run | None = _member("The first good run after `last_bad`, or else of all.")


class CaseHistory(Course):
    """Cases that did alike in every run that judged them. A good run is one that they passed."""

    cases: int = _member("Their number.")
    example: str = _member("One of them.")


class History(Course):
    """A good run judged the whole suite, and had no failure or flake."""

    failures: list[CaseHistory] = _member(
        "Of cases that ever failed or flaked: those still wrong, and then those that broke last."
    )
    more_failures: int = _member("How many cases `failures` had no room for.")


class Entry(BaseModel):
    name: str = _member("Vulkan's deviceName.")
    vendor_id: int = _member("Vulkan's vendorID.")
    device_id: int = _member("Vulkan's deviceID.")
    driver_id: int = _member("Vulkan's driverID, or 0 if the driver has none.")
    driver_info: str = _member("Vulkan's driverInfo, or empty.")
    driver_version: int = _member("Vulkan's driverVersion.")
    driver: str = _member("The version as its vendor writes it, such as r53p0.")
    layout: Layout = _member("The G-buffer layout that was tested.")
    suite: Suite = _member("The build of the suite whose verdict stands.")
    tested: str = _member("When that build last began to run or measure, in UTC.")
    complete: bool = _member("Its runs add up to the whole suite, and did not skip nearly all.")
    verdict: Annotated[Verdict, _defined("Verdict")] = _member(f"Is it safe? {FLAKE_RULE}")
    recommended_path: str | None = _member(f"The path to ship: one of {', '.join(PATHS)}.")
    safe_paths: list[str] = _member("Paths that need no workaround.")
    conditional_paths: dict[str, list[_Feature]] = _member(
        "For each path that needs one, the features to leave out. `avoid` narrows them."
    )
    paths: dict[str, Annotated[PathState, _defined("PathState")]] = _member("Every path's state.")
    avoid: list[Workaround] = _member("What the driver gets wrong and an engine can leave out.")
    warnings: list[Workaround] = _member("What is legal and may harm. It changes no state.")
    wrong_functions: list[FailingFunction] = _member(
        "The engine's functions that fail here. With any, no path is recommended.", is_added=True
    )
    unrelated_failures: int = _member(
        "How many of the driver's failures need something that the user's layout rules out. They "
        "change no state, and `avoid` has nothing for them.",
        is_added=True,
    )
    merge_budget_bits: int | None = _member(
        "The most colour bits per pixel with which subpasses merged, from the newest measurement."
    )
    unfinished: bool = _member(
        "That build's or a newer run was cut off, lost a shard or did not start, and no run has "
        "made up for it. The entry may be out of date.",
        is_added=True,
    )
    hosts: list[Host] = _member("The phones and boards that it ran on.", is_added=True)
    history: History = _member("Of this driver, under all builds of the suite.", is_added=True)


class Gpu(BaseModel):
    name: str = _member("The fullest name that its drivers give it.")
    vendor_id: int = _member("Vulkan's vendorID.")
    device_id: int = _member("Vulkan's deviceID.")
    layout: Layout = _member("The G-buffer layout that was tested.")
    devices: list[int] = _member("Its drivers as indices into `devices`, the last tested first.")
    history: History = _member("Across its drivers.")


class Fleet(BaseModel):
    format: Literal[1] = _member("It changes only if a member's meaning does.")
    devices: list[Entry] = _member(
        "One for each driver on each GPU and layout. Simulated runs, runs of one frame and devices "
        "that did not open have none."
    )
    gpus: list[Gpu] = _member("One for each GPU and layout in `devices`.", is_added=True)


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _tidied(node: Any) -> Any:
    """Each definition is given once, and no member that was added is required."""
    if isinstance(node, list):
        return list(map(_tidied, node))
    if not isinstance(node, dict):
        return node
    if name := node.get("$anchor"):
        own = {key: node[key] for key in node if key == "description"}
        return {"$ref": f"#/$defs/{name}", **own}
    tidy = {key: _tidied(value) for key, value in node.items() if key != "added"}
    if "required" in node:
        members = node["properties"]
        tidy["required"] = [name for name in node["required"] if "added" not in members[name]]
    return tidy


def schema() -> dict[str, Any]:
    members = _tidied(Fleet.model_json_schema(schema_generator=_Untitled))
    definitions = members.pop("$defs") | _DEFINITIONS
    del members["title"]
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "tileproof fleet.json, format 1",
        "description": _ADVICE,
        **members,
        "$defs": definitions,
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
