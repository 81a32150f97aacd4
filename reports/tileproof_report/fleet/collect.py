"""Reading a fleet's folders on all cores, and writing a report for each driver on each GPU."""

import gc
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Hashable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic_core import from_json

from tileproof_report.advice import advise
from tileproof_report.device.report import page
from tileproof_report.drivers import device_title, driver_title
from tileproof_report.files import MIB, InputError, read_json, write_text
from tileproof_report.fleet.summary import Summary, summarise
from tileproof_report.folders import find
from tileproof_report.record import identity, merge, tell_attempt
from tileproof_report.results import Header

REPORTS = "devices"

# Smaller than a lone report's, as there may be a thousand.
_EVIDENCE_BUDGET = MIB // 2
_MOST_WORKERS = 8
_HEADER_BYTES = 32 * 1024


@dataclass
class Collected:
    summaries: list[Summary] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def collect(folders: list[Path], out: Path) -> Collected:
    collected = Collected()
    files: dict[Path, Path] = {}
    for folder in folders:
        try:
            found = find(folder, out)
            files |= {file.resolve(): file for file in found.files}
            collected.problems += found.problems + found.passed_over
            collected.problems += map(tell_attempt, found.attempts)
        except InputError as error:
            collected.problems.append(str(error))

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = max(1, min(cores or 1, _MOST_WORKERS, len(files)))
    with ProcessPoolExecutor(workers, initializer=_collect_garbage_by_hand) as pool:
        groups: dict[Hashable, list[Path]] = defaultdict(list)
        keys = pool.map(_identify, files.values(), chunksize=16)
        for file, key in zip(files.values(), keys, strict=True):
            if isinstance(key, InputError):
                collected.problems.append(str(key))
            else:
                groups[key].append(file)
        for part in pool.map(partial(_report, out=out), groups.values()):
            collected.summaries += part.summaries
            collected.problems += part.problems
    return collected


def _collect_garbage_by_hand() -> None:
    """Each record is thousands of objects that die together, which the default keeps scanning."""
    gc.freeze()
    gc.disable()


def _header_at_the_start(file: Path) -> Header | None:
    """The runner writes it first. Whatever is wrong with a file, reading all of it will say."""
    with suppress(OSError, ValueError), file.open("rb") as stream:
        members = from_json(stream.read(_HEADER_BYTES), allow_partial=True)
        # The last member may have been cut short.
        if isinstance(members, dict) and members:
            members.popitem()
            return Header.model_validate(members)
    return None


def _identify(file: Path) -> Hashable | InputError:
    try:
        header = _header_at_the_start(file) or read_json(file, Header)
    except InputError as error:
        return error
    # Two devices that did not open cannot be told to be the same.
    return identity(header) if header.device else file


def _report(files: list[Path], out: Path) -> Collected:
    collected = Collected()
    if record := merge(files, collected.problems.append):
        key = repr((identity(record), None if record.device else str(files[0])))
        title = f"{device_title(record.device)} {driver_title(record.device)}".lower()
        slug = "-".join(re.findall("[a-z0-9]+", title))[:60]
        name = f"{REPORTS}/{slug}-{hashlib.sha256(key.encode()).hexdigest()[:12]}.html"
        advice = advise(record)
        write_text(out / name, page(record, advice, _EVIDENCE_BUDGET))
        collected.summaries.append(summarise(record, advice, name))
        # Cycles in the templates hold each page. Freed at once, its memory serves the next.
        record.cases.clear()
    gc.collect(0)
    return collected
