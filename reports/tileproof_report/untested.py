"""What a record leaves untested, in lines for people."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from tileproof_report.case import Case
from tileproof_report.path_states import PathAdvice
from tileproof_report.record import Record
from tileproof_report.text import counted, listed, one_line


def not_tested(record: Record, paths: dict[str, PathAdvice]) -> list[str]:
    gaps = [] if record.runs else ["Conformance: there is no results.json"]
    coverage = record.coverage
    reasons = coverage.narrowed + coverage.unfinished + coverage.missing_shards
    reasons += coverage.gaps_in_exploring
    gaps += [one_line(reason, 300) for reason in reasons]
    if coverage.not_run:
        gaps.append(f"{counted(len(coverage.not_run), 'selected case')} did not run")
    lacking = [name for name, path in paths.items() if path.state == "unsupported"]
    if lacking:
        gaps.append(f"{listed(lacking)}: the device lacks {'them' if lacking[1:] else 'this path'}")
    idle = [name for name, path in paths.items() if path.state == "untested"]
    if record.runs and idle and not record.dry_run:
        gaps.append(f"{listed(idle)}: no case was checked")
    skips = (c for c in record.cases.values() if c.status == "skip" and c.path not in lacking)
    gaps += _reasons_for(skips)
    if not record.measurements:
        gaps.append("Tile budget and costs: not measured")
    elif not record.measurements.complete:
        gaps.append("Tile budget and costs: measuring did not finish")
    return gaps


def _reasons_for(skips: Iterable[Case]) -> Iterator[str]:
    """The commonest first. Formats that lack the same use, such as 8x MSAA, share a line."""
    by_message: Counter[str] = Counter()
    formats_by_use: dict[str, Counter[str]] = defaultdict(Counter)
    for case in skips:
        if case.lacks and case.lacks.kind == "format" and case.lacks.use:
            formats_by_use[case.lacks.use][case.lacks.name] += 1
        else:
            by_message[case.message] += 1
    for use, formats in formats_by_use.items():
        which = listed((name for name, _ in formats.most_common()), "or", most=4)
        by_message[f"the device cannot use {which} for {use}"] += formats.total()
    for reason, count in by_message.most_common():
        yield f"{counted(count, 'case')}: {one_line(reason, 200)}"
