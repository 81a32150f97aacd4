"""Other drivers as witnesses: a function that is right on one may be miscompiled on another."""

from collections.abc import Iterable
from typing import NamedTuple

from tileproof_report.drivers import is_one_driver
from tileproof_report.results import Device
from tileproof_report.runs import Names
from tileproof_report.wrong_functions import WrongFunction


class Witness(NamedTuple):
    """What one driver made of a layout's cases."""

    device: Device
    passed: Names
    # Those that it failed with the blame on the layout.
    by_layout: Names


def passing(function: WrongFunction, device: Device, witnesses: Iterable[Witness]) -> list[Device]:
    """A function that is slightly wrong passes a few cases by luck, so one failure disqualifies."""
    return [
        each.device
        for each in witnesses
        if each.by_layout.isdisjoint(function.cases)
        and not each.passed.isdisjoint(function.cases)
        and not is_one_driver(each.device, device)
        and (device.simulation or not each.device.simulation)
    ]
