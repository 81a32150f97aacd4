"""Reading a fleet's folders on all cores, and writing a report for each driver on each GPU."""

import gc
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic_core import from_json

from tileproof_report.advice import advise
from tileproof_report.device.report import page
from tileproof_report.files import MIB, InputError, read_json, write_text
from tileproof_report.fleet import device_pages
from tileproof_report.fleet.builds import Amendment, Driver, by_driver
from tileproof_report.fleet.summary import Summary, summarise
from tileproof_report.fleet.suspects import findings_on_functions, suspects
from tileproof_report.folders import ATTEMPTS, RESULTS, find
from tileproof_report.measurements import Measurements
from tileproof_report.record import Record, identity, merge, tell_attempt
from tileproof_report.results import Header, Results
from tileproof_report.runs import Names
from tileproof_report.text import listed

# Smaller than a lone report's, as there may be a thousand.
_EVIDENCE_BUDGET = MIB // 2
_MOST_WORKERS = 8
_HEADER_BYTES = 32 * 1024


@dataclass
class Collected:
    summaries: list[Summary]
    drivers: list[Driver]
    # What could not be read, and so is left out.
    problems: list[str]

    @property
    def gaps(self) -> list[str]:
        """What was read and is incomplete."""
        return [gap for driver in self.drivers for gap in driver.gaps]

    @property
    def findings_on_functions(self) -> list[str]:
        return list(findings_on_functions(self.drivers))


@dataclass
class _Job:
    report: str
    files: list[Path]
    amendment: Amendment = field(default_factory=Amendment)


def collect(folders: list[Path], out: Path) -> Collected:
    problems: list[str] = []
    files, attempts = _find_all(folders, out, problems)
    summaries: dict[str, Summary] = {}
    shared: dict[Names, Names] = {}
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = max(1, min(cores or 1, _MOST_WORKERS, len(files)))
    with ProcessPoolExecutor(workers, initializer=_collect_garbage_by_hand) as pool:

        def write(jobs: Iterable[_Job]) -> None:
            for summary, unread in pool.map(partial(_report, out=out), jobs):
                problems.extend(unread)
                if summary:
                    summaries[summary.report] = summary
                    for run in summary.runs:
                        run.share_names(shared)

        groups: dict[str, list[Path]] = defaultdict(list)
        for file, report in zip(files, pool.map(_report_of, files, chunksize=16), strict=True):
            if isinstance(report, InputError):
                problems.append(str(report))
            else:
                groups[report].append(file)
        device_pages.require_room(out, groups)
        write(_Job(*each) for each in groups.items())
        # To hold every build of a driver at once would take too much memory, so a few are redone.
        amended = _amendments(by_driver([*summaries.values()])).items()
        write(_Job(each.report, groups[each.report], amendment) for each, amendment in amended)

    # A record tells of the attempts beside its own files.
    told = {
        file.with_name(ATTEMPTS[file.name]).resolve() for name in summaries for file in groups[name]
    }
    problems += (tell_attempt(file) for file in attempts if file.resolve() not in told)
    read = list(summaries.values())
    return Collected(read, by_driver(read), list(dict.fromkeys(problems)))


def _amendments(drivers: list[Driver]) -> dict[Summary, Amendment]:
    amendments = dict(each for driver in drivers for each in driver.amendments())
    for summary, passes_on in suspects(drivers):
        amendments.setdefault(summary, Amendment()).passes_on = passes_on
    return amendments


def _find_all(folders: list[Path], out: Path, problems: list[str]) -> tuple[list[Path], list[Path]]:
    """The result files and the attempts, each once however many of the folders hold it."""
    files: dict[Path, Path] = {}
    attempts: dict[Path, Path] = {}
    for folder in folders:
        try:
            found = find(folder, out)
        except InputError as error:
            problems.append(str(error))
            continue
        files |= {file.resolve(): file for file in found.files}
        attempts |= {file.resolve(): file for file in found.attempts}
        problems += found.problems + found.passed_over
    return list(files.values()), list(attempts.values())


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


def _report_of(file: Path) -> str | InputError:
    """Files that describe one thing have the same."""
    try:
        header = _header_at_the_start(file) or read_json(file, Header)
        if header.device:
            return device_pages.name_of(header.device, (identity(header), None))
        # Two devices that did not open cannot be told to be the same, but copies of a run can.
        run = read_json(file, Results).run if file.name == RESULTS else None
        which = (run.id, run.started) if run else read_json(file, Measurements).conditions
        return device_pages.name_of(None, (identity(header), header.host, which))
    except InputError as error:
        return error


def _report(job: _Job, out: Path) -> tuple[Summary | None, list[str]]:
    problems: list[str] = []
    summary = None
    if record := merge(job.files, problems.append):
        _amend(record, job.amendment, problems.append)
        advice = advise(record)
        write_text(out / job.report, page(record, advice, _EVIDENCE_BUDGET, "../index.html"))
        summary = summarise(record, advice, job.report, job.files)
        # Cycles in the templates hold each page. Freed at once, its memory serves the next.
        record.cases.clear()
    gc.collect(0)
    return summary, problems


def _amend(record: Record, amendment: Amendment, on_problem: Callable[[str], None]) -> None:
    for function in record.wrong_functions:
        function.passes_on = amendment.passes_on.get(function.kind, [])
    if cleared := sorted(amendment.cleared & record.cases.keys()):
        record.notes.insert(0, f"Cleared by other builds of the suite: {listed(cleared, most=4)}")
        for name in cleared:
            del record.cases[name]
    for files, names in amendment.taken.items():
        if other := merge(list(files), on_problem):
            taken = [name for name in names if name in other.cases]
            record.cases |= {name: other.cases[name] for name in taken}
            record.folders |= {name: other.folders[name] for name in taken}
            record.run_in |= other.run_in
            record.explanations |= other.explanations
            record.outlived = [name for name in record.outlived if name not in taken]
            source = f"suite build {other.suite.build} in {files[0].parent}"
            record.notes.insert(0, f"Found by {source}: {listed(taken, most=4)}")
