"""Each failure under one heading: a cause that the runner found, or else what is known without."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from tileproof_report.case import MEASURED, PATHS, SEVERITY, Blame, Case, frame_command
from tileproof_report.explanation import OTHER_PATH, FoundCause, Proof
from tileproof_report.merged_causes import merged_causes
from tileproof_report.record import Record
from tileproof_report.runs import Names
from tileproof_report.text import sentence_case
from tileproof_report.touching import Answer, Touch, touch_of_cause, touch_of_unexplained
from tileproof_report.wrong_functions import headline_of

_TITLE_OF_BLAME: dict[Blame | None, str] = {
    "suite": "A fault in the suite or a layer, not in the driver",
    "host": "The machine ran out of memory or ended the run, which is not the driver's fault",
}
_OF_SHADERS = "shader_constructs"


@dataclass(eq=False)
class Cause:
    title: str
    cases: list[Case]
    # Those that it affects.
    paths: list[str]
    # Where its small frame is, or else the results of its cases.
    folders: list[Path]
    found: FoundCause | None = None
    # Only for the driver's failures, in a run with a user's layout.
    touch: Touch | None = None

    @property
    def counts(self) -> bool:
        """Towards the advice."""
        return not (self.touch and self.touch.answer == "no")

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(case.test for case in self.cases))

    @property
    def faults_driver(self) -> bool:
        return self.cases[0].faults_driver

    @property
    def is_unexplained(self) -> bool:
        """The frames of `measure` are not for `tileproof explain`."""
        return self.faults_driver and not self.found and self.cases[0].group != MEASURED

    @property
    def has_frames(self) -> bool:
        return any(case.frame for case in self.cases)

    @property
    def remedies(self) -> dict[str, Proof]:
        found = self.found
        return {name: found.proofs[name] for name in found.remedies} if found else {}

    @property
    def has_workaround(self) -> bool:
        """An engine can stay on a path that it affects."""
        return any(not name.startswith(OTHER_PATH) for name in self.remedies)

    @property
    def commands(self) -> list[str]:
        """What to do with its small frame, from within its result folder."""
        if not self.found:
            return []
        frame = self.found.frame
        export = shlex.join(["tileproof", "export", frame, "--out", f"repro-{Path(frame).stem}"])
        return [frame_command(frame, self.cases[0].is_dry), export]


def in_path_order(paths: Iterable[str]) -> list[str]:
    return sorted(set(paths), key=lambda path: ((*PATHS, path).index(path), path))


def cases_in(causes: Iterable[Cause]) -> list[Case]:
    """Each once, since a case may have two causes."""
    return list({case.name: case for cause in causes for case in cause.cases}.values())


def failures_by_touch(causes: list[Cause]) -> dict[Answer, Names]:
    """A case with two causes goes by the nearer."""
    names: dict[Answer, Names] = {}
    for answer in get_args(Answer):
        own = (each for each in causes if each.touch and each.touch.answer == answer)
        names[answer] = frozenset(case.name for case in cases_in(own)).difference(*names.values())
    return names


def _in_order(causes: Iterable[Cause]) -> list[Cause]:
    """Those that count come first, then those that were found, and of each kind the largest."""
    return sorted(causes, key=lambda each: (not each.counts, not each.found, -len(each.cases)))


def causes_of(record: Record) -> list[Cause]:
    failing = {name: case for name, case in record.cases.items() if case.failing}
    if not failing:
        return []
    causes, layout = [], record.users_layout
    for found, folder in merged_causes(record):
        cases = [failing[name] for name in found.cases]
        title = sentence_case(found.title)
        touch = touch_of_cause(found, cases, layout) if layout else None
        causes.append(Cause(title, cases, _affected(found, cases), [folder], found, touch))
    explained = {case.name for case in cases_in(causes)}
    causes += _without_a_cause((c for c in failing.values() if c.name not in explained), record)
    _withdraw_bad_paths(causes)
    for cause in causes:
        cause.cases.sort(key=lambda case: -SEVERITY[case.status])
    return _in_order(causes)


def among(causes: Iterable[Cause], names: set[str]) -> list[Cause]:
    """The same causes, of those cases alone."""
    return _in_order(
        replace(each, cases=cases)
        for each in causes
        if (cases := [case for case in each.cases if case.name in names])
    )


def _affected(found: FoundCause, cases: list[Case]) -> list[str]:
    paths = {path for path, status in found.paths.items() if status == "fail"}
    paths |= {case.on_path or case.path for case in cases}
    # What was wrong in such a case is the picture of another path, with which it compares its own.
    paths |= {case.path for case in cases if case.path not in found.paths}
    return in_path_order(paths)


def _without_a_cause(cases: Iterable[Case], record: Record) -> Iterator[Cause]:
    layout = record.users_layout
    of_functions: dict[str, str] = {}
    for function in record.wrong_functions:
        of_functions |= dict.fromkeys(function.cases, headline_of([function]))
    groups: dict[tuple[str, Touch | None], list[Case]] = defaultdict(list)
    for case in cases:
        of_driver = "Found by measuring" if case.group == MEASURED else f"Unexplained: {case.test}"
        title = of_functions.get(case.name) or _TITLE_OF_BLAME.get(case.blame, of_driver)
        touch = touch_of_unexplained(case) if layout and case.faults_driver else None
        groups[title, touch].append(case)
    for_all = _shader_tests_of_one_path(record) if groups else set()
    offered = record.device.paths if record.device else []
    for (title, touch), members in groups.items():
        paths = [path for case in members for path in (case.path, case.on_path) if path]
        # The pack functions too are tested on one path, and all paths use them.
        if any(case.test in for_all or "before_storage" in case.traits for case in members):
            paths += offered
        mode, *others = {case.only_failing_mode for case in members}
        alone = f", in {mode} rendering alone" if mode and not others else ""
        folders = sorted({record.folders[case.name] for case in members})
        yield Cause(title + alone, members, in_path_order(paths), folders, touch=touch)


def _shader_tests_of_one_path(record: Record) -> set[str]:
    """Their programs read no attachment, so one path's compiler stands for that of all."""
    paths: dict[str, set[str]] = defaultdict(set)
    for case in record.cases.values():
        if case.topic == _OF_SHADERS:
            paths[case.test].add(case.path)
    return {test for test, own in paths.items() if len(own) == 1}


def _withdraw_bad_paths(causes: list[Cause]) -> None:
    """A path is no remedy if the same cause affects it, or another does with no way round."""
    unsafe = [
        path
        for cause in causes
        if cause.faults_driver and cause.counts and not cause.has_workaround
        for path in cause.paths
    ]
    for cause in causes:
        if found := cause.found:
            bad = {OTHER_PATH + path for path in {*unsafe, *cause.paths}}
            found.remedies = [name for name in found.remedies if name not in bad]
