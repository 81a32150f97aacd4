"""Whether runs add up to what was asked for, and that to the whole suite.

A later run can make up for an earlier one. An earlier run never fills a later one's gaps.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from tileproof_report.case import MODES, Case
from tileproof_report.results import Rendering
from tileproof_report.runs import LEAST_JUDGED, Names, Round, Run, selection_of, union
from tileproof_report.text import counted, listed, one_line


@dataclass
class Coverage:
    not_run: list[str] = field(default_factory=list)
    # Why the runs are not complete.
    unfinished: list[str] = field(default_factory=list)
    missing_shards: list[str] = field(default_factory=list)
    # What no run asked for, in words. Empty if they asked for the whole suite.
    narrowed: list[str] = field(default_factory=list)
    # With a user's layout, none of the cases that need no layout ran.
    has_only_the_layouts_cases: bool = False
    # Gaps that later runs have filled.
    made_up_for: list[str] = field(default_factory=list)
    # Every case that the suite has, where that is known.
    suite: Names | None = None
    # With the modes that all their cases were given. None if the driver has no switch.
    rendering: Rendering | None = None
    # Of the runs of `explore` by themselves, which take nothing from the suite's.
    exploring: "Coverage | None" = None

    @property
    def is_whole(self) -> bool:
        return not (self.unfinished or self.missing_shards or self.narrowed)

    @property
    def gaps_in_exploring(self) -> list[str]:
        own = self.exploring
        return (
            [f"Random frames: {gap}" for gap in own.unfinished + own.missing_shards] if own else []
        )


def is_too_few(count: int, cases: Collection[Case]) -> bool:
    return not cases or count < LEAST_JUDGED * len(cases)


def judges_too_little(cases: Collection[Case]) -> bool:
    return is_too_few(sum(case.is_judged for case in cases), cases)


def coverage_of(rounds: list[Round]) -> Coverage:
    of_suite = [each for each in rounds if not each.runs[0].exploring]
    random = [each for each in rounds if each.runs[0].exploring]
    runs = [run for each in of_suite for run in each.runs]
    coverage = _gaps_in(of_suite)
    _add_narrowing(coverage, runs)
    if runs and all(run.has_only_the_layouts_cases for run in runs):
        coverage.has_only_the_layouts_cases = True
        coverage.narrowed.insert(0, "The cases that need no layout, as only the layout's own ran")
    _add_modes(coverage, runs)
    if random:
        coverage.exploring = _gaps_in(random)
        if not runs:
            coverage.narrowed = ["Every case of the suite, as explore runs only random frames"]
    return coverage


def _gaps_in(rounds: list[Round]) -> Coverage:
    coverage = Coverage()
    runs = [run for each in rounds for run in each.runs]
    # Then no run is a repeat of another, and their order does not matter.
    are_disjoint = sum(len(run.ran) for run in runs) == len(union(run.ran for run in runs))

    def is_made_up_for(since: Run, lacking: Collection[str]) -> bool:
        later = (run.ran for run in runs if are_disjoint or run.started > since.started)
        return (bool(lacking) and union(later).issuperset(lacking)) or any(
            each.started > since.started
            and (
                (each.is_whole and not since.recording)
                or selection_of(each.runs[0]) == selection_of(since)
            )
            and each.is_complete
            for each in rounds
        )

    for each in rounds:
        first = each.runs[0]
        for run in each.runs:
            if not run.stopped:
                continue
            which = f"The run in {run.file.parent}" if runs[1:] else "The run"
            gap = f"{which} did not finish: {run.stopped}"
            if is_made_up_for(run, run.not_run):
                coverage.made_up_for.append(gap)
            else:
                coverage.unfinished.append(gap)
                coverage.not_run += run.not_run
        if missing := each.missing_shards:
            which = f", to go with {first.file.parent}" if rounds[1:] else ""
            count = f"{counted(len(missing), 'shard')} of {first.shards}"
            gap = f"No results from {count}{which}: {listed(map(str, missing))}"
            dealt = union(run.dealt for run in each.runs)
            is_filled = is_made_up_for(first, (first.asked or dealt) - dealt)
            (coverage.made_up_for if is_filled else coverage.missing_shards).append(gap)
    coverage.not_run = list(dict.fromkeys(coverage.not_run))
    return coverage


def _add_narrowing(coverage: Coverage, runs: list[Run]) -> None:
    """A run in other ways of recording adds cases to the suite's, and stands in for none."""
    usual = [run for run in runs if not run.recording]
    asked = union(run.asked or run.ran for run in usual)
    options = list(dict.fromkeys(run.options for run in usual or runs if run.options))
    coverage.suite = union(run.suite for run in runs if run.suite) or None
    if runs and not usual:
        coverage.narrowed = [
            f"Each case in its own recording, left out by {listed(options, most=3)}"
        ]
    elif coverage.suite is None:
        if not any(run.asks_for_all for run in runs):
            coverage.narrowed = [f"Cases outside {each}" for each in options]
        elif not coverage.missing_shards:
            coverage.suite = asked
    elif left_out := coverage.suite - asked:
        groups = listed(sorted({name.partition(".")[0] for name in left_out}), most=5)
        how = f" by {listed(options, most=3)}" if options else ""
        coverage.narrowed = [f"{counted(len(left_out), 'case')} of {groups}, left out{how}"]


def _add_modes(coverage: Coverage, runs: list[Run]) -> None:
    """One shard or one repeated case in a mode does not cover it."""
    dealt = [(run.rendering, run.dealt) for run in runs if run.rendering]
    if not dealt:
        return
    cases = union(names for _, names in dealt)
    modes = [m for m in MODES if cases <= union(names for each, names in dealt if m in each.modes)]
    # A command that reproduces a failure sets the switch, and is no choice of the user's.
    most = max(len(run.asked or run.ran) for run in runs)
    widest = (run.rendering for run in runs if len(run.asked or run.ran) == most)
    settings = {key: value for each in widest if each for key, value in each.user_settings.items()}
    coverage.rendering = Rendering(modes=modes, user_settings=settings)
    if left_out := coverage.rendering.modes_left_out:
        how = one_line(coverage.rendering.settings_in_words, 200)
        coverage.narrowed.append(f"Forced {listed(left_out)} rendering, left out by {how}")
