"""The drivers that can be installed, and the waivers for their bugs."""

from functools import cache

import pytest
from machine import ROOT
from tileproof_report.gate.findings import Kind
from tileproof_report.gate.waivers import read_waivers

FILES = {"lavapipe26": "lavapipe-26", "lavapipe22": "lavapipe-22", "swiftshader": "swiftshader"}

# lavapipe compiles for the host, and this crash comes with some processors and not with others.
ON_SOME_HOSTS = {"Geometry.bounds_among_all_tests/subpass"}


def other(driver):
    return pytest.param(driver, marks=pytest.mark.other_drivers)


DRIVERS = ["lavapipe26", other("lavapipe22"), other("swiftshader")]


@cache
def waivers_of(driver):
    return read_waivers(ROOT / f"waivers/{FILES[driver]}.toml")


def is_waived(driver, name):
    return any(waiver.covers(name, [Kind.NEW_FAILURE]) for waiver in waivers_of(driver))
