"""Whether `tileproof explore` catches simulated faults with no help from the cases."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tileproof_lab.simulation import (
    TARGET_SHARE,
    Case,
    Fault,
    Suite,
    choose,
    folder_for_results,
    read_catalogue,
    seeded_sample,
)

SAMPLE = 40
FRAMES = 1000


class Explorer:
    def __init__(self, suite: Suite, options: list[str], out: Path) -> None:
        self.suite = suite
        self.options = [*options, "--fail-fast", "--resume"]
        self.out = out
        self.failing_anyway: dict[tuple[str, str], bool] = {}

    def is_excused(self, fault: Fault, case: Case) -> bool:
        """Whether its frame fails without the fault too. Every fault meets the same frames."""
        if case.frame and (fault.base, case.name) not in self.failing_anyway:
            run = self.suite.run(fault.base, "--frame", str(self.out / fault.name / case.frame))
            self.failing_anyway[fault.base, case.name] = bool(run.failing)
        return self.failing_anyway.get((fault.base, case.name), True)

    def explore(self, fault: Fault) -> tuple[bool, str]:
        """Whether the fault is caught, and by which frame or why not."""
        folder = self.out / fault.name
        triggered = False
        seen = 0
        # Each sitting stops at a new failure, and the next goes on if that was not this fault's.
        while True:
            run = self.suite.run(fault.name, *self.options, command="explore", out=folder)
            triggered |= run.triggered
            own = [case for case in run.failing if not self.is_excused(fault, case)]
            if caught := [case.name for case in own if case.wrong and case.blame == "driver"]:
                return True, caught[0]
            if run.complete and own:
                return False, f"only {own[0]}"
            if run.complete:
                return False, "no frame noticed" if triggered else "no frame met its trigger"
            if len(run.failing) == seen:
                return False, "the run did not finish"
            seen = len(run.failing)


def score_exploration(
    build: Path,
    names: Sequence[str] = (),
    *,
    runner: Path | None = None,
    sample: int = SAMPLE,
    seed: int = 0,
    frames: int = FRAMES,
    jobs: int = 2,
    out: Path | None = None,
    say: Callable[[str], None] = print,
) -> bool:
    """Says a line for each fault, and the share caught. Returns whether that meets the target."""
    wrong = [fault for fault in read_catalogue(build) if fault.kind == "wrong"]
    chosen = seeded_sample(choose(wrong, list(names)), sample, seed)
    suite = Suite(build, runner)
    options = ["--seed", str(seed), "--frames", str(frames)]
    count = 0
    with folder_for_results(out) as folder, ThreadPoolExecutor(jobs) as pool:
        outcomes = pool.map(Explorer(suite, options, folder).explore, chosen)
        for fault, (is_caught, remark) in zip(chosen, outcomes, strict=True):
            count += is_caught
            say(f"{fault.name:40} {'caught' if is_caught else 'MISSED'}  {remark}")
    share = count / len(chosen)
    say(f"\nCaught {count} of {len(chosen)} faults ({share:.1%}) within {frames:,} frames each.")
    return share >= TARGET_SHARE
