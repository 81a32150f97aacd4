"""The fleet's page, and the JSON that an engine ships."""

from collections import Counter
from pathlib import Path

from tileproof_report.fleet import device_pages
from tileproof_report.fleet.collect import Collected
from tileproof_report.fleet.engine import engine_json
from tileproof_report.fleet.rows import SHOWN, by_gpu
from tileproof_report.fleet.schema import FLAKE_RULE
from tileproof_report.fleet.summary import COLUMNS
from tileproof_report.outputs import write_all
from tileproof_report.pages import render

FILES = ("index.html", "fleet.json")


def write_report(collected: Collected, folder: Path) -> list[Path]:
    gpus = by_gpu(collected.drivers)
    real = [gpu for gpu in gpus if not (gpu.latest.simulation or gpu.latest.dry_run)]
    texts = {
        "index.html": render(
            "fleet.html",
            gpus=gpus,
            reports=len(collected.summaries),
            verdicts=Counter(gpu.latest.verdict for gpu in real),
            unsafe=sum(bool(gpu.latest.is_unsafe or gpu.unsafe_others) for gpu in real),
            simulated=sum(bool(gpu.latest.simulation) for gpu in gpus),
            dry=sum(gpu.latest.dry_run for gpu in gpus),
            problems=collected.problems,
            gaps=collected.gaps,
            findings_on_functions=collected.findings_on_functions,
            columns=COLUMNS,
            SHOWN=SHOWN,
            FLAKE_RULE=FLAKE_RULE,
        ),
        "fleet.json": engine_json(gpus),
    }
    written = write_all(folder, texts)
    device_pages.remove_others(folder, [each.report for each in collected.summaries])
    return written
