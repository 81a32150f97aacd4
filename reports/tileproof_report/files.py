"""Reading the user's files, with errors that name the file and the cause, and writing ours."""

import os
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

MIB = 1 << 20
LARGEST_JSON = 64 * MIB
# Each takes memory, however few bytes it has. A whole run has about 80,000.
MOST_JSON_VALUES = 2_000_000

Model = TypeVar("Model", bound=BaseModel)


class InputError(Exception):
    """Bad usage, or a file that the user has to correct."""


def _read_bytes(file: Path, limit: int) -> bytes:
    try:
        with file.open("rb") as stream:
            # A pipe has no size, and a file may grow.
            size = file.stat().st_size
            content = b"" if size > limit else stream.read(size + 1)
            if len(content) > size:
                content += stream.read(limit + 1 - len(content))
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    if max(size, len(content)) > limit:
        raise InputError(f"{file}: larger than the limit of {limit // MIB} MiB")
    return content


def _decoded(file: Path, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{file}: not UTF-8 text (at byte {error.start})") from error


def read_text(file: Path, limit: int) -> str:
    return _decoded(file, _read_bytes(file, limit))


def read_json(file: Path, model: type[Model]) -> Model:
    content = _read_bytes(file, LARGEST_JSON)
    if sum(map(content.count, b",[{")) > MOST_JSON_VALUES:
        raise InputError(f"{file}: has more than the limit of {MOST_JSON_VALUES:,} values")
    text = content if content.isascii() else _decoded(file, content)
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        raise InputError(f"{file}: {cause_of(error) if text.strip() else 'empty'}") from error


def cause_of(error: ValidationError) -> str:
    first = error.errors(include_url=False)[0]
    if first["type"] == "json_invalid":
        detail = first["ctx"]["error"]
        return f"truncated ({detail})" if "EOF" in detail else f"not JSON ({detail})"
    if first["type"] == "too_long":
        return f"has more than the limit of {first['ctx']['max_length']:,} {first['loc'][-1]}"
    if first["type"] == "value_error":
        return f"damaged: {first['ctx']['error']}"
    if first["loc"] not in ((), ("format",)):
        return f"damaged, or not from tileproof: {'.'.join(map(str, first['loc']))}: {first['msg']}"
    if isinstance(first["input"], int) and first["input"] > 1:
        return f"format {first['input']} is newer than this tileproof-report reads; upgrade it"
    return 'not from tileproof: it has no "format" number'


def write_text(file: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{file.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(text.encode(errors="replace"))
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)
