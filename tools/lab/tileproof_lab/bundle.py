"""The bundle: a layout and its SPIR-V in one file, which docs/layouts.md describes."""

import json
import struct
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tileproof_lab.errors import InputError

MAGIC = b"TPLAYOUT"
FORMAT_VERSION = 2
MAX_BYTES = 64 * 1024 * 1024


@dataclass(frozen=True)
class BuiltProgram:
    meaning: Mapping[str, Any]
    interface: Mapping[str, Any]
    modules: Mapping[str | None, bytes]  # By the way of reading attachments.


def bundle_bytes(
    layout: Mapping[str, Any] | None,
    programs: Iterable[BuiltProgram],
    generated_programs: Sequence[BuiltProgram] = (),
) -> bytes:
    blob = bytearray()
    offsets: dict[bytes, int] = {}

    def entry(program: BuiltProgram) -> dict[str, Any]:
        places = []
        for read, code in program.modules.items():
            if code not in offsets:
                offsets[code] = len(blob)
                blob.extend(code)
            places.append({"read": read, "offset": offsets[code], "size": len(code)})
        return {"meaning": program.meaning, "interface": program.interface, "modules": places}

    contents: dict[str, Any] = {"layout": layout} if layout else {}
    contents["programs"] = list(map(entry, programs))
    if generated_programs:
        contents["generated_programs"] = list(map(entry, generated_programs))
    manifest = json.dumps(contents, separators=(",", ":")).encode()
    manifest += b" " * (-len(manifest) % 4)  # Keeps the SPIR-V words aligned.
    body = struct.pack("<I", len(manifest)) + manifest + blob
    data = MAGIC + struct.pack("<II", FORMAT_VERSION, zlib.crc32(body)) + body
    if len(data) > MAX_BYTES:
        raise InputError(f"the bundle would be over its limit of {MAX_BYTES >> 20} MiB")
    return data


def is_bundle(path: Path) -> bool:
    """An empty file counts, since scripts reserve names that way."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(MAGIC)) in (MAGIC, b"")
