"""Which random frames a run of `explore` passed, where it has only counted them."""

from collections.abc import Iterator

from tileproof_report.case import Case
from tileproof_report.record import Record
from tileproof_report.results import Device
from tileproof_report.runs import Run


def counted_as_passed(record: Record, other: Record) -> Iterator[Case]:
    """Of the frames that failed in `other`, and that `record` does not list."""
    if record.suite.build != other.suite.build:
        return
    offers_as_much = _offers(record.device) >= _offers(other.device)
    for theirs in other.runs:
        if any(_judged_as_much(own, theirs, offers_as_much) for own in record.runs):
            yield from (Case(name, "pass") for name in theirs.failures if name not in record.cases)


def _offers(device: Device | None) -> set[str]:
    if not device:
        return set()
    return {*device.paths, *device.extensions, *filter(device.features.get, device.features)}


def _judged_as_much(own: Run, theirs: Run, offers_as_much: bool) -> bool:
    """A build draws the same frames in the same order from one seed and shard."""
    mine, others = own.exploring, theirs.exploring
    if not mine or not others or own.stopped:
        return False
    if (mine.seed, own.shard, own.shards) != (others.seed, theirs.shard, theirs.shards):
        return False
    drew_them = mine.judged + mine.skipped >= others.judged + others.skipped
    return drew_them and (not mine.skipped or offers_as_much or mine == others)
