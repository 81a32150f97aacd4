"""Whether an engine's function that fails on a fleet's driver is right on another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tileproof_report.drivers import full_title
from tileproof_report.fleet.builds import Driver
from tileproof_report.fleet.summary import Summary
from tileproof_report.results import Device, Layout
from tileproof_report.runs import Names, union
from tileproof_report.text import counted, one_line
from tileproof_report.witnesses import Witness, passing
from tileproof_report.wrong_functions import WrongFunction, worth_naming


def suspects(drivers: list[Driver]) -> Iterator[tuple[Summary, dict[str, list[Device]]]]:
    """Each build that has such functions, with the drivers that pass for each kind of function."""
    by_layout: dict[str, list[Driver]] = defaultdict(list)
    for driver in drivers:
        by_layout[driver.builds[0].suite.layout.hash].append(driver)
    for alike in by_layout.values():
        accused = [each for driver in alike for each in driver.builds if each.wrong_functions]
        if not accused:
            continue
        cases = union(run.by_layout for each in accused for run in each.runs)
        builds = (each for driver in alike for each in driver.builds)
        witnesses = [_witness(each, each.device, cases) for each in builds if each.device]
        for each in accused:
            found = {
                function.kind: others
                for function in each.wrong_functions
                if each.device
                and (others := passing(function, each.device, each.suite.build, witnesses))
            }
            if found:
                yield each, found


def _witness(summary: Summary, device: Device, cases: Names) -> Witness:
    runs = summary.runs
    return Witness(
        device,
        summary.suite.build,
        ran=union(cases & run.ran for run in runs),
        passed=union((cases & run.judged) - run.failed - run.flaked for run in runs),
        blames_layout=any(run.by_layout for run in runs),
    )


def findings_on_functions(drivers: list[Driver]) -> Iterator[str]:
    """A function that no driver passes is told once, however many drivers it fails on."""
    wrong: dict[tuple[str, str], list[tuple[Layout, WrongFunction]]] = defaultdict(list)
    suspected = []
    for summary in (driver.standing for driver in drivers):
        layout = summary.suite.layout
        for each in worth_naming(summary.wrong_functions):
            if each.passes_on:
                who = full_title(summary.device) + " (simulated)" * bool(summary.simulation)
                suspected.append(f"{who}, layout {_shown(layout)}: {each}. {each.suspicion}")
            elif summary.is_for_engines:
                wrong[layout.hash, each.kind].append((layout, each))
    for sightings in wrong.values():
        layout, first = sightings[0]
        fields = dict.fromkeys(name for _, each in sightings for name in each.fields)
        breaks_down = all(each.only_breaks_down for _, each in sightings)
        whole = replace(first, fields=list(fields), only_breaks_down=breaks_down)
        yield (
            f"Layout {_shown(layout)}: {whole}. It fails on {counted(len(sightings), 'driver')}, "
            "and no other is known to pass those cases. That is no verdict on any device."
        )
    yield from suspected


def _shown(layout: Layout) -> str:
    return one_line(str(layout), 100)
