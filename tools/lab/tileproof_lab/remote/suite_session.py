"""`tileproof run` or `explore` on one device, with the explaining that ends it."""

from dataclasses import replace
from functools import cached_property

from tileproof_report.folders import RESULTS
from tileproof_report.text import counted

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
    COMMAND = "run"

    _at_start = b""

    @cached_property
    def _mirror(self) -> Mirror:
        return Mirror(self._slot)

    def _load(self) -> Outcome | None:
        results = self._mirror.results
        self._row.show(results)
        if not results or not results.complete:
            return None
        # The log comes home last. Without it, the device was left while it was explaining.
        is_owed = results.frames_to_explain and not (self._slot.folder / self.LOG).exists()
        return None if is_owed else self._verdict(results)

    def _verdict(self, results: Results) -> Outcome:
        verdict = _verdict(results)
        if not results.frames_to_explain:
            return verdict
        causes = self._mirror.causes.of(results.run.id)
        told = f"; {counted(len(causes.causes), 'cause')}" if causes and causes.causes else ""
        if not (causes and causes.finished):
            told += "; --explain goes on with explaining"
        return replace(verdict, reason=verdict.reason + told)

    def _take(self, poll: Poll) -> bool:
        before = self._mirror.done
        current = self._mirror.update(self._device, poll.content)
        if self._mirror.done > before:
            self._fruitless_starts = 0
        results = self._mirror.results
        self._row.show(results)
        if current and results and results.has_ended and results.frames_to_explain:
            if poll.running:
                self._row.note("explaining")
                (self._slot.folder / self.LOG).unlink(missing_ok=True)
            self._mirror.causes.update(self._device, results.run.id)
        return current

    def _answer(self, poll: Poll) -> Outcome | None:
        current = self._take(poll)
        results = self._mirror.results if current else None
        if poll.running:
            return None
        if (own := self._mirror.results) and own.complete:
            self._collect_log()
            return self._tidied(self._verdict(own))
        # After a start that failed, the results still tell how the one before it ended.
        stopped = results.run.stopped if results and poll.content != self._at_start else None
        if self._ended_by_itself(poll) and stopped != "interrupted":
            if poll.exit_code == FAILED and results:
                self._collect_log()
                return self._tidied(Outcome(FAILED, "FAIL", "stopped at the first failure"))
            return self._ended_early(poll, stopped)
        self._at_start = self._slot.current()
        lost = self._mirror.results and not current
        files = self._slot.to_push(self._mirror.files_to_go_on_from()) if lost else {}
        command = [self.COMMAND, "--out", ON_DEVICE, "--resume"]
        return self._start(command, files, keep_results=current)

    def _unfinished(self, reason: str) -> Outcome:
        results = self._mirror.results
        if not results:
            return Outcome(UNFINISHED, "NOT RUN", reason)
        if results.complete:  # Only the log is missing, or some of the explaining.
            return self._verdict(results)
        done = (
            f"{results.finished:,} run" if results.explored else f"{len(results.not_run):,} not run"
        )
        so_far = f"{done}, {results.failing:,} failing so far"
        return Outcome(UNFINISHED, "INCOMPLETE", f"{so_far}; {reason}")


class ExploreSession(SuiteSession):
    UNIT_OF_WORK = "frame"
    COMMAND = "explore"
