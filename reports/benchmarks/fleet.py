"""Times `tileproof-report fleet` on many devices, each a renamed copy of a real result folder."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

_DRIVERS_PER_GPU = 4


def write_fleet(sources: list[Path], devices: int, farm: Path) -> None:
    """No two are alike, so each gets a report of its own. The pictures are hard links."""
    for offset, source in enumerate(sources):
        results = json.loads((source / "results.json").read_text())
        first = farm / f"device-{offset:04}"
        for index in range(offset, devices, len(sources)):
            folder = farm / f"device-{index:04}"
            folder.mkdir(parents=True)
            gpu = index // _DRIVERS_PER_GPU
            results["device"] |= {"name": f"GPU {gpu}", "device_id": gpu, "driver_version": index}
            (folder / "results.json").write_text(json.dumps(results, separators=(",", ":")))
            origin, copy = (source, shutil.copy) if folder == first else (first, os.link)
            for name in ("images", "causes"):
                if (origin / name).is_dir():
                    shutil.copytree(origin / name, folder / name, copy_function=copy)
            if (origin / "causes.json").is_file():
                copy(origin / "causes.json", folder / "causes.json")


def write_nights(sources: list[Path], nights: int, builds: int, farm: Path) -> None:
    """One driver, which finds what each source did in turn, under that many builds of the suite."""
    runs = [json.loads((source / "results.json").read_text()) for source in sources]
    for night in range(nights):
        results = runs[night % len(runs)] | {"device": runs[0]["device"]}
        started = datetime(2030, 1, 1) + timedelta(days=night)
        results["run"] |= {"id": f"{night:032x}", "started": f"{started.isoformat()}Z"}
        results["suite"] = runs[0]["suite"] | {"build": f"{night * builds // nights:016x}"}
        folder = farm / str(started.date())
        folder.mkdir(parents=True)
        (folder / "results.json").write_text(json.dumps(results, separators=(",", ":")))


def resident_bytes(pid: int) -> int:
    """Of a process and its descendants. Pages that they share count once for each."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return 0
    children = map(int, " ".join(lists).split())
    return pages * resource.getpagesize() + sum(map(resident_bytes, children))


def main(
    sources: Annotated[list[Path], typer.Argument(metavar="DIR...", exists=True, file_okay=False)],
    devices: Annotated[int, typer.Option(min=1)] = 1000,
    nights: Annotated[int, typer.Option(min=0, help="Runs of one device, instead.")] = 0,
    builds: Annotated[int, typer.Option(min=1, help="Of the suite, over those nights.")] = 1,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        farm, out = Path(scratch, "farm"), Path(scratch, "out")
        if nights:
            write_nights(sources, nights, builds, farm)
        else:
            write_fleet(sources, devices, farm)
        command = [sys.executable, "-m", "tileproof_report", "fleet", str(farm), "--out", str(out)]
        started, peak = time.monotonic(), 0
        with subprocess.Popen(command) as process:
            while process.poll() is None:
                peak = max(peak, resident_bytes(process.pid))
                time.sleep(0.1)
        seconds = time.monotonic() - started
        if process.returncode:
            raise typer.Exit(process.returncode)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        written = sum(file.stat().st_size for file in out.rglob("*.*"))
        print(
            f"{seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, "
            f"{peak / 1e6:.0f} MB of memory, {written / 1e6:.0f} MB written, "
            f"index.html {(out / 'index.html').stat().st_size / 1e6:.1f} MB"
        )


if __name__ == "__main__":
    typer.run(main)
