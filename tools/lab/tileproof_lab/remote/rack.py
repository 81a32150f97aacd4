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

from tileproof_lab.remote import out_folder, progress
from tileproof_lab.remote.device import Device
from tileproof_lab.remote.link import Link
from tileproof_lab.remote.mirror import RESULTS, Mirror
from tileproof_lab.remote.session import BAD_INPUT, FAILED, PASSED, UNFINISHED, Job, Session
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


@dataclass(frozen=True)
class Rack:
    targets: Sequence[Target]
    job: Job
    out: Path
    split: bool
    device_folder: str | None
    ssh_config: Path | None

    def run(self, *, resume: bool, overwrite: bool) -> int:
        with out_folder.locked(self.out):
            run_id = out_folder.begin(
                self.out, self.targets, self._settings(), resume=resume, overwrite=overwrite
            )
            exit_codes = [*self._run_sessions(run_id), self._write_fleet_page()]
        return max(exit_codes, key=_WORST_LAST.index)

    def _settings(self) -> dict[str, str]:
        inputs = {name: file.read_bytes() for name, file in self.job.inputs.items()}
        return {
            "run options": _digest(self.job.options),
            "--env values": _digest(self.job.variables),
            "--caselist or --layout files": _digest(inputs),
            "--split targets": _digest(self.split and [target.name for target in self.targets]),
        }

    def _device(self, target: Target, run_id: str) -> Device:
        # The same for each run into this folder, so that a new one can stop a forgotten one.
        name = _digest((platform.node(), str(self.out.resolve()), target.name))
        silence = min(max(self.job.wait, _LEAST_SILENCE), _MOST_SILENCE)
        folder = f"{self.device_folder or target.scratch_folder}/tileproof-{name}"
        return Device(Link(target, self.ssh_config, silence), folder, run_id)

    def _share(self, number: int) -> Job:
        shard = ["--shard", f"{number}/{len(self.targets)}"] if self.split else []
        return replace(self.job, options=[*self.job.options, *shard])

    def _run_sessions(self, run_id: str) -> list[int]:
        with (
            _interruption() as stop,
            progress.board() as board,
            ThreadPoolExecutor(len(self.targets)) as pool,
        ):
            sessions = [
                Session(
                    self._device(target, run_id),
                    Mirror(self.out / target.folder_name),
                    self._share(number),
                    progress.Row(board, target.name),
                    stop,
                )
                for number, target in enumerate(self.targets, 1)
            ]
            outcomes = list(pool.map(Session.run, sessions))
        for target, outcome in zip(self.targets, outcomes, strict=True):
            say(progress.one_line(f"{target.name}: {outcome.text}"))
        return [outcome.exit_code for outcome in outcomes]

    def _write_fleet_page(self) -> int:
        folders = [self.out / target.folder_name for target in self.targets]
        if not any((folder / RESULTS).exists() for folder in folders):
            return UNFINISHED
        # An empty folder makes the page name its device among those left out.
        for folder in folders:
            folder.mkdir(exist_ok=True)
        words = ["fleet", f"--out={self.out}", "--", *map(str, folders)]
        return UNFINISHED if tileproof_report(words, standalone_mode=False) else PASSED
