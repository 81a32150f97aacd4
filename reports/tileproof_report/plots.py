"""Scales for the plots, which the templates draw as SVG."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from tileproof_report.gate.findings import Slowdown
from tileproof_report.measurements import Interval, Point, Sweep, Timing

_WIDEST_RATIO = 16


def timed_points(sweep: Sweep, timings: dict[str, Timing]) -> list[tuple[Point, Interval]]:
    return [(point, ms) for point in sweep.points if (ms := timings[point.timing].ms)]


@dataclass
class Axis:
    """From zero to a round number."""

    ticks: list[float]
    start: float
    end: float

    def at(self, value: float) -> float:
        return round(self.start + (self.end - self.start) * min(value / self.ticks[-1], 1), 1)


def axis(values: Iterable[float], start: float, end: float, *, binary: bool = False) -> Axis:
    most = max([*values, 1e-9])
    if binary:
        step = 2.0 ** math.ceil(math.log2(max(most / 6, 1)))
    else:
        decade = 10.0 ** math.floor(math.log10(most / 5))
        step = next(decade * each for each in (1, 2, 5, 10, 20) if decade * each * 5 >= most)
    return Axis([step * index for index in range(math.ceil(most / step) + 1)], start, end)


@dataclass
class RatioAxis:
    """Logarithmic, with 1 in the middle, so that half and double look alike."""

    reach: float

    def percent(self, ratio: float) -> float:
        clamped = min(max(ratio, 1 / self.reach), self.reach)
        return round(50 + 47 * math.log(clamped, self.reach), 1)


def ratio_axis(intervals: Iterable[Interval | Slowdown]) -> RatioAxis:
    ends = [end for each in intervals for end in (each.low, each.high)]
    reaches = [max(end, 1 / end) for end in ends if end > 0]
    return RatioAxis(min(max([1.5, *reaches]), _WIDEST_RATIO))
