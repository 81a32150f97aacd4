"""What the tests of tileproof-lab share."""

import json
import struct
import tomllib
import zlib

import pytest
from machine import ROOT, results_in, tileproof
from tileproof_lab.cli import app
from typer.testing import CliRunner

LAYOUTS = ROOT / "layouts"


def lab(*arguments):
    return CliRunner().invoke(
        app, [str(argument) for argument in arguments], catch_exceptions=False
    )


def sweep(values):
    """Parameters that only `tools/test layouts` tries."""
    rows = (value if isinstance(value, tuple) else (value,) for value in values)
    return [pytest.param(*row, marks=pytest.mark.layouts) for row in rows]


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def built(layout, folder):
    bundle = folder / f"{layout.stem}.bundle"
    result = lab("layout", "build", layout, "--out", bundle)
    assert result.exit_code == 0, result.output
    return bundle


def run(bundle, folder, *options, **machine):
    """The cases that take the layout."""
    wanted = "--layout", bundle, "--layout-only", "--out", folder / "results"
    return tileproof("run", *wanted, *options, **machine)


def cases(folder, status):
    return [case for case in results_in(folder / "results")["cases"] if case["status"] == status]


def split_bundle(data):
    """The manifest and the SPIR-V, read as docs/layouts.md describes the file."""
    magic, version, checksum, length = struct.unpack_from("<8sIII", data)
    assert (magic, version, checksum) == (b"TPLAYOUT", 2, zlib.crc32(data[16:]))
    return json.loads(data[20 : 20 + length]), data[20 + length :]


def with_manifest(data, change):
    manifest, spirv = split_bundle(data)
    change(manifest)
    text = json.dumps(manifest).encode()
    return with_checksum(data[:16] + struct.pack("<I", len(text)) + text + spirv)


def with_checksum(data):
    return data[:12] + struct.pack("<I", zlib.crc32(data[16:])) + data[16:]


def read_bundle(path):
    """The manifest, and each module under a name that says what it is."""
    manifest, spirv = split_bundle(path.read_bytes())
    modules = {}
    for program in manifest["programs"]:
        meaning, interface = program["meaning"], program["interface"]
        traits = [trait for trait in ("reads_depth", "multisampled") if interface[trait]]
        for place in program["modules"]:
            words = meaning["name"], meaning["effect"], *traits, meaning["precision"], place["read"]
            name = ".".join(word for word in words if word not in (None, "none"))
            modules[name] = spirv[place["offset"] :][: place["size"]]
    return manifest, modules


def edited_example(folder, language, old="", new="", extra=""):
    return edited(folder, f"engine-{language}", old, new, extra)


def edited(folder, example, old="", new="", extra=""):
    """A copy of an example engine, with one change to its shader and more keys for its layout."""
    base = LAYOUTS / "examples" / f"{example}.toml"
    name = tomllib.loads(base.read_text())["engine"]["source"]
    source = base.with_name(name).read_text()
    assert old in source
    written(folder / name, source.replace(old, new, 1))
    keys = f"extends = '{base}'\nsamples = 1\nengine.source = '{name}'\n{extra}"
    return written(folder / "engine.toml", keys)
