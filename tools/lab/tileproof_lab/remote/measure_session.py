"""`tileproof measure` on one device. Half a measurement is of no use, so it always starts anew."""

from contextlib import suppress

from tileproof_report.folders import MEASUREMENTS, RESULTS
from tileproof_report.measurements import Measurements

from tileproof_lab.remote.device import ON_DEVICE, Poll, parse
from tileproof_lab.remote.link import DeviceError
from tileproof_lab.remote.session import FAILED, PASSED, UNFINISHED, Outcome, Session
from tileproof_lab.remote.slot import Slot


def _verdict(measured: Measurements, exit_code: int | None) -> Outcome:
    statuses = [timing.status for timing in measured.timings]
    if wrong := statuses.count("wrong"):
        return Outcome(FAILED, "FAIL", f"{wrong:,} of the measured frames had a wrong picture")
    if exit_code == FAILED:
        return Outcome(FAILED, "FAIL", "the validation layer spoke during the measurement")
    return Outcome(PASSED, "MEASURED", f"{statuses.count('timed'):,} frames timed")


class MeasureSession(Session):
    FILE = MEASUREMENTS
    LOG = "measure.log"
    UNIT_OF_WORK = "measurement"

    _verdict: Outcome | None = None
    _stopped: str | None = None

    def _load(self) -> Outcome | None:
        self._row.note("measuring")
        if "--validate" in self._job.options:
            return None  # Only the runner's exit code tells what the layer found.
        with suppress(DeviceError):  # The device's own file replaces a copy that cannot be read.
            measured = parse(self._slot.current(), Measurements, MEASUREMENTS)
            return _verdict(measured, None) if measured and measured.complete else None
        return None

    def _take(self, poll: Poll) -> bool:
        """Only a file that the runner has finished with may take an earlier one's place."""
        measured = parse(poll.content, Measurements, MEASUREMENTS)
        if not measured or not (measured.complete or measured.stopped):
            return False
        if Slot(self._slot.folder, RESULTS).is_of_another_driver_than(poll.content):
            raise DeviceError(
                f"{self._slot.folder} holds the results of another driver or build; "
                "run the suite as well, or choose another --out"
            )
        self._slot.fill(poll.content)
        self._stopped = measured.stopped
        if measured.complete:
            self._verdict = _verdict(measured, poll.exit_code)
        return True

    def _answer(self, poll: Poll) -> Outcome | None:
        if poll.running:
            return None
        self._take(poll)
        if self._verdict:
            self._collect_log()
            return self._tidied(self._verdict)
        if self._ended_by_itself(poll):
            return self._ended_early(poll, self._stopped)
        return self._start(["measure", "--out", ON_DEVICE], {}, keep_results=False)

    def _unfinished(self, reason: str) -> Outcome:
        # With a verdict, only the log is missing.
        return self._verdict or Outcome(UNFINISHED, "NOT MEASURED", reason)
