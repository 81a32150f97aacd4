"""The causes of shards and repeated runs, as one list."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from tileproof_report.explanation import FoundCause, Proof, Rate
from tileproof_report.record import Record


class _Part(NamedTuple):
    cause: FoundCause
    run: str
    folder: Path
    # Its cases whose result in this run is the one that stands.
    standing: list[str]


def merged_causes(record: Record) -> Iterator[tuple[FoundCause, Path]]:
    """Each has only the failures that stand, and comes with the folder of its small frame."""
    alike: dict[Hashable, list[list[_Part]]] = defaultdict(list)
    for part in _parts(record):
        cause = part.cause
        groups = alike[frozenset(cause.needs), cause.symptom, cause.mode]
        # What one run has told apart stays apart.
        others = [group for group in groups if all(each.run != part.run for each in group)]
        if others:
            max(others, key=lambda group: _likeness(group, cause)).append(part)
        else:
            groups.append([part])
    for groups in alike.values():
        for parts in groups:
            if standing := [each for each in parts if each.standing]:
                shown = min(standing, key=lambda each: each.cause.engine_shaders)
                yield _merged(shown.cause, parts), shown.folder


def _parts(record: Record) -> Iterator[_Part]:
    def stands(name: str, run: str) -> bool:
        case = record.cases.get(name)
        return bool(case and case.faults_driver and record.run_in.get(record.folders[name]) == run)

    for run, (explanation, folder) in record.explanations.items():
        for cause in explanation.causes:
            # One whose frames all have another cause too shares the cases that it was found in.
            names = dict.fromkeys(cause.cases or cause.shrunk)
            standing = [name for name in names if stands(name, run)]
            # A night that ran out of time before its proofs says nothing against a later one's.
            if standing or explanation.finished:
                yield _Part(cause, run, folder, standing)


def _likeness(group: list[_Part], cause: FoundCause) -> tuple[bool, int, int]:
    first = group[0].cause
    return (
        first.values == cause.values,
        len({*first.cases} & {*cause.cases}),
        len({*first.remedies} & {*cause.remedies}),
    )


def _merged(shown: FoundCause, parts: list[_Part]) -> FoundCause:
    causes = [each.cause for each in parts]
    remedies = [name for name in shown.remedies if all(name in each.remedies for each in causes)]
    rates = [each.rate for each in causes if each.rate]
    failing = {path for each in causes for path, status in each.paths.items() if status == "fail"}
    judged = (path for each in causes for path in each.paths)
    members = {
        "title": _each_once(each.title for each in causes),
        # A need with no values stands for all of them.
        "values": {
            need: list(dict.fromkeys(value for each in causes for value in each.values[need]))
            for need in shown.needs
            if all(each.values.get(need) for each in causes)
        },
        "passing_values": {
            need: [v for v in values if all(v in c.passing_values.get(need, []) for c in causes)]
            for need, values in shown.passing_values.items()
        },
        "remedies": remedies,
        "proofs": {name: _added([each.proofs[name] for each in causes]) for name in remedies},
        "paths": {path: "fail" if path in failing else "pass" for path in judged},
        "rate": Rate(failures=sum(r.failures for r in rates), tries=sum(r.tries for r in rates))
        if rates
        else None,
        "any_frame": any(each.any_frame for each in causes),
        "cases": [name for each in parts for name in each.standing],
    }
    return shown.model_copy(update=members)


def _added(proofs: list[Proof]) -> Proof:
    return Proof(
        text=_each_once(each.text for each in proofs),
        keeps_picture=all(each.keeps_picture for each in proofs),
        avoids=proofs[0].avoids,
        failing_frames=sum(each.failing_frames for each in proofs),
        # Each run may have drawn the same ones.
        random_frames=max(each.random_frames for each in proofs),
    )


def _each_once(texts: Iterable[str]) -> str:
    """The parts' words differ where their values do."""
    return "; ".join(dict.fromkeys(texts))
