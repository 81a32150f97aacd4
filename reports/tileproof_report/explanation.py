"""causes.json: what the runner's experiments found. docs/causes.md defines it."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, NonNegativeInt, model_validator

from tileproof_report.case import Basis
from tileproof_report.files import InputError, read_json
from tileproof_report.results import MOST_CASES

CAUSES = "causes.json"
SMALL_FRAMES = "causes"
# What the names of two kinds of remedy begin with.
OTHER_PATH = "path."
WITHOUT = "without."

_Words = Annotated[list[str], Field(max_length=1000, fail_fast=True)]


class Proof(BaseModel):
    text: str
    keeps_picture: bool
    avoids: str = ""
    failing_frames: NonNegativeInt
    random_frames: NonNegativeInt


class Rate(BaseModel):
    failures: NonNegativeInt
    tries: NonNegativeInt


class FoundCause(BaseModel):
    title: str
    needs: _Words
    values: dict[str, _Words] = {}
    passing_values: dict[str, _Words] = {}
    remedies: _Words
    proofs: dict[str, Proof]
    frame: str
    symptom: str
    paths: dict[str, Literal["pass", "fail"]]
    message: str = ""
    rule_id: str = ""
    rule: str = ""
    basis: Basis | None = None
    call: str = ""
    mode: str = ""
    rate: Rate | None = None
    any_frame: bool = False
    engine_shaders: bool = False
    cases: Annotated[list[str], Field(max_length=MOST_CASES, fail_fast=True)]
    shrunk: Annotated[list[str], Field(max_length=MOST_CASES, fail_fast=True, exclude=True)] = []

    @model_validator(mode="after")
    def _remedies_are_proved(self) -> Self:
        for remedy in self.remedies:
            if remedy not in self.proofs:
                raise ValueError(f"the remedy {remedy[:80]} has no proof")
        return self


class Explanation(BaseModel):
    format: Literal[1]
    run: str
    finished: bool
    experiments: int = 0
    causes: Annotated[list[FoundCause], Field(max_length=MOST_CASES, fail_fast=True)]

    @model_validator(mode="after")
    def _no_case_is_in_two(self) -> Self:
        names = Counter(name for cause in self.causes for name in set(cause.cases))
        for name, count in names.most_common(1):
            if count > 1:
                raise ValueError(f"the case {name[:200]} is in {count} causes")
        return self


def outline_of(frame: str) -> str:
    """The file beside a frame that says the same for people."""
    return frame.removesuffix(".json") + ".txt"


def explain_command(folder: Path) -> str:
    return f"tileproof explain --out {shlex.quote(str(folder))}"


def read_explanation(folder: Path, run_id: str) -> Explanation | None:
    file = folder / CAUSES
    if not file.exists() and not file.is_symlink():
        return None
    if not file.is_file():
        raise InputError(f"{file}: not a file")
    explanation = read_json(file, Explanation)
    if explanation.run != run_id:
        raise InputError(f"{file}: out of date, as it explains another run")
    return explanation
