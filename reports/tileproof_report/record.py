"""All that is known of one driver on one GPU, from one result folder or several."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path

from tileproof_report.case import SEVERITY, Case
from tileproof_report.drivers import driver_identity
from tileproof_report.files import InputError, read_json
from tileproof_report.measurements import Measurements
from tileproof_report.packing import WrongFunction, blame_wrong_function
from tileproof_report.results import Device, Header, Results, Selection, Suite
from tileproof_report.text import counted, listed

RESULTS = "results.json"
MEASUREMENTS = "measurements.json"


@dataclass
class Record:
    suite: Suite
    device: Device | None
    started: str = ""
    seconds: float = 0
    # When each run of cases began. `started` also counts measurements.
    run_starts: list[str] = field(default_factory=list)
    cases: dict[str, Case] = field(default_factory=dict)
    # The real path of the folder that each case's pictures are in.
    folders: dict[str, Path] = field(default_factory=dict)
    not_run: list[str] = field(default_factory=list)
    # Why the run is not complete.
    unfinished: list[str] = field(default_factory=list)
    # The options that kept it from being the whole suite.
    narrowed: list[str] = field(default_factory=list)
    # Which shards have no results. Empty if all have.
    missing_shards: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    measurements: Measurements | None = None
    # It ran a saved frame and not the suite, so it covers nothing of the device.
    is_of_a_frame: bool = False
    wrong_function: WrongFunction | None = None

    @property
    def runs(self) -> int:
        return len(self.run_starts)

    @property
    def simulation(self) -> str:
        return self.device.simulation if self.device else ""

    @property
    def merge_budget_bits(self) -> int | None:
        return self.measurements.merge_budget_bits if self.measurements else None

    @property
    def is_whole(self) -> bool:
        return bool(self.runs) and not (self.unfinished or self.missing_shards or self.narrowed)

    def counts(self) -> dict[str, int]:
        """By status, the worst first."""
        counts = Counter(map(attrgetter("status"), self.cases.values()))
        return {status: counts[status] for status in reversed(SEVERITY) if counts[status]}


def _refuse(problem: str) -> None:
    raise InputError(problem)


def files_in(folder: Path, on_problem: Callable[[str], None] = _refuse) -> list[Path]:
    """The result files in a folder and, if it has no results.json, in the folders below it."""
    if folder.name in (RESULTS, MEASUREMENTS) and folder.is_file():
        return [folder]
    if not folder.is_dir():
        raise InputError(f"{folder}: {'not a folder' if folder.exists() else 'no such folder'}")
    found: list[Path] = []
    visited: set[Path] = set()
    for parent, children, names in os.walk(
        folder,
        onerror=lambda error: on_problem(f"{error.filename}: {error.strerror}"),
        followlinks=True,
    ):
        place = Path(parent).resolve()
        children[:] = [] if RESULTS in names or place in visited else sorted(children)
        if place in visited:
            continue
        visited.add(place)
        found += [Path(parent, name) for name in (RESULTS, MEASUREMENTS) if name in names]
        if RESULTS not in names and "results.journal" in names:
            on_problem(f"{parent}: a result folder with no {RESULTS}")
    if not found:
        raise InputError(f"{folder}: holds no {RESULTS} or {MEASUREMENTS}")
    return found


def identity(header: Header | Record) -> Hashable:
    """Files with equal identities describe one thing, and can be merged."""
    device = header.device
    return header.suite, device and (driver_identity(device), device.simulation)


def load(folder: Path) -> Record:
    record = merge(files_in(folder), _refuse)
    assert record is not None
    return record


def merge(files: list[Path], on_problem: Callable[[str], None]) -> Record | None:
    """Where runs disagree about a case, its worst result stands."""
    record: Record | None = None
    progress = _Progress()
    for file in files:
        try:
            content = _read(file)
        except InputError as error:
            on_problem(str(error))
            continue
        if record is None:
            record, first = Record(content.suite, content.device), identity(content)
        if identity(content) != first:
            raise InputError(
                f"{file}: from another device, driver, layout or suite build than {files[0]}. "
                "Give each its own folder; `tileproof-report fleet` takes many"
            )
        if isinstance(content, Results):
            _add_run(record, content, file.parent.resolve())
            progress.add(content)
        elif not record.measurements or content.started > record.measurements.started:
            record.measurements = content
            record.started = max(record.started, content.started)
    if record:
        progress.conclude(record)
        record.wrong_function = blame_wrong_function(record.cases.values())
    return record


def _read(file: Path) -> Results | Measurements:
    return read_json(file, Results) if file.name == RESULTS else read_json(file, Measurements)


def _add_run(record: Record, results: Results, folder: Path) -> None:
    record.run_starts.append(results.run.started)
    record.started = max(record.started, results.run.started)
    record.seconds += results.run.seconds
    record.notes = _unique([*record.notes, *results.run.notes])
    record.is_of_a_frame |= results.run.selection.frame is not None
    for case in results.cases:
        known = record.cases.get(case.name)
        if known is None or _gravity(case) > _gravity(known):
            record.cases[case.name] = case
            record.folders[case.name] = folder


def _gravity(case: Case) -> tuple[bool, int]:
    """A run that was killed must not hide what another found in the driver."""
    return case.faults_driver, SEVERITY[case.status]


def _unique(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))


def _narrowing(selection: Selection) -> str:
    globs = [] if "*" in selection.filter else selection.filter
    options = [f"--filter {glob}" for glob in globs]
    options += ["--caselist"] * bool(selection.caselist) + ["--quick"] * selection.quick
    return " ".join(options + ["--frame"] * (selection.frame is not None))


class _Progress:
    """Whether runs and their shards add up to what was asked for."""

    def __init__(self) -> None:
        self.shards: dict[tuple[str, int], set[int]] = defaultdict(set)
        self.left_out: list[tuple[str, list[str]]] = []

    def add(self, results: Results) -> None:
        index, count = map(int, (results.run.selection.shard or "1/1").split("/"))
        self.shards[_narrowing(results.run.selection), count].add(index)
        if results.not_run or not results.complete:
            reason = results.run.stopped or "it was cut off, or is still under way"
            self.left_out.append((reason, results.not_run))

    def conclude(self, record: Record) -> None:
        for reason, names in self.left_out:
            # Another run may have made up for this one.
            lacking = [name for name in names if name not in record.cases]
            if lacking or not names:
                record.not_run += lacking
                record.unfinished.append(f"The run did not finish: {reason}")
        record.not_run = _unique(record.not_run)
        record.unfinished = _unique(record.unfinished)

        absent = {
            key: [index for index in range(1, key[1] + 1) if index not in present]
            for key, present in self.shards.items()
        }
        whole = {options for (options, _), indices in absent.items() if not indices}
        if "" in whole:
            return
        record.narrowed = _unique(options for options, _ in absent if options)
        for (options, count), indices in absent.items():
            if options not in whole:
                record.missing_shards.append(
                    f"No results from {counted(len(indices), 'shard')} of {count}: "
                    f"{listed(map(str, indices))}"
                )
