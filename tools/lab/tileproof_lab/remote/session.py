"""Seeing one device's run through dropped links and restarts."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from tileproof_lab.remote.device import Device, Poll
from tileproof_lab.remote.link import DeviceError, LinkDownError
from tileproof_lab.remote.mirror import ON_DEVICE, RESULTS, Mirror, Results
from tileproof_lab.remote.progress import Row

PASSED, FAILED, BAD_INPUT, UNFINISHED = range(4)
LOG = "runner.log"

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
    text: str


def _verdict(results: Results) -> Outcome:
    if results.failing:
        return Outcome(FAILED, f"FAIL: {results.failing:,} failing of {results.checked:,} checked")
    if not results.checked:
        return Outcome(UNFINISHED, "NOTHING CHECKED: every case was skipped")
    return Outcome(PASSED, f"PASS: nothing failing of {results.checked:,} checked")


class Session:
    def __init__(self, device: Device, mirror: Mirror, job: Job, row: Row, stop: Event) -> None:
        self._device = device
        self._mirror = mirror
        self._job = job
        self._row = row
        self._stop = stop
        self._started = False
        self._fruitless_starts = 0

    def run(self) -> Outcome:
        self._row.show(self._mirror.results)
        try:
            results = self._mirror.results
            outcome = _verdict(results) if results and results.complete else self._follow()
        except (DeviceError, OSError) as error:
            outcome = self._unfinished(str(error))
        self._row.finish(outcome.text)
        return outcome

    def _follow(self) -> Outcome:
        began = heard = time.monotonic()
        patience = min(self._job.wait, _FIRST_CONTACT_SECONDS)
        while not self._stop.is_set():
            try:
                poll = self._device.poll()
                patience = self._job.wait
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
            self._take(self._device.poll())
            if self._started:
                self._collect_log()
        except LinkDownError:
            return self._unfinished("interrupted; the device is out of reach, and may still run")
        return self._unfinished("interrupted")

    def _take(self, poll: Poll) -> bool:
        before = self._mirror.done
        current = self._mirror.update(self._device, poll.results)
        if self._mirror.done > before:
            self._fruitless_starts = 0
        self._row.show(self._mirror.results)
        return current

    def _answer(self, poll: Poll) -> Outcome | None:
        current = self._take(poll)
        results = self._mirror.results if current else None
        if poll.running:
            self._started = True
            return None
        if results and results.complete:
            self._collect_log()
            return self._tidied(_verdict(results))
        # A device that shuts down sends SIGTERM, and one that is short of memory SIGKILL.
        interrupted = results is not None and results.run.stopped == "interrupted"
        if self._started and poll.exit_code in range(UNFINISHED + 1) and not interrupted:
            return self._ended_early(poll.exit_code, results)
        if self._fruitless_starts == _MOST_FRUITLESS_STARTS:
            self._collect_log()
            return self._unfinished(f"no case finished in {_MOST_FRUITLESS_STARTS} starts")
        self._start(has_results=current)
        return None

    def _ended_early(self, exit_code: int | None, results: Results | None) -> Outcome:
        last_words = self._collect_log().removeprefix("tileproof: ")
        if exit_code == FAILED and results:
            return self._tidied(Outcome(FAILED, "FAIL: stopped at the first failure"))
        if exit_code == BAD_INPUT:
            return self._tidied(Outcome(BAD_INPUT, f"REFUSED: {last_words}"))
        return self._tidied(self._unfinished((results and results.run.stopped) or last_words))

    def _start(self, *, has_results: bool) -> None:
        if self._started:
            self._row.tell("the run was cut off; resuming it")
        self._device.prepare(keep_results=has_results)
        # Pushed at every start, because a power cut can leave a file empty.
        files = dict(self._job.inputs)
        if self._mirror.results and not has_results:
            files[f"{ON_DEVICE}/{RESULTS}"] = self._mirror.folder / RESULTS
        program = ["env", *self._job.variables, f"./{_RUNNER}"]
        for runner in self._job.runners:
            self._device.push({_RUNNER: runner, **files})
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
        self._device.start(*program, "run", "--out", ON_DEVICE, "--resume", *self._job.options)

    def _collect_log(self) -> str:
        """Keeps what the runner printed, and returns the last line."""
        log = self._device.pull({"log"}).get("log", b"")
        self._mirror.write(LOG, log)
        return log.decode(errors="replace").strip().rpartition("\n")[2]

    def _tidied(self, outcome: Outcome) -> Outcome:
        with suppress(LinkDownError, DeviceError):  # The results are safe by now.
            self._device.remove()
        return outcome

    def _unfinished(self, reason: str) -> Outcome:
        results = self._mirror.results
        if not results:
            return Outcome(UNFINISHED, f"NOT RUN: {reason}")
        if results.complete:  # Only the log is missing.
            return _verdict(results)
        so_far = f"{len(results.not_run):,} not run, {results.failing:,} failing so far"
        return Outcome(UNFINISHED, f"INCOMPLETE: {so_far}; {reason}")
