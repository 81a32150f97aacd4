"""Waivers to paste, for what blocks and nothing else."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from tileproof_report.case import PATHS, path_in
from tileproof_report.drivers import driver_title, gpu_name
from tileproof_report.gate.findings import Finding, Kind
from tileproof_report.gate.waivers import WAIVABLE
from tileproof_report.record import Record
from tileproof_report.text import one_line

_TERM = timedelta(days=30)


def ready_waivers(
    blocking: Iterable[Finding], baseline: Record, candidate: Record, today: date
) -> str:
    by_kind: dict[Kind, list[Finding]] = defaultdict(list)
    for finding in blocking:
        by_kind[finding.renewal or finding.kind].append(finding)
    # Only a whole run shows that it has all that a glob stands for.
    families = _families(baseline, candidate) if by_kind and candidate.is_whole else {}
    return "".join(
        _waiver(kind, by_kind[kind], families, candidate, today)
        for kind in WAIVABLE
        if by_kind[kind]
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


def _waiver(
    kind: Kind, findings: list[Finding], families: dict[str, set[str]], on: Record, today: date
) -> str:
    globs = _globs({finding.name for finding in findings}, families)
    # The blank line lets it follow a file that has no last line break.
    lines = ["", "[[waiver]]", "case = [", *(f"  {_quoted(each)}," for each in globs), "]"]
    if on.device:
        lines.append(f"device = {_quoted(_escaped(gpu_name(on.device)))}")
        lines.append(f"driver = {_quoted(_escaped(driver_title(on.device)))}")
    lines += [
        f"changes = [{_quoted(kind.id)}]",
        f"reason = {_quoted(one_line(findings[0].detail, 160) or kind.title)}",
        'ticket = "none yet"',
        f"expires = {today + _TERM}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in glob.escape(text.strip()))


def _quoted(printable: str) -> str:
    """JSON's string is TOML's too."""
    return json.dumps(printable, ensure_ascii=False)
