"""What the tests of tileproof-lab share."""

import json
import struct
import zlib

from machine import ROOT
from tileproof_lab.cli import app
from typer.testing import CliRunner

LAYOUTS = ROOT / "layouts"


def lab(*arguments):
    return CliRunner().invoke(
        app, [str(argument) for argument in arguments], catch_exceptions=False
    )


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def built(layout, folder):
    bundle = folder / f"{layout.stem}.bundle"
    result = lab("layout", "build", layout, "--out", bundle)
    assert result.exit_code == 0, result.output
    return bundle


def read_bundle(path):
    """The manifest and the shaders by name, read as docs/layouts.md describes the file."""
    data = path.read_bytes()
    magic, version, checksum, length = struct.unpack_from("<8sIII", data)
    assert (magic, version, checksum) == (b"TPLAYOUT", 1, zlib.crc32(data[16:]))
    manifest, blob = json.loads(data[20 : 20 + length]), data[20 + length :]
    return manifest, {
        name: blob[at : at + size] for name, (at, size) in manifest["shaders"].items()
    }


def edited_example(folder, language, old="", new="", extra=""):
    """A copy of an example engine, with one change to its shader and more keys for its layout."""
    source = (LAYOUTS / "examples" / f"gbuffer.{language}").read_text()
    assert old in source
    written(folder / f"gbuffer.{language}", source.replace(old, new, 1))
    base = LAYOUTS / "examples" / f"engine-{language}.toml"
    keys = f"extends = '{base}'\nsamples = 1\nengine.source = 'gbuffer.{language}'\n{extra}"
    return written(folder / "engine.toml", keys)
