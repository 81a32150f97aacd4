"""How much slower each frame became, with bounds that noise is unlikely to pass.

NumPy and SciPy take a second to load, so only a gate with measurements imports this module.
"""

import math
import warnings
from statistics import fmean

import numpy as np
from scipy import stats

from tileproof_report.gate.findings import Slowdown
from tileproof_report.measurements import Measurements

ALL_FRAMES = "all_frames"

# Rounds that are close in time share their noise, so only the runner's sittings are independent.
_SITTINGS = 6
# A busy host only adds time, so a sitting's quick rounds say most about the driver.
_QUANTILE = 0.25
# For all frames together.
_RISK = 0.05
# The yardstick's usual time over its best.
_CROWDED = 1.25


def slowdowns(old: Measurements, new: Measurements) -> list[Slowdown]:
    """First the geometric mean of all frames that both have timed, and then each of them."""
    was, now = _log_times(old), _log_times(new)
    ids = [each for each in now if each in was]
    if not ids:
        return []
    before, after = (np.array([times[each] for each in ids]) for times in (was, now))
    before, after = (np.vstack([rows.mean(axis=0), rows]) for rows in (before, after))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        test = stats.ttest_ind(after, before, axis=1, equal_var=False)
        lows, highs = test.confidence_interval(1 - _RISK / len(before))
    drift = _host_drift(old, new)
    return [
        Slowdown(name, a, b, _bounded_exp(low) / max(drift, 1), _bounded_exp(high) / min(drift, 1))
        for name, a, b, low, high in zip(
            [ALL_FRAMES, *ids],
            np.exp(before.mean(axis=1)).tolist(),
            np.exp(after.mean(axis=1)).tolist(),
            lows,
            highs,
            strict=True,
        )
    ]


def _bounded_exp(value: float) -> float:
    return math.exp(min(value, 100))


def _log_times(measurements: Measurements) -> dict[str, list[float]]:
    return {
        timing.id: [
            math.log(sorted(sitting)[int(_QUANTILE * len(sitting))])
            for sitting in np.array_split(timing.samples_ms, _SITTINGS)
        ]
        for timing in measurements.timings
        if len(timing.samples_ms) >= _SITTINGS and min(timing.samples_ms) > 0
    }


def _host_drift(old: Measurements, new: Measurements) -> float:
    """How much slower the host was. A driver that renders on the CPU is not to blame for that."""
    was, now = ([ms for t in each.timings for ms in t.yardstick_ms if ms] for each in (old, new))
    on_host = new.device and new.device.type == "cpu"
    if not (on_host and was and now):
        return 1
    drift = fmean(now) / fmean(was)
    # Frames that compete for cores stretch unevenly, so all of the competition is doubt.
    crowding = float(np.median(now) / np.quantile(now, 0.05))
    return max(drift, crowding) if crowding > _CROWDED else drift
