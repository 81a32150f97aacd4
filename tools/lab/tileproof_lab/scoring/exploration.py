"""Whether `tileproof explore` catches simulated faults with no help from the cases."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tileproof_lab.errors import ToolError
from tileproof_lab.simulation import (
    TARGET_SHARE,
    Fault,
    Suite,
    choose,
    folder_for_results,
    read_catalogue,
    seeded_sample,
)

SAMPLE = 40
FRAMES = 1000


def failing_anyway(suite: Suite, base: str, options: list[str], out: Path) -> set[str]:
    run = suite.run(base, *options, command="explore", out=out / f"healthy-{base or 'driver'}")
    if not run.complete:
        raise ToolError("the healthy driver did not finish exploring")
    return {case.name for case in run.failing}


def explore(
    suite: Suite, fault: Fault, excused: set[str], options: list[str], out: Path
) -> tuple[bool, str]:
    """Whether the fault is caught, and by which frame or why not."""
    options = [*options, "--fail-fast", "--resume"]
    triggered = False
    seen = 0
    # Each sitting stops at a new failure, and the next goes on if that was none of this fault's.
    while True:
        run = suite.run(fault.name, *options, command="explore", out=out / fault.name)
        triggered |= run.triggered
        own = [case for case in run.failing if case.name not in excused]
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
        # These are first in the queue, so no fault waits for one that has not started.
        excused = {
            base: pool.submit(failing_anyway, suite, base, options, folder)
            for base in {fault.base for fault in chosen}
        }
        outcomes = pool.map(
            lambda fault: explore(suite, fault, excused[fault.base].result(), options, folder),
            chosen,
        )
        for fault, (is_caught, remark) in zip(chosen, outcomes, strict=True):
            count += is_caught
            say(f"{fault.name:40} {'caught' if is_caught else 'MISSED'}  {remark}")
    share = count / len(chosen)
    say(f"\nCaught {count} of {len(chosen)} faults ({share:.1%}) within {frames:,} frames each.")
    return share >= TARGET_SHARE
