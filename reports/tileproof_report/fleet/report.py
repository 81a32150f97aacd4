"""The fleet's page, and the JSON that an engine ships."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import asdict
from pathlib import Path

from tileproof_report.drivers import driver_identity, driver_version, gpu_ids, gpu_name
from tileproof_report.files import write_all
from tileproof_report.fleet.collect import Collected
from tileproof_report.fleet.summary import COLUMNS, Summary
from tileproof_report.pages import render
from tileproof_report.results import Device


def _driver(summary: Summary) -> Hashable:
    device = summary.device
    return (driver_identity(device), device.simulation) if device else summary.report


def histories(summaries: list[Summary]) -> list[list[Summary]]:
    """For each GPU and layout, its drivers, the most recently tested first."""
    rows: dict[Hashable, list[Summary]] = defaultdict(list)
    last_tested: dict[Hashable, str] = defaultdict(str)
    for each in summaries:
        last_tested[_driver(each)] = max(last_tested[_driver(each)], each.started)

    def rank(each: Summary) -> tuple[str, bool, bool, str, str]:
        """Of one driver's reports from several builds of the suite, the fullest comes first."""
        return last_tested[_driver(each)], each.complete, each.runs > 0, each.started, each.report

    for each in sorted(summaries, key=rank, reverse=True):
        device = each.device
        gpu = (gpu_name(device), gpu_ids(device), device.simulation) if device else (each.report,)
        rows[(*gpu, each.suite.layout.name, each.suite.layout.hash)].append(each)
    return [rows[key] for key in sorted(rows, key=lambda key: str(key).casefold())]


def engine_json(summaries: list[Summary]) -> str:
    """Simulated runs are left out: they carry the IDs of the real driver underneath."""
    entries: dict[Hashable, dict[str, object]] = {}
    # Where several builds of the suite tested a driver, the last whole run counts.
    for each in sorted(summaries, key=lambda each: (each.complete, each.runs > 0, each.started)):
        if each.device and not each.device.simulation:
            entries[driver_identity(each.device), each.suite.layout] = _entry(each, each.device)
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
