"""Waivers: known regressions that may pass the gate on some drivers until some date."""

import re
import tomllib
from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from fnmatch import fnmatchcase, translate
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)
from pydantic_core import ErrorDetails

from tileproof_report.drivers import driver_title, driver_version, gpu_ids, gpu_name
from tileproof_report.files import MIB, InputError, read_text
from tileproof_report.gate.findings import Kind
from tileproof_report.results import Device

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# Nobody can vouch for what an unfinished run would have found.
WAIVABLE: list[Kind] = [
    kind for kind in Kind if kind.blocks and kind not in (Kind.INCOMPLETE, Kind.EXPIRED)
]


def _matches(glob: str, *texts: str) -> bool:
    return any(fnmatchcase(text.strip().casefold(), glob.casefold()) for text in texts)


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _kinds(value: object) -> list[Kind | None]:
    by_name = {kind.id: kind for kind in WAIVABLE}
    return [by_name.get(str(name).strip().lower()) for name in _as_list(value)]


class Waiver(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    case: Annotated[list[_Text], BeforeValidator(_as_list), Field(min_length=1)]
    device: _Text = "*"
    # As a number, 26.10 would become 26.1.
    driver: Annotated[_Text, Field(coerce_numbers_to_str=False)] = "*"
    changes: Annotated[list[Kind], BeforeValidator(_kinds), Field(min_length=1)] = WAIVABLE
    reason: _Text
    ticket: _Text
    expires: date

    def is_for(self, device: Device | None) -> bool:
        if device is None:
            return self.device == self.driver == "*"
        drivers = (driver_version(device), driver_title(device), device.driver_info)
        return self._has_gpu_of(device) and _matches(self.driver, *drivers)

    def names_gpu_of(self, device: Device | None) -> bool:
        return device is not None and self.device != "*" and self._has_gpu_of(device)

    def _has_gpu_of(self, device: Device) -> bool:
        return _matches(self.device, device.name, gpu_name(device), gpu_ids(device))

    def covers(self, name: str, kinds: Iterable[Kind]) -> bool:
        """A test's name stands for all its variants."""
        names = name.strip().casefold(), name.partition("/")[0].strip().casefold()
        return any(kind in self.changes for kind in kinds) and any(map(self._cases.match, names))

    @cached_property
    def _cases(self) -> re.Pattern[str]:
        """One pattern, as a ready waiver may list a thousand names."""
        return re.compile("|".join(translate(glob.casefold()) for glob in self.case))


class _File(BaseModel, extra="forbid"):
    waiver: list[Waiver] = []


def read_waivers(file: Path) -> list[Waiver]:
    try:
        return _File.model_validate(tomllib.loads(read_text(file, MIB))).waiver
    except ValidationError as error:
        raise InputError(f"{file}: {'; '.join(map(_mistake, error.errors()[:4]))}") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file}: not TOML: {error}") from error
    except RecursionError as error:
        raise InputError(f"{file}: it is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{file}: it has a number that is too long") from error


def _mistake(error: ErrorDetails) -> str:
    *place, key = error["loc"][:3]
    where = f"waiver {int(place[1]) + 1}: " if len(place) == 2 else ""
    if error["type"] == "extra_forbidden":
        known = list((Waiver if where else _File).model_fields)
        near = get_close_matches(str(key).lower(), known, 1)
        hint = f"did you mean '{near[0]}'?" if near else f"the keys are {', '.join(known)}"
        return f"{where}unknown key '{key}' ({hint})"
    if not where:
        return "each waiver must be a table that starts with [[waiver]]"
    if error["type"] == "missing":
        return f"{where}'{key}' is missing"
    if key == "changes":
        return f"{where}'changes' must be among {', '.join(k.id for k in WAIVABLE)}"
    if key == "expires":
        return f"{where}'expires' must be a date such as 2027-03-31"
    return f"{where}'{key}' must be text in quotes, and not empty"
