"""What is missing from a record's runs, in lines that each name a folder."""

import os
from collections import Counter
from pathlib import Path

from tileproof_report.coverage import judges_too_little
from tileproof_report.record import Record
from tileproof_report.text import counted, listed


def place_of(folders: list[str]) -> str:
    """A few folders, or the one that holds many."""
    if len(folders) > 3 and len({Path(each).is_absolute() for each in folders}) == 1:
        return f"{len(folders):,} folders in {os.path.commonpath(folders) or '.'}"
    return listed(folders, most=3)


def gaps_in(record: Record, place: str) -> list[str]:
    return [*record.failed_attempts, *(f"{place}: {gap}" for gap in _gaps(record))]


def _gaps(record: Record) -> list[str]:
    if record.device is None:
        return ["The device did not open, so fleet.json has no entry for it"]
    if record.dry_run:
        unfinished = record.coverage.unfinished + record.coverage.missing_shards
        return ["It is a dry run, so fleet.json has no entry for it", *unfinished]
    if record.is_of_a_frame:
        return ["It ran one frame, so fleet.json has no entry for it"]
    coverage, cases = record.coverage, record.cases.values()
    gaps = coverage.unfinished + coverage.missing_shards
    gaps += coverage.gaps_in_exploring + record.gaps_in_explaining
    gaps += [f"Not run: {each}" for each in coverage.narrowed]
    gaps += [f"{each}. A later run made up for it" for each in coverage.made_up_for]
    blames = Counter(case.blame for case in cases if case.failing and not case.faults_driver)
    # The layout's failures are told once for the whole fleet.
    own = {who: count for who, count in blames.items() if who != "layout"}
    gaps += [f"The {who} is to blame for {counted(n, 'failure')}" for who, n in own.items()]
    if record.is_whole and not blames and judges_too_little(cases):
        judged = sum(case.is_judged for case in cases)
        gaps.append(f"Only {judged:,} of {counted(len(cases), 'case')} were judged")
    if (measurements := record.measurements) and not measurements.complete:
        gaps.append(f"Measuring did not finish: {measurements.stopped or 'it was cut off'}")
    return gaps
