"""Seeing one command of the runner through a device's dropped links and restarts."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import ClassVar

from tileproof_lab.remote.device import Device, Poll
from tileproof_lab.remote.link import DeviceError, LinkDownError
from tileproof_lab.remote.progress import Row
from tileproof_lab.remote.slot import Slot, write_into

PASSED, FAILED, BAD_INPUT, UNFINISHED = range(4)

_RUNNER = "tileproof"
_FIRST_CONTACT_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 5
# The runner needs two restarts to pin one on a case, and records that case at the third start.
_MOST_FRUITLESS_STARTS = 4


@dataclass(frozen=True)
class Job:
    runners: Sequence[Path]
    inputs: dict[str, Path]  # By their names on the device.
    variables: Sequence[str]
    options: Sequence[str]
    wait: float


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    word: str
    reason: str


class Session(ABC):
    FILE: ClassVar[str]
    LOG: ClassVar[str]
    UNIT_OF_WORK: ClassVar[str]

    def __init__(self, device: Device, folder: Path, job: Job, row: Row, stop: Event) -> None:
        self._device = device
        self._slot = Slot(folder, self.FILE)
        self._job = job
        self._row = row
        self._stop = stop
        self._started = False
        self._fruitless_starts = 0

    @abstractmethod
    def _load(self) -> Outcome | None:
        """Reads the host's copy, and gives its verdict if it is complete."""

    @abstractmethod
    def _answer(self, poll: Poll) -> Outcome | None:
        """Takes what the device has, and starts the runner if that is called for."""

    @abstractmethod
    def _take(self, poll: Poll) -> bool:
        """Whether the device's file is now the host's."""

    @abstractmethod
    def _unfinished(self, reason: str) -> Outcome: ...

    def run(self) -> Outcome:
        try:
            outcome = self._load() or self._follow()
        except (DeviceError, OSError) as error:
            outcome = self._unfinished(str(error))
        return self._concluded(outcome)

    def skip(self, reason: str) -> Outcome:
        return self._concluded(self._load() or self._unfinished(reason))

    def _concluded(self, outcome: Outcome) -> Outcome:
        with suppress(OSError):  # On a full disk, the attempt from the start still stands.
            if not self._slot.current():
                self._slot.record_attempt(outcome.reason)
        self._row.note(outcome.word)
        return outcome

    def _poll(self) -> Poll:
        return self._device.poll(self.FILE)

    def _follow(self) -> Outcome:
        began = heard = time.monotonic()
        patience = min(self._job.wait, _FIRST_CONTACT_SECONDS)
        while not self._stop.is_set():
            try:
                poll = self._poll()
                patience = self._job.wait
                self._started |= poll.running
                if outcome := self._answer(poll):
                    return outcome
                heard = time.monotonic()
                self._row.link_is_up()
            except LinkDownError as error:
                if time.monotonic() - heard >= patience:
                    return self._unfinished(f"unreachable: {error}")
                self._row.link_is_down(str(error))
            # Soon at first, so that a short run is not kept waiting.
            self._stop.wait(min(0.1 + (time.monotonic() - began) / 5, _LONGEST_PAUSE_SECONDS))
        try:
            self._device.halt()
            self._take(self._poll())
            if self._started:
                self._collect_log()
        except LinkDownError:
            return self._unfinished("interrupted; the device is out of reach, and may still run")
        return self._unfinished("interrupted")

    def _ended_by_itself(self, poll: Poll) -> bool:
        """A device that shuts down sends SIGTERM, and one that is short of memory SIGKILL."""
        return self._started and poll.exit_code in range(UNFINISHED + 1)

    def _ended_early(self, poll: Poll, stopped: str | None) -> Outcome:
        last_words = self._collect_log().removeprefix("tileproof: ")
        if poll.exit_code == BAD_INPUT:
            return self._tidied(Outcome(BAD_INPUT, "REFUSED", last_words))
        return self._tidied(self._unfinished(stopped or last_words))

    def _start(
        self, command: Sequence[str], files: Mapping[str, Path], *, keep_results: bool
    ) -> Outcome | None:
        if self._fruitless_starts == _MOST_FRUITLESS_STARTS:
            self._collect_log()
            reason = f"no {self.UNIT_OF_WORK} finished in {_MOST_FRUITLESS_STARTS} starts"
            return self._unfinished(reason)
        if self._started:
            self._row.tell("the run was cut off; resuming it")
        self._device.prepare(keep_results=keep_results)
        program = ["env", *self._job.variables, f"./{_RUNNER}"]
        for runner in self._job.runners:
            # Pushed at every start, because a power cut can leave a file empty.
            self._device.push({_RUNNER: runner, **self._job.inputs, **files})
            try:
                self._device.check(*program, "--version")
                break
            except DeviceError as error:
                refusal = error
        else:
            self._device.remove()
            raise DeviceError(f"no --runner works on this device: {refusal}")
        self._started = True
        self._fruitless_starts += 1
        self._device.start(*program, *command, *self._job.options)
        return None

    def _collect_log(self) -> str:
        """Keeps what the runner printed, and returns the last line."""
        log = self._device.pull({"log"}).get("log", b"")
        write_into(self._slot.folder, self.LOG, log)
        return log.decode(errors="replace").strip().rpartition("\n")[2]

    def _tidied(self, outcome: Outcome) -> Outcome:
        with suppress(LinkDownError, DeviceError):  # The results are safe by now.
            self._device.remove()
        return outcome
