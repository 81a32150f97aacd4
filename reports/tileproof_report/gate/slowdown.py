"""How much slower each frame became, with bounds that noise is unlikely to pass."""

import math
from dataclasses import dataclass

from tileproof_report.measurements import Measurements

# A busy host only adds time, so the quick rounds say most about the driver.
_QUANTILE = 0.25
_CONFIDENCE = 0.95


@dataclass
class Slowdown:
    id: str
    baseline_ms: float
    candidate_ms: float
    # Of the candidate's time to the baseline's.
    ratio: float
    low: float
    high: float

    def __str__(self) -> str:
        times = f"{self.baseline_ms:.3g} → {self.candidate_ms:.3g} ms"
        return f"{times}, {self.ratio - 1:+.0%} ({self.low - 1:+.0%} to {self.high - 1:+.0%})"


def slowdowns(old: Measurements, new: Measurements) -> list[Slowdown]:
    before = old.timings_by_id()
    found = []
    for now in new.timings:
        was = before.get(now.id)
        if was and min(was.samples_ms, default=0) > 0 and min(now.samples_ms, default=0) > 0:
            (a, a_low, a_high), (b, b_low, b_high) = map(_quick, (was.samples_ms, now.samples_ms))
            found.append(Slowdown(now.id, a, b, b / a, b_low / a_high, b_high / a_low))
    return found


def _quick(samples: list[float]) -> tuple[float, float, float]:
    # SciPy takes a second to load, which the other commands need not wait for.
    from scipy import stats

    low, high = stats.quantile_test(samples, p=_QUANTILE).confidence_interval(_CONFIDENCE)
    return (
        float(stats.quantile(samples, _QUANTILE)),
        min(samples) if math.isnan(low) else float(low),
        max(samples) if math.isnan(high) else float(high),
    )
