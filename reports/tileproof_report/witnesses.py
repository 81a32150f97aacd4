"""Other drivers as witnesses: a function that is right on one may be miscompiled on another."""

from collections.abc import Iterable
from typing import NamedTuple

from tileproof_report.drivers import is_one_driver
from tileproof_report.results import Device
from tileproof_report.runs import Names
from tileproof_report.wrong_functions import WrongFunction


class Witness(NamedTuple):
    """What one driver made of a layout's cases, with one build of the suite."""

    device: Device
    build: str
    ran: Names
    passed: Names
    # It too has a failure that is blamed on the layout.
    blames_layout: bool


def passing(
    function: WrongFunction, device: Device, build: str, witnesses: Iterable[Witness]
) -> list[Device]:
    """A slightly wrong function passes a few cases by luck, so a witness must have met them all."""
    return [
        each.device
        for each in witnesses
        if each.build == build
        and not each.blames_layout
        and each.ran.issuperset(function.cases)
        and not each.passed.isdisjoint(function.cases)
        and not is_one_driver(each.device, device)
        and (device.simulation or not each.device.simulation)
    ]
