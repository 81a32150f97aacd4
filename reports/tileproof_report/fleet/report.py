"""The fleet's page, and the JSON that an engine ships."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import asdict
from pathlib import Path

from tileproof_report.drivers import driver_identity, driver_version, gpu_ids, gpu_name
from tileproof_report.fleet.builds import by_driver
from tileproof_report.fleet.collect import Collected
from tileproof_report.fleet.summary import COLUMNS, Summary
from tileproof_report.outputs import write_all
from tileproof_report.pages import render
from tileproof_report.results import Device

FILES = ("index.html", "fleet.json")


def histories(summaries: list[Summary]) -> list[list[Summary]]:
    """For each GPU and layout, its drivers, the most recently tested first."""
    rows: dict[Hashable, list[Summary]] = defaultdict(list)

    def last_tested(builds: list[Summary]) -> tuple[str, str]:
        return max((each.started, each.report) for each in builds)

    for builds in sorted(by_driver(summaries), key=last_tested, reverse=True):
        each, device = builds[0], builds[0].device
        gpu = (gpu_name(device), gpu_ids(device), device.simulation) if device else (each.report,)
        rows[(*gpu, each.suite.layout.name, each.suite.layout.hash)] += builds
    return [rows[key] for key in sorted(rows, key=lambda key: str(key).casefold())]


def engine_json(summaries: list[Summary]) -> str:
    """Simulated runs are left out, as they carry the real driver's IDs, and so are lone frames."""
    entries = {
        (driver_identity(each.device), each.suite.layout): _entry(each, each.device)
        for each, *_ in by_driver(summaries)
        if each.device and not each.device.simulation and not each.is_of_a_frame
    }
    ordered = [entries[key] for key in sorted(entries, key=str)]
    return json.dumps({"format": 1, "devices": ordered}, indent=1) + "\n"


def _entry(summary: Summary, device: Device) -> dict[str, object]:
    identifiers = {"name", "vendor_id", "device_id", "driver_id", "driver_version", "driver_info"}
    return {
        **device.model_dump(include=identifiers),
        "driver": driver_version(device),
        "layout": summary.suite.layout.model_dump(),
        "suite": summary.suite.model_dump(exclude={"layout"}),
        "tested": summary.started,
        "complete": summary.complete,
        "verdict": summary.verdict,
        "recommended_path": summary.ship,
        "safe_paths": [name for name, state in summary.paths.items() if state == "safe"],
        "conditional_paths": summary.path_workarounds,
        "paths": summary.paths,
        "avoid": [asdict(each) for each in summary.avoid],
        "warnings": [asdict(each) for each in summary.warnings],
        "merge_budget_bits": summary.merge_budget_bits,
    }


def write_report(collected: Collected, folder: Path) -> list[Path]:
    rows = histories(collected.summaries)
    texts = {
        "index.html": render(
            "fleet.html",
            rows=rows,
            verdicts=Counter(row[0].verdict for row in rows),
            columns=COLUMNS,
            problems=collected.problems,
        ),
        "fleet.json": engine_json(collected.summaries),
    }
    return write_all(folder, texts)
