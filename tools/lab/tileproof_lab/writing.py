"""Replacing a file in one step. The shader build uses it too, so it needs no other package."""

import os
from pathlib import Path


def write_if_changed(path: Path, data: bytes) -> None:
    """Leaves the file's date alone when it is already right."""
    if path.is_file() and path.read_bytes() == data:
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
