"""Waivers to paste, for what blocks and nothing else."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from tileproof_report.case import PATHS, path_in
from tileproof_report.causes import Cause
from tileproof_report.drivers import driver_title, gpu_name
from tileproof_report.gate.findings import Finding, Kind
from tileproof_report.gate.waivers import WAIVABLE
from tileproof_report.record import Record
from tileproof_report.text import one_line

_TERM = timedelta(days=30)


def ready_waivers(
    blocking: Iterable[Finding],
    causes: list[Cause],
    baseline: Record,
    candidate: Record,
    today: date,
) -> str:
    """Each cause that was found has its own, for a ticket of its own."""
    cause_of = {case.name: cause for cause in causes if cause.found for case in cause.cases}
    groups: dict[tuple[Kind, Cause | None], list[Finding]] = defaultdict(list)
    for finding in blocking:
        cause = cause_of.get(finding.name) if finding.kind is Kind.NEW_FAILURE else None
        groups[finding.renewal or finding.kind, cause].append(finding)
    # Only a whole run shows that it has all that a glob stands for.
    families = _families(baseline, candidate) if groups and candidate.is_whole else {}
    return "".join(
        _waiver(
            kind,
            _globs({finding.name for finding in findings}, families),
            cause.title if cause else findings[0].detail,
            candidate,
            today,
        )
        for kind in WAIVABLE
        for (own_kind, cause), findings in groups.items()
        if own_kind is kind
    )


def _families(*records: Record) -> dict[str, set[str]]:
    """Globs with the cases that they stand for: each path, and then each test."""
    paths: dict[str, set[str]] = defaultdict(set)
    tests: dict[str, set[str]] = defaultdict(set)
    for case in (case for record in records for case in record.cases.values()):
        tests[_escaped(case.test)].add(case.name)
        if case.status != "skip" and (path := path_in(case.name)) in PATHS:
            paths[f"*/{path}*"].add(case.name)
    return paths | tests


def _globs(names: set[str], families: dict[str, set[str]]) -> list[str]:
    globs, left = [], set(names)
    for pattern, members in families.items():
        if members <= names and members & left:
            globs.append(pattern)
            left -= members
    return sorted([*globs, *map(_escaped, left)])


def _waiver(kind: Kind, globs: list[str], reason: str, on: Record, today: date) -> str:
    # The blank line lets it follow a file that has no last line break.
    lines = ["", "[[waiver]]", "case = [", *(f"  {_quoted(each)}," for each in globs), "]"]
    if on.device:
        lines.append(f"device = {_quoted(_escaped(gpu_name(on.device)))}")
        lines.append(f"driver = {_quoted(_escaped(driver_title(on.device)))}")
    lines += [
        f"changes = [{_quoted(kind.id)}]",
        f"reason = {_quoted(one_line(reason, 160) or kind.title)}",
        'ticket = "none yet"',
        f"expires = {today + _TERM}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in glob.escape(text.strip()))


def _quoted(printable: str) -> str:
    """JSON's string is TOML's too."""
    return json.dumps(printable, ensure_ascii=False)
