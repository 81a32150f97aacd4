"""Running the suite under the fault layer. It needs only Python's standard library."""

import csv
import json
import os
import platform
import random
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

from tileproof_lab.errors import InputError, ToolError
from tileproof_lab.programs import CHECKOUT, find_program, run_program

LAYER = "VK_LAYER_TILEPROOF_fault"
VALIDATION = "VK_LAYER_KHRONOS_validation"
LAVAPIPE = CHECKOUT / f".deps/vulkan/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
WITNESSES = CHECKOUT / "tests/layer/witnesses.tsv"
JUDGED_KINDS = ("wrong", "legal", "lesser", "tiler")
TARGET_SHARE = 0.9

Item = TypeVar("Item")


@dataclass(frozen=True)
class Fault:
    name: str
    kind: str
    base: str  # The simulated device that it sits on, if any.
    summary: str


@dataclass(frozen=True)
class Case:
    name: str
    status: str
    blame: str | None
    basis: str | None
    message: str
    frame: str | None  # Within the result folder.

    @property
    def wrong(self) -> bool:
        return self.status in ("fail", "flake")

    @property
    def died(self) -> bool:
        return self.status in ("crash", "timeout")

    def __str__(self) -> str:
        return f"{self.name}: {self.status}: {self.message.partition(chr(10))[0]}"


@dataclass
class Run:
    cases: list[Case]
    complete: bool
    triggered: bool
    validation_messages: list[str]
    logged: set[str]  # All that the layer wrote to its log.

    @property
    def failing(self) -> list[Case]:
        return [case for case in self.cases if case.wrong or case.died]


def read_table(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row]


def read_layer_table(build: Path, name: str) -> list[list[str]]:
    path = build / "layer" / name
    if not path.is_file():
        raise ToolError(f"{path} is missing; build the layer with tools/setup, or give --build")
    return read_table(path)


def read_catalogue(build: Path) -> list[Fault]:
    return [Fault(*row) for row in read_layer_table(build, "faults.tsv")]


def read_witnesses() -> dict[str, str]:
    return {row[0]: row[-1] for row in read_table(WITNESSES)} if WITNESSES.is_file() else {}


def write_witnesses(known: dict[str, str]) -> None:
    WITNESSES.write_text("".join(f"{fault}\t{case}\n" for fault, case in sorted(known.items())))


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise ToolError(f"{path}: {error}") from error


def read_cases(path: Path) -> tuple[list[Case], bool]:
    """A run's cases, and whether it is complete."""
    run = read_json(path)
    members = [member.name for member in fields(Case)]
    return [Case(*map(case.get, members)) for case in run["cases"]], run["complete"]


class Suite:
    """The runner, under the layer."""

    def __init__(self, build: Path, runner: Path | None = None) -> None:
        build = build.absolute()
        self.runner = find_program("tileproof", runner, [build / "bin"])
        self.environment = {
            "MESA_SHADER_CACHE_DIR": str(build / "layer/shader-cache"),
            **({"VK_DRIVER_FILES": str(LAVAPIPE)} if LAVAPIPE.is_file() else {}),
            **os.environ,
            "MESA_SHADER_CACHE_DISABLE": "false",
            "TILEPROOF_EXPLAIN_SECONDS": "0",
            # Old loaders order layers by this path, and the validator has to be on top.
            "VK_ADD_LAYER_PATH": f"{build / 'validation'}{os.pathsep}{build / 'layer'}",
        }
        self.names = run_program([self.runner, "list"]).split()
        self.quick_names = run_program([self.runner, "list", "--quick"]).split()
        self._healthy: dict[tuple[str, str], bool] = {}

    def run(
        self,
        fault: str,
        *options: str,
        only: Sequence[str] = (),
        command: str = "run",
        out: Path | None = None,
    ) -> Run:
        with tempfile.TemporaryDirectory(prefix="tileproof-faults-") as name:
            folder = Path(name)
            out = out or folder / "out"
            log = folder / "triggered"
            log.touch()
            if only:
                (folder / "cases").write_text("\n".join(only))
                options = (*options, "--caselist", str(folder / "cases"))
            layers = [VALIDATION, LAYER] if "--validate" in options else [LAYER]
            done = subprocess.run(
                [self.runner, command, "--out", out, *options],
                env=self.environment
                | {
                    "VK_INSTANCE_LAYERS": os.pathsep.join(layers),
                    "TILEPROOF_FAULT": fault,
                    "TILEPROOF_FAULT_LOG": str(log),
                    "TILEPROOF_FAULT_STATE": str(folder / "struck"),
                },
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            if (
                done.returncode == InputError.exit_code
                or not (path := out / "results.json").is_file()
            ):
                raise ToolError(f"the run under '{fault}' left no results: {done.stderr.strip()}")
            cases, complete = read_cases(path)
            logged = set(log.read_text().split())
            return Run(
                cases,
                complete,
                fault in logged,
                [line for line in done.stderr.splitlines() if "VUID-" in line or "SYNC-" in line],
                logged,
            )

    def known_to_fail(self, fault: Fault, name: str) -> bool:
        return not self._healthy.get((fault.base, name), True)

    def remember_health(self, base: str, cases: Iterable[Case]) -> None:
        self._healthy |= {(base, case.name): case.status in ("pass", "warn") for case in cases}

    def passing(self, base: str, names: list[str]) -> list[str]:
        if unknown := [name for name in names if (base, name) not in self._healthy]:
            self.remember_health(base, self.run(base, only=unknown).cases)
        return [name for name in names if self._healthy.setdefault((base, name), False)]

    def healthy(self, fault: Fault, cases: Iterable[Case]) -> list[Case]:
        """Those of the cases that pass without the fault."""
        by_name = {case.name: case for case in cases}
        return [by_name[name] for name in self.passing(fault.base, list(by_name))]


def choose(catalogue: list[Fault], patterns: list[str]) -> list[Fault]:
    def matches(fault: Fault, pattern: str) -> bool:
        return pattern == fault.kind or fnmatchcase(fault.name, pattern)

    for pattern in patterns:
        if not any(matches(fault, pattern) for fault in catalogue):
            raise InputError(f"'{pattern}' matches no fault or kind that applies; see --list")
    chosen = [f for f in catalogue if not patterns or any(matches(f, p) for p in patterns)]
    kinds = list(dict.fromkeys([*JUDGED_KINDS, *(fault.kind for fault in chosen)]))
    return sorted(chosen, key=lambda fault: (kinds.index(fault.kind), fault.name))


def seeded_sample(items: list[Item], count: int | None, seed: int) -> list[Item]:
    """In their order. All of them if there is no count, or if they are too few."""
    if count is None or count >= len(items):
        return items
    return [items[at] for at in sorted(random.Random(seed).sample(range(len(items)), count))]


@contextmanager
def folder_for_results(given: Path | None) -> Iterator[Path]:
    if given and given.exists() and any(given.iterdir()):
        raise InputError(f"{given} is not empty")
    with tempfile.TemporaryDirectory(prefix="tileproof-scores-") as name:
        yield given.absolute() if given else Path(name)
