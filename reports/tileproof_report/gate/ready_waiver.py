"""Waivers to paste, for what blocks and nothing else."""

import glob
import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

from tileproof_report.drivers import driver_title, gpu_name
from tileproof_report.gate.findings import Finding, Kind
from tileproof_report.gate.waivers import WAIVABLE
from tileproof_report.record import Record
from tileproof_report.text import one_line

_TERM = timedelta(days=30)


def ready_waivers(
    blocking: Iterable[Finding], known: Iterable[str], on: Record, today: date
) -> str:
    """`known` has the name of every case in either run."""
    by_kind: dict[Kind, list[Finding]] = defaultdict(list)
    for finding in blocking:
        by_kind[finding.renewal or finding.kind].append(finding)
    variants: dict[str, set[str]] = defaultdict(set)
    for name in known:
        variants[name.partition("/")[0]].add(name)
    # Only a whole run shows that it has every variant of a test.
    tests = variants if on.is_whole else {}
    return "\n".join(
        _waiver(kind, by_kind[kind], tests, on, today) for kind in WAIVABLE if by_kind[kind]
    )


def _waiver(
    kind: Kind, findings: list[Finding], tests: dict[str, set[str]], on: Record, today: date
) -> str:
    names = {finding.name for finding in findings}
    whole = {test for test, variants in tests.items() if variants <= names}
    globs = sorted({test if (test := name.partition("/")[0]) in whole else name for name in names})
    lines = ["[[waiver]]", "case = [", *(f"  {_matching(each)}," for each in globs), "]"]
    if on.device:
        lines.append(f"device = {_matching(gpu_name(on.device))}")
        lines.append(f"driver = {_matching(driver_title(on.device))}")
    lines += [
        f"changes = [{_quoted(kind.id)}]",
        f"reason = {_quoted(one_line(findings[0].detail, 160) or kind.title)}",
        'ticket = "none yet"',
        f"expires = {today + _TERM}",
    ]
    return "\n".join(lines) + "\n"


def _matching(text: str) -> str:
    escaped = glob.escape(text.strip())
    return _quoted("".join(letter if letter.isprintable() else "?" for letter in escaped))


def _quoted(printable: str) -> str:
    """JSON's string is TOML's too."""
    return json.dumps(printable, ensure_ascii=False)
