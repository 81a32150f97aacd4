"""All that is known of one driver on one GPU, from one result folder or several."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from operator import attrgetter
from pathlib import Path

from tileproof_report.case import SEVERITY, Case
from tileproof_report.coverage import Coverage, coverage_of
from tileproof_report.drivers import driver_identity, driver_title
from tileproof_report.explanation import Explanation, explain_command, read_explanation
from tileproof_report.files import InputError, read_json
from tileproof_report.folders import ATTEMPTS, MEASUREMENTS, RESULTS, find
from tileproof_report.measurements import Measurements
from tileproof_report.migration import settle_blame
from tileproof_report.results import (
    Attempt,
    Device,
    Header,
    Host,
    Rendering,
    Results,
    Suite,
    UsersLayout,
)
from tileproof_report.runs import Names, Round, Run, rounds_of, run_of
from tileproof_report.standing import Standing
from tileproof_report.text import listed, moment, sentence_case
from tileproof_report.wrong_functions import WrongFunction, wrong_functions_in

# Where the command that reproduces a failure writes. It outlives the run that it repeats.
_REPRODUCTIONS = "results-repro"


@dataclass
class Record:
    suite: Suite
    device: Device | None
    # Of its newest run or measurement.
    started: str = ""
    # Both from the oldest to the newest. Copies of a run count once.
    runs: list[Run] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    # With the failures of `measure`.
    cases: dict[str, Case] = field(default_factory=dict)
    # The real path of the folder that each case's pictures are in.
    folders: dict[str, Path] = field(default_factory=dict)
    # The ID of the run in each such folder.
    run_in: dict[Path, str] = field(default_factory=dict)
    # By a run's ID, its causes.json and the folder that holds it.
    explanations: dict[str, tuple[Explanation, Path]] = field(default_factory=dict)
    # What is wrong with each causes.json that does not count.
    unread_causes: list[str] = field(default_factory=list)
    # Cases that failed in one run and passed in another.
    unsteady: set[str] = field(default_factory=set)
    # Cases whose flakes no longer count.
    outlived: list[str] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    # Each tells of newer results that should be here and are not.
    failed_attempts: list[str] = field(default_factory=list)
    # What lies in its folder and is no part of it.
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # When the driver crashed or hung with no case to take it, such as "closing".
    stray_faults: set[str] = field(default_factory=set)
    hosts: list[Host] = field(default_factory=list)
    # The newest.
    measurements: Measurements | None = None
    # It ran a saved frame and not the suite, so it covers nothing of the device.
    is_of_a_frame: bool = False
    # No picture was judged, so it can show a breakdown and nothing else.
    dry_run: bool = False
    wrong_functions: list[WrongFunction] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(run.seconds for run in self.runs)

    @property
    def simulation(self) -> str:
        return self.device.simulation if self.device else ""

    @property
    def rendering(self) -> Rendering | None:
        return self.coverage.rendering

    @property
    def users_layout(self) -> UsersLayout | None:
        """A built-in layout may have the same hash. A run with that marks no case as its own."""
        runs = [run for run in self.runs if not run.exploring] or self.runs
        layouts = [run.users_layout for run in runs]
        return layouts[-1] if layouts and all(layouts) else None

    @property
    def merge_budget_bits(self) -> int | None:
        return self.measurements.merge_budget_bits if self.measurements else None

    @property
    def is_whole(self) -> bool:
        return bool(self.runs) and self.coverage.is_whole

    @property
    def random_frames(self) -> int:
        """How many `explore` has judged. Runs with one seed repeat each other's."""
        most: Counter[int] = Counter()
        for each in self.rounds:
            by_shard = {run.shard: run.exploring for run in each.runs if run.exploring}
            if shards := list(by_shard.values()):
                most |= Counter({shards[0].seed: sum(shard.judged for shard in shards)})
        return most.total()

    @property
    def gaps_in_explaining(self) -> list[str]:
        unfinished = {run for run, (each, _) in self.explanations.items() if not each.finished}
        failures = (c for c in self.cases.values() if c.faults_driver) if unfinished else ()
        standing = {self.run_in.get(self.folders[case.name]) for case in failures}
        return [f"{each}; its run's failures are unexplained" for each in self.unread_causes] + [
            f"Explaining did not finish; {explain_command(run.file.parent)} goes on with it"
            for run in self.runs
            if run.id[0] in unfinished & standing
        ]

    @property
    def cautions(self) -> list[str]:
        """What a reader must know about the runs behind it, beside their gaps."""
        lines = [*self.failed_attempts, *(f"Left out: {each}" for each in self.left_out)]
        lines += self.gaps_in_explaining
        lines += [f"{gap}. A later run made up for it" for gap in self.coverage.made_up_for]
        lines += [sentence_case(note) for note in self.notes[:8]]
        unloaded = self.device.unloaded_drivers if self.device else []
        lines += [f"Another driver did not load: {each}" for each in unloaded[:8]]
        if self.rounds and (last := self.rounds[-1]).is_spread_out:
            first, end = (moment(each.started) for each in (last.runs[0], last.runs[-1]))
            lines.append(f"Its shards began from {first} to {end}, and may be of different nights")
        if self.outlived:
            lines.append(f"Flaked, and no longer counted: {listed(self.outlived, most=4)}")
        return lines

    def counts(self) -> dict[str, int]:
        """By status, the worst first."""
        counts = Counter(map(attrgetter("status"), self.cases.values()))
        return {status: counts[status] for status in reversed(SEVERITY) if counts[status]}


def identity(header: Header | Record) -> Hashable:
    """Files with equal identities describe one thing, and can be merged."""
    device = header.device
    subject = header.suite, device and (driver_identity(device), device.simulation)
    return (*subject, "dry run") if header.dry_run else subject


def _attempt_in(file: Path) -> Attempt:
    """A full disk leaves it empty, and it still means that nothing started."""
    try:
        return read_json(file, Attempt)
    except InputError:
        written = datetime.fromtimestamp(file.lstat().st_mtime, UTC).isoformat()
        return Attempt(format=1, started=written, reason="the reason cannot be read")


def tell_attempt(file: Path) -> str:
    attempt = _attempt_in(file)
    what = "run" if file.name == ATTEMPTS[RESULTS] else "measurement"
    return f"{file}: the {what} of {moment(attempt.started)} did not start: {attempt.reason}"


def load(source: Path, out: Path | None = None, *, is_strict: bool = False) -> Record:
    """A strict reader lets no flake expire, and refuses another driver's run below this one."""
    found = find(source, out)
    if found.problems:
        raise InputError(found.problems[0])
    if not found.files:
        raise InputError(tell_attempt(found.attempts[0]))
    top = source / RESULTS
    merger = _Merger(found.passed_over)
    frames, repeats = [], []
    for file in found.files:
        content = _read(file)
        if _is_of_a_frame(content) and file != top:
            frames.append((file, content))
        elif file.parent.name == _REPRODUCTIONS and file.parent != source and found.files[1:]:
            repeats.append((file, content))
        elif top in found.files and file.parent != source and not is_strict:
            merger.add_or_leave_out(file, content)
        else:
            merger.add(file, content)
    for file, content in repeats:
        merger.add_repeat(file, content)
    for file, content in frames:
        if len(frames) == len(found.files):
            merger.add(file, content)
        else:
            merger.left_out.append(f"{file}: a run of one frame")
    record = merger.conclude(lets_flakes_expire=not is_strict)
    assert record is not None
    for file in _alone_and_last(found.attempts, record):
        # With no measurements at all, none can pass for newer ones.
        is_harmless = file.name == ATTEMPTS[MEASUREMENTS] and not record.measurements
        (record.left_out if is_harmless else record.failed_attempts).append(tell_attempt(file))
    return record


def merge(files: list[Path], on_problem: Callable[[str], None]) -> Record | None:
    """Of files with one identity. Those that cannot be read are told of, and the rest still are."""
    merger = _Merger([])
    for file in files:
        try:
            merger.add(file, _read(file))
        except InputError as error:
            on_problem(str(error))
    return merger.conclude(lets_flakes_expire=True)


def _read(file: Path) -> Results | Measurements:
    return read_json(file, Results) if file.name == RESULTS else read_json(file, Measurements)


def _is_of_a_frame(content: Results | Measurements) -> bool:
    return isinstance(content, Results) and content.run.selection.frame is not None


def _kind_of(content: Results | Measurements) -> str:
    if not (isinstance(content, Results) and content.dry_run):
        return "not a dry run"
    return f"a dry run, with {sum(case.failing for case in content.cases):,} failing"


def _alone_and_last(attempts: list[Path], record: Record) -> Iterable[Path]:
    """Those in folders of their own, after which nothing started."""
    newest = {
        RESULTS: record.runs[-1].started if record.runs else "",
        MEASUREMENTS: record.measurements.started if record.measurements else "",
    }
    return (
        file
        for name, started in newest.items()
        for file in attempts
        if file.name == ATTEMPTS[name]
        and not file.with_name(name).exists()
        and _attempt_in(file).started >= started
    )


class _Merger:
    def __init__(self, left_out: list[str]) -> None:
        self.left_out = left_out
        self._record: Record | None = None
        self._first = Path()
        self._runs: dict[Hashable, Run] = {}
        self._names: dict[Names, Names] = {}
        self._standing = Standing()

    def add_repeat(self, file: Path, content: Results | Measurements) -> None:
        if self._runs and content.started < min(run.started for run in self._runs.values()):
            self.left_out.append(f"{file}: a repeat from before this run")
        else:
            self.add_or_leave_out(file, content)

    def add_or_leave_out(self, file: Path, content: Results | Measurements) -> None:
        if self._record and content.dry_run != self._record.dry_run:
            self.left_out.append(f"{file}: {_kind_of(content)}")
        elif self._record and identity(content) != identity(self._record):
            what = f"{driver_title(content.device)}, layout {content.suite.layout.name}"
            self.left_out.append(f"{file}: from another driver, layout or build ({what})")
        else:
            self.add(file, content)

    def add(self, file: Path, content: Results | Measurements) -> None:
        if self._record is None:
            self._record = Record(content.suite, content.device, dry_run=content.dry_run)
            self._first = file
        record = self._record
        if content.dry_run != record.dry_run:
            raise InputError(
                f"{file}: {_kind_of(content)}, unlike {self._first}. Give each its own folder"
            )
        if identity(content) != identity(record):
            raise InputError(
                f"{file}: from another device, driver, layout or suite build than {self._first}. "
                "Give each its own folder; `tileproof-report fleet` takes many"
            )
        if (attempt := file.with_name(ATTEMPTS[file.name])).exists():
            kept = f"{file.name} is from {moment(content.started)}"
            record.failed_attempts.append(f"{tell_attempt(attempt)}. The {kept}")
        record.started = max(record.started, content.started)
        if content.host and content.host not in record.hosts:
            record.hosts.append(content.host)
        if isinstance(content, Results):
            self._add_run(record, file, content)
        elif not record.measurements or content.started > record.measurements.started:
            record.measurements = content
        cases = content.cases if isinstance(content, Results) else content.failures()
        self._standing.add(cases, content.started, file.parent.resolve())

    def _add_run(self, record: Record, file: Path, results: Results) -> None:
        run = run_of(results, file, self._names)
        # A copy may have been taken while the run was under way.
        self._runs[run.id] = max(self._runs.get(run.id, run), run, key=lambda each: len(each.ran))
        record.notes += [note for note in results.run.notes if note not in record.notes[:100]]
        record.stray_faults.update(results.run.stray_faults)
        record.is_of_a_frame |= _is_of_a_frame(results)
        self._add_explanation(record, file.parent, results.run.id)

    def _add_explanation(self, record: Record, folder: Path, run_id: str) -> None:
        place = folder.resolve()
        record.run_in[place] = run_id
        try:
            explanation = read_explanation(folder, run_id)
        except InputError as error:
            record.unread_causes.append(str(error))
            return
        if explanation:
            # Of a run's copies, the one that has come furthest.
            own = explanation, place
            record.explanations[run_id] = max(
                record.explanations.get(run_id, own),
                own,
                key=lambda each: (each[0].finished, each[0].experiments),
            )

    def conclude(self, *, lets_flakes_expire: bool) -> Record | None:
        if (record := self._record) is None:
            return None
        record.left_out = self.left_out
        record.runs = sorted(self._runs.values(), key=attrgetter("started"))
        record.rounds = rounds_of(record.runs)
        record.coverage = coverage_of(record.rounds)
        record.unsteady = self._standing.unsteady()
        if lets_flakes_expire:
            record.outlived = self._standing.outlived_flakes(record.rounds)
        for _, case, folder in self._standing.results(record.outlived):
            record.cases[case.name] = case
            record.folders[case.name] = folder
        settle_blame(record.cases.values())
        record.wrong_functions = wrong_functions_in(
            record.cases.values(), record.users_layout, record.is_of_a_frame
        )
        return record
