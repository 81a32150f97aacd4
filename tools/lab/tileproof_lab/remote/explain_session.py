"""`tileproof explain` on one device, for the run that the host has from it."""

from functools import cached_property

from tileproof_report.explanation import CAUSES
from tileproof_report.folders import RESULTS
from tileproof_report.text import counted

from tileproof_lab.remote.device import ON_DEVICE, Poll
from tileproof_lab.remote.mirror import Mirror
from tileproof_lab.remote.session import FAILED, PASSED, UNFINISHED, Outcome, Session


class ExplainSession(Session):
    FILE = RESULTS
    LOG = "explain.log"
    UNIT_OF_WORK = "explanation"
    COMMAND = "explain"

    @cached_property
    def _mirror(self) -> Mirror:
        return Mirror(self._slot)

    @property
    def _run_id(self) -> str:
        return self._mirror.results.run.id if self._mirror.results else ""

    def _load(self) -> Outcome | None:
        self._row.note("explaining")
        results = self._mirror.results
        # One that has not stopped may still be at work on the device, and must not be ended.
        if not results or not results.has_ended:
            return self._unfinished("its run has not ended; finish that with --resume")
        if not results.frames_to_explain:
            reason = (
                "no failure of the driver's has a frame" if results.failing else "nothing failed"
            )
            return Outcome(FAILED if results.failing else PASSED, "NOTHING TO EXPLAIN", reason)
        return self._verdict()

    def _verdict(self) -> Outcome | None:
        causes = self._mirror.causes.of(self._run_id)
        if causes and causes.finished:
            return Outcome(FAILED, "EXPLAINED", counted(len(causes.causes), "cause"))
        return None

    def _concluded(self, outcome: Outcome) -> Outcome:
        """No attempt is recorded, as the results stay what they were."""
        self._row.note(outcome.word)
        return outcome

    def _poll(self) -> Poll:
        return self._device.poll(CAUSES)

    def _take(self, poll: Poll) -> bool:
        if poll.content:
            self._mirror.causes.update(self._device, self._run_id)
        return bool(poll.content)

    def _answer(self, poll: Poll) -> Outcome | None:
        self._take(poll)
        if poll.running:
            return None
        if verdict := self._verdict():
            self._collect_log()
            return self._tidied(verdict)
        if self._ended_by_itself(poll):
            is_out_of_time = poll.exit_code in (PASSED, FAILED)
            return self._ended_early(poll, "the time ran out" if is_out_of_time else None)
        files = self._slot.to_push(self._mirror.files_to_go_on_from())
        return self._start([self.COMMAND, "--out", ON_DEVICE], files, keep_results=False)

    def _unfinished(self, reason: str) -> Outcome:
        # With a verdict, only the log is missing.
        if verdict := self._verdict():
            return verdict
        if causes := self._mirror.causes.of(self._run_id):
            so_far = f"{counted(len(causes.causes), 'cause')} so far, and --explain goes on"
            return Outcome(UNFINISHED, "PARTLY EXPLAINED", f"{so_far}; {reason}")
        return Outcome(UNFINISHED, "NOT EXPLAINED", reason)
