"""Farms for the fleet's tests. Every fleet.json that they make is held to its schema."""

import json

from jsonschema import Draft202012Validator
from machine import ROOT
from reports.folders import FAIL, again, real_measurements, report, write

SCHEMA = json.loads((ROOT / "docs/fleet.schema.json").read_text())
MALI = {"name": "Mali-G52", "vendor_id": 0x13B5, "device_id": 7, "driver_id": 9}
FLAKE = FAIL | {"status": "flake", "attempts": 3, "failed_attempts": 1}


def fleet_json(folder):
    content = json.loads((folder / "out/fleet.json").read_text())
    Draft202012Validator(SCHEMA).validate(content)
    return content


def fleet(folder, *sources):
    done = report("fleet", *(sources or [folder / "farm"]), "--out", folder / "out")
    assert done.exit_code == 0, done.output
    return done, fleet_json(folder)["devices"]


def index(folder):
    return (folder / "out/index.html").read_text()


def night(folder, day, content, build=None):
    content = again(content, day)
    content["suite"]["build"] = build or content["suite"]["build"]
    return write(folder / f"farm/day-{day:02}", content)


def measurement(content, day, *, wrong, build=None):
    """Of the driver in `content`. Its first frame on `subpass` is `wrong`, or else timed."""
    measured = real_measurements() | {"device": content["device"]}
    measured["suite"] = content["suite"] | ({"build": build} if build else {})
    measured["conditions"]["started"] = f"2030-01-{day:02}T03:00:00Z"
    timing = next(each for each in measured["timings"] if each["path"] == "subpass")
    timing["status"] = "wrong" if wrong else "timed"
    return measured


def never_opened(content):
    crash = {"status": "crash", "blame": "driver", "traits": {}}
    return again(content) | {"device": None, "cases": [each | crash for each in content["cases"]]}
