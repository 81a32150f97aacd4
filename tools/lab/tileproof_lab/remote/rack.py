"""All the devices at once, and then the fleet page."""

import hashlib
import platform
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from tileproof_report.cli import app as tileproof_report
from tileproof_report.folders import MEASUREMENTS, RESULTS

from tileproof_lab.remote import out_folder, progress
from tileproof_lab.remote.device import Device
from tileproof_lab.remote.explain_session import ExplainSession
from tileproof_lab.remote.link import Link
from tileproof_lab.remote.measure_session import MeasureSession
from tileproof_lab.remote.session import (
    BAD_INPUT,
    FAILED,
    PASSED,
    UNFINISHED,
    Job,
    Outcome,
    Session,
)
from tileproof_lab.remote.suite_session import SuiteSession
from tileproof_lab.remote.target import Target
from tileproof_lab.terminal import say

_LEAST_SILENCE, _MOST_SILENCE = 5, 30
_WORST_LAST = (PASSED, FAILED, UNFINISHED, BAD_INPUT)


def _digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


@contextmanager
def _interruption() -> Iterator[Event]:
    stop = Event()

    def interrupt(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)  # A second Ctrl-C does not wait.

    before = {
        number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _settings(job: Job, command: str) -> out_folder.Settings:
    inputs = {name: file.read_bytes() for name, file in job.inputs.items()}
    frame = {"--frame file": _digest(inputs.pop("frame"))} if "frame" in inputs else {}
    return frame | {
        f"{command} options": _digest(job.options),
        "--env values": _digest(job.variables),
        "--caselist or --layout files": _digest(inputs),
    }


def _in_turn(sessions: Sequence[Session]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for session in sessions:
        is_stuck = any(outcome.exit_code not in (PASSED, FAILED) for outcome in outcomes)
        outcomes.append(session.skip("the suite did not finish") if is_stuck else session.run())
    return outcomes


@dataclass(frozen=True)
class Rack:
    targets: Sequence[Target]
    suite: Job | None
    # What `suite` is for.
    kind: type[SuiteSession | ExplainSession]
    measurement: Job | None
    out: Path
    split: bool
    device_folder: str | None
    ssh_config: Path | None

    def run(self, *, resume: bool, overwrite: bool) -> int:
        with out_folder.locked(self.out):
            shown = self.targets
            if self.kind is ExplainSession:
                run_ids = out_folder.begin_explaining(self.out, self.targets)
                # Explaining on one device must not take the others off the page.
                shown = out_folder.all_targets(self.out)
            else:
                run_ids = out_folder.begin(
                    self.out, self.targets, self._wanted(), resume=resume, overwrite=overwrite
                )
            exit_codes = [*self._run_sessions(run_ids), self._write_fleet_page(shown)]
        return max(exit_codes, key=_WORST_LAST.index)

    def _wanted(self) -> dict[str, out_folder.Settings]:
        wanted = {}
        if self.suite:
            shards = _digest(self.split and [target.name for target in self.targets])
            wanted[RESULTS] = _settings(self.suite, self.kind.COMMAND) | {"--split targets": shards}
        if self.measurement:
            wanted[MEASUREMENTS] = _settings(self.measurement, "measure")
        return wanted

    def _device(self, target: Target, run_id: str, wait: float) -> Device:
        # The same for each run into this folder, so that a new one can stop a forgotten one.
        name = _digest((platform.node(), str(self.out.resolve()), target.name))
        silence = min(max(wait, _LEAST_SILENCE), _MOST_SILENCE)
        folder = f"{self.device_folder or target.scratch_folder}/tileproof-{name}"
        return Device(Link(target, self.ssh_config, silence), folder, run_id)

    def _jobs(self, number: int) -> Iterator[tuple[type[Session], Job]]:
        if self.suite:
            shard = ["--shard", f"{number}/{len(self.targets)}"] if self.split else []
            yield self.kind, replace(self.suite, options=[*self.suite.options, *shard])
        if self.measurement:
            yield MeasureSession, self.measurement

    def _run_sessions(self, run_ids: dict[str, str]) -> list[int]:
        with (
            _interruption() as stop,
            progress.board() as board,
            ThreadPoolExecutor(len(self.targets)) as pool,
        ):

            def sessions_of(number: int, target: Target) -> Iterator[Session]:
                row = progress.Row(board, target.name)
                for kind, job in self._jobs(number):
                    device = self._device(target, run_ids[kind.FILE], job.wait)
                    yield kind(device, self.out / target.folder_name, job, row, stop)

            queues = [list(sessions_of(*each)) for each in enumerate(self.targets, 1)]
            outcomes = list(pool.map(_in_turn, queues))
        for target, own in zip(self.targets, outcomes, strict=True):
            for outcome in own:
                say(progress.one_line(f"{target.name}: {outcome.word}: {outcome.reason}"))
        return [outcome.exit_code for own in outcomes for outcome in own]

    def _write_fleet_page(self, targets: Sequence[Target]) -> int:
        folders = [self.out / target.folder_name for target in targets]
        if not any((each / name).exists() for each in folders for name in (RESULTS, MEASUREMENTS)):
            return UNFINISHED
        words = ["fleet", f"--out={self.out}", "--", *map(str, folders)]
        return UNFINISHED if tileproof_report(words, standalone_mode=False) else PASSED
