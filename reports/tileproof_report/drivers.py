"""Naming a GPU and its driver, and telling one from another."""

import re
from collections import defaultdict
from collections.abc import Iterable

from tileproof_report.results import Device
from tileproof_report.text import one_line

# The members of a device by which a program tells its driver from another.
IDENTIFIERS = {"name", "vendor_id", "device_id", "driver_id", "driver_version", "driver_info"}

_NVIDIA, _INTEL_WINDOWS, _POWERVR, _MALI, _MOLTENVK = 4, 5, 7, 9, 14

# A Vulkan 1.1 driver may give no VkDriverId. On these vendors' hardware it is then their own.
_DRIVER_OF_VENDOR = {0x10DE: _NVIDIA, 0x1010: _POWERVR, 0x13B5: _MALI}
_NEWEST_PLAUSIBLE_MALI = 99


def driver_version(device: Device) -> str:
    """The version as its vendor writes it."""
    raw, info = device.driver_version, device.driver_info
    major, minor, patch = raw >> 22, raw >> 12 & 0x3FF, raw & 0xFFF
    driver = device.driver_id or _DRIVER_OF_VENDOR.get(device.vendor_id)
    if driver == _NVIDIA:
        tail = f".{raw & 0x3F}" if raw & 0x3F else ""
        return f"{major}.{raw >> 14 & 0xFF}.{raw >> 6 & 0xFF:02}{tail}"
    if driver == _INTEL_WINDOWS:
        return f"{raw >> 14}.{raw & 0x3FFF}"
    if driver == _MOLTENVK:
        return f"{raw // 10000}.{raw // 100 % 100}.{raw % 100}"
    if driver == _POWERVR:
        release = re.search(r"(\d+\.\d+)@", info[:200])
        return f"{release[1]}@{raw}" if release else f"build {raw}"
    if driver == _MALI:
        if release := re.search(r"\b[rg]\d+p\d+", info[:200]):
            return release[0]
        # Old drivers give a hash.
        is_version = 0 < major <= _NEWEST_PLAUSIBLE_MALI and minor < 10
        return f"r{major}p{minor}" if is_version else f"{raw:#010x}"
    # Some releases of lavapipe all report 0.0.1.
    if major == 0 and (release := re.match(r"Mesa (\d+\.\d+\.\d+)", info)):
        return release[1]
    return f"{major}.{minor}.{patch}"


def driver_title(device: Device | None) -> str:
    if device is None:
        return "unknown driver"
    return f"{one_line(device.driver_name, 80) or 'driver'} {driver_version(device)}"


def device_title(device: Device | None) -> str:
    return one_line(device.name, 256) if device else "A device that did not open"


def full_title(device: Device | None) -> str:
    return f"{device_title(device)}, {driver_title(device)}"


def gpu_name(device: Device) -> str:
    """Without the brackets in which drivers put their compiler's version."""
    return one_line(re.sub(r"\([^()]*\)", "", device.name), 256) or device_title(device)


def gpu_ids(device: Device) -> str:
    return f"{device.vendor_id:04x}:{device.device_id:04x}"


def _words(device: Device) -> set[str]:
    return set(gpu_name(device).split())


def same_gpu(one: Device, other: Device) -> bool:
    """A new driver may lengthen the name, as from Mali-G52 to Mali-G52 MC2."""
    shorter, longer = sorted((_words(one), _words(other)), key=len)
    return gpu_ids(one) == gpu_ids(other) and shorter <= longer


def gpus_among(devices: Iterable[Device]) -> dict[tuple[str, str], Device]:
    """By IDs and name, a device that has the fullest name of the same GPU, in any order.

    `same_gpu` is not transitive. A Mali-G52 beside an MC2 and an MC4 may be either, so stays apart.
    """
    named = {(gpu_ids(each), each.name): each for each in devices}
    fullest_first = sorted(named, key=lambda key: (-len(_words(named[key])), key))
    known: dict[str, list[Device]] = defaultdict(list)
    gpus = {}
    for key in fullest_first:
        device, others = named[key], known[key[0]]
        fits = [other for other in others if same_gpu(device, other)]
        # One that stayed apart fits the others too, and so takes only its own name.
        alike = [other for other in fits if _words(other) == _words(device)]
        if alike or len(fits) == 1:
            gpus[key] = (alike or fits)[0]
        else:
            gpus[key] = device
            others.append(device)
    return gpus


def driver_identity(device: Device) -> tuple[str, str, int, int, str]:
    """Versions do not sort, so a driver is only ever equal to another or not."""
    return gpu_ids(device), device.name, device.driver_id, device.driver_version, device.driver_info


def is_one_driver(one: Device, other: Device) -> bool:
    """The fault layer makes another of it."""
    return (driver_identity(one), one.simulation) == (driver_identity(other), other.simulation)
