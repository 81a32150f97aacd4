"""`tileproof run` on one device."""

from functools import cached_property

from tileproof_report.folders import RESULTS

from tileproof_lab.remote.device import ON_DEVICE, Poll
from tileproof_lab.remote.mirror import Mirror, Results
from tileproof_lab.remote.session import FAILED, PASSED, UNFINISHED, Outcome, Session


def _verdict(results: Results) -> Outcome:
    if results.dry_run and results.checked:
        tally = f"{results.failing:,} of {results.checked:,} broke down; no picture was judged"
        if results.failing:
            return Outcome(FAILED, "FAIL (dry run)", tally)
        return Outcome(PASSED, "RAN (dry run)", tally)
    if results.failing:
        return Outcome(
            FAILED, "FAIL", f"{results.failing:,} failing of {results.checked:,} checked"
        )
    if not results.checked:
        return Outcome(UNFINISHED, "NOTHING CHECKED", "every case was skipped")
    return Outcome(PASSED, "PASS", f"nothing failing of {results.checked:,} checked")


class SuiteSession(Session):
    FILE = RESULTS
    LOG = "runner.log"
    UNIT_OF_WORK = "case"

    _at_start = b""

    @cached_property
    def _mirror(self) -> Mirror:
        return Mirror(self._slot)

    def _load(self) -> Outcome | None:
        results = self._mirror.results
        self._row.show(results)
        return _verdict(results) if results and results.complete else None

    def _take(self, poll: Poll) -> bool:
        before = self._mirror.done
        current = self._mirror.update(self._device, poll.content)
        if self._mirror.done > before:
            self._fruitless_starts = 0
        self._row.show(self._mirror.results)
        return current

    def _answer(self, poll: Poll) -> Outcome | None:
        current = self._take(poll)
        results = self._mirror.results if current else None
        if poll.running:
            return None
        if results and results.complete:
            self._collect_log()
            return self._tidied(_verdict(results))
        # After a start that failed, the results still tell how the one before it ended.
        stopped = results.run.stopped if results and poll.content != self._at_start else None
        if self._ended_by_itself(poll) and stopped != "interrupted":
            if poll.exit_code == FAILED and results:
                self._collect_log()
                return self._tidied(Outcome(FAILED, "FAIL", "stopped at the first failure"))
            return self._ended_early(poll, stopped)
        self._at_start = self._slot.current()
        lost = self._mirror.results and not current
        files = {f"{ON_DEVICE}/{RESULTS}": self._slot.file} if lost else {}
        return self._start(["run", "--out", ON_DEVICE, "--resume"], files, keep_results=current)

    def _unfinished(self, reason: str) -> Outcome:
        results = self._mirror.results
        if not results:
            return Outcome(UNFINISHED, "NOT RUN", reason)
        if results.complete:  # Only the log is missing.
            return _verdict(results)
        so_far = f"{len(results.not_run):,} not run, {results.failing:,} failing so far"
        return Outcome(UNFINISHED, "INCOMPLETE", f"{so_far}; {reason}")
