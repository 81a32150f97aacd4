"""What ran, skipped, crashed and tiled in the dry runs of ci/tilers.

Usage: tally.py WAIVERS FOLDER...
"""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from tileproof_report.case import Case
from tileproof_report.drivers import device_title
from tileproof_report.files import InputError
from tileproof_report.gate.findings import Kind
from tileproof_report.gate.waivers import Waiver, read_waivers
from tileproof_report.record import Record, load
from tileproof_report.text import counted, listed, one_line

NOTHING_FAILING, FAILING, UNFINISHED = 0, 1, 3

MANY_BINS = 4
MANY_DRAWS = 200
# The label of the step that fills a G-buffer.
GEOMETRY_LABEL = " end_cmd_buffer_annotation_rp str=geometry,"


@dataclass
class Pass:
    is_tiled: bool
    bins: int
    has_g_buffer: bool
    samples: int
    draws: int


def passes_in(trace: Iterable[str]) -> Iterator[Pass]:
    """Of Turnip's trace, which has a line for the start of each pass and one for its end."""
    facts: dict[str, str] = {}
    has_g_buffer = False
    for line in trace:
        has_g_buffer |= GEOMETRY_LABEL in line
        if "_render_pass " not in line or not line.endswith("\n"):
            continue
        facts |= re.findall(r"(\w+)=([^,]*),", line)
        if " end_render_pass " in line:
            yield Pass(
                is_tiled=facts["tiledRender"] == "true",
                bins=int(facts["numberOfBins"]),
                has_g_buffer=has_g_buffer,
                samples=int(facts["maxSamples"]),
                draws=int(facts["drawCount"]),
            )
            facts, has_g_buffer = {}, False


def tiling(record: Record, trace: Path) -> str:
    if not record.rendering:
        return "every pass, as this GPU has no other mode; it gives no count of tiles"
    try:
        with trace.open(errors="replace") as lines:
            passes = list(passes_in(lines))
    except (OSError, KeyError, ValueError) as error:
        raise InputError(f"{trace}: cannot read the trace: {error!r}") from error
    tiled = [each for each in passes if each.is_tiled]
    # One with no draw may only poison an image, and nothing judges that.
    large = [each for each in tiled if each.bins >= MANY_BINS and each.draws > 0]
    is_cut = any(case.failing for case in record.cases.values()) or record.notes
    return (
        f"{len(passes):,} passes; {len(tiled):,} in tile memory; "
        f"of those, {len(large):,} that draw in {MANY_BINS} bins or more; "
        f"of those, {sum(each.has_g_buffer for each in large):,} with a G-buffer, "
        f"{sum(each.samples > 1 for each in large):,} with MSAA, "
        f"{sum(each.draws >= MANY_DRAWS for each in large):,} with {MANY_DRAWS} draws"
    ) + " (only since the last worker began)" * bool(is_cut)


def waiver_of(case: Case, record: Record, waivers: list[Waiver]) -> Waiver | None:
    """None excuses a fault of the suite's own."""
    today = datetime.now(UTC).date()
    valid = (each for each in waivers if each.expires >= today and each.is_for(record.device))
    covering = (each for each in valid if each.covers(case.name, [Kind.NEW_FAILURE]))
    return next(covering, None) if case.faults_driver else None


def tell(folder: Path, waivers: list[Waiver]) -> int:
    record = load(folder)
    device, counts = record.device, record.counts()
    failures = [case for case in record.cases.values() if case.failing]
    version = one_line(device.driver_info) if device else "no driver"
    print(f"{folder.name}: {device_title(device)}, {version}")
    print(
        f"  {counts.get('ran', 0):,} ran, {counts.get('skip', 0):,} skipped, "
        f"{len(failures):,} crashed or failed, in {record.seconds:.0f} s"
    )
    verdicts = [(case, waiver_of(case, record, waivers)) for case in failures]
    for waiver in waivers:
        if count := sum(each is waiver for _, each in verdicts):
            print(f"  waived, {counted(count, 'case')}: {one_line(waiver.reason, 600)}")
    unwaived = [case.name for case, waiver in verdicts if not waiver]
    unwaived += [f"run.{when}" for when in sorted(record.stray_faults)]
    if unwaived:
        print(f"  FAILING: {listed(unwaived, most=4)}")
    gaps = record.failed_attempts + record.coverage.unfinished
    if not gaps and not counts.keys() - {"skip"}:
        gaps = ["Every case was skipped"]
    if gaps:
        print(f"  UNFINISHED: {one_line('; '.join(gaps), 600)}")
        return UNFINISHED
    print(f"  tiled: {tiling(record, folder / 'trace.txt')}")
    return FAILING if unwaived else NOTHING_FAILING


def main(waiver_file: str, *folders: str) -> int:
    waivers = read_waivers(Path(waiver_file))
    exit_code = NOTHING_FAILING
    print("\nDry runs on shims: nothing was drawn, and no picture was judged.")
    for folder in map(Path, folders):
        try:
            exit_code = max(exit_code, tell(folder, waivers))
        except InputError as error:
            print(f"{folder.name}: UNFINISHED: {one_line(str(error), 600)}")
            exit_code = UNFINISHED
    return exit_code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
