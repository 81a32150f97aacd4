"""A fleet's GPUs, each with its drivers, and the words that tell alike ones apart."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter

from tileproof_report.drivers import device_title, driver_title, gpu_ids, gpu_name, gpus_among
from tileproof_report.fleet.builds import Driver
from tileproof_report.fleet.history import History, history_of
from tileproof_report.fleet.summary import Summary
from tileproof_report.results import Device
from tileproof_report.text import one_line

# The most that a row shows of each.
SHOWN = {"simulation": 24, "layout": 40}
_LONGEST_MARK = 200

_Aspect = Callable[[Summary], str]


@dataclass
class Gpu:
    """With one layout. Its dry runs, and its runs under each simulation, are another GPU's."""

    # The one with the fullest name.
    device: Device | None
    # The most recently tested first.
    drivers: list[Driver] = field(default_factory=list)
    # What sets it apart from other GPUs that would look the same.
    marks: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        """What drivers put in brackets belongs to the driver."""
        latest = self.latest.device
        is_as_full = latest and self.device and gpu_name(latest) == gpu_name(self.device)
        return device_title(latest if is_as_full else self.device)

    @property
    def latest(self) -> Summary:
        return self.drivers[0].standing

    @cached_property
    def history(self) -> History:
        return history_of(run for driver in self.drivers for run in driver.history.runs)

    @cached_property
    def driver_marks(self) -> list[list[str]]:
        summaries = [driver.standing for driver in self.drivers]
        titles = [driver_title(each.device) for each in summaries]
        return _marks(summaries, titles, _ASPECTS_OF_A_DRIVER)

    @property
    def unsafe_others(self) -> list[Summary]:
        return [each.standing for each in self.drivers[1:] if each.standing.is_unsafe]


def _of_device(aspect: Callable[[Device], str]) -> _Aspect:
    return lambda each: aspect(each.device) if each.device else ""


_ASPECTS_OF_A_GPU: Sequence[_Aspect] = (
    _of_device(gpu_ids),
    lambda each: each.simulation,
    lambda each: each.suite.layout.name,
    lambda each: f"hash:{each.suite.layout.hash[:12]}",
)
_ASPECTS_OF_A_DRIVER: Sequence[_Aspect] = (
    _of_device(lambda device: device.name),
    _of_device(lambda device: device.driver_info),
    _of_device(lambda device: f"raw:{device.driver_version:#x}"),
    _of_device(lambda device: f"driverID:{device.driver_id}"),
)
# It is never the same.
_LAST_RESORT: _Aspect = attrgetter("id")


def _marks(
    summaries: list[Summary], looks: Sequence[Hashable], aspects: Sequence[_Aspect]
) -> list[list[str]]:
    """Those that look the same get the words in which they differ, aspect by aspect."""
    marks: list[list[str]] = [[] for _ in summaries]
    for aspect in (*aspects, _LAST_RESORT):
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for index, look in enumerate(looks):
            alike[look, *marks[index]].append(index)
        for members in alike.values():
            texts = [aspect(summaries[index]).split() for index in members]
            common = set(texts[0]).intersection(*texts)
            for index, words in zip(members, texts, strict=True):
                own = " ".join(word for word in words if word not in common)
                marks[index] += [one_line(own, _LONGEST_MARK)] * bool(own)
    return marks


def _look(gpu: Gpu) -> Hashable:
    each = gpu.latest
    name = gpu_name(gpu.device).casefold() if gpu.device else each.place
    simulation = one_line(each.simulation, SHOWN["simulation"])
    return name, simulation, one_line(each.suite.layout.name, SHOWN["layout"]), each.dry_run


def by_gpu(drivers: list[Driver]) -> list[Gpu]:
    fullest = gpus_among(filter(None, (driver.device for driver in drivers)))
    rows: dict[tuple[str, ...], Gpu] = {}
    for driver in sorted(drivers, key=lambda each: each.last_tested, reverse=True):
        each, layout = driver.standing, driver.standing.suite.layout
        if each.device:
            device = fullest[gpu_ids(each.device), each.device.name]
            key = gpu_name(device), gpu_ids(device), each.device.simulation
        else:
            device, key = None, (device_title(None), each.place, each.report)
        kind = "dry run" * each.dry_run
        rows.setdefault((*key, layout.name, layout.hash, kind), Gpu(device)).drivers.append(driver)
    gpus = [rows[key] for key in sorted(rows, key=lambda key: ([*map(str.casefold, key)], key))]
    all_marks = _marks([gpu.latest for gpu in gpus], list(map(_look, gpus)), _ASPECTS_OF_A_GPU)
    for gpu, marks in zip(gpus, all_marks, strict=True):
        gpu.marks = marks
    return gpus
