"""The folder of golden images and its manifest, held against the reference's fresh images."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tileproof_lab.errors import InputError, ToolError
from tileproof_lab.golden.images import Pixels, difference, read_image, summary, write_image
from tileproof_lab.programs import run_program
from tileproof_lab.writing import write_if_changed

MAX_BYTES = 5_000_000
MANIFEST = "manifest.json"
Images = Mapping[str, Pixels]


def _paths(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*.png"))}


def _manifest(images: Images) -> dict[str, Any]:
    return {"format": 1, "images": {name: summary(images[name]) for name in sorted(images)}}


def _kept(path: Path) -> Pixels | None:
    try:
        return read_image(path)
    except InputError:
        return None


def reference_images(runner: Path) -> Images:
    with tempfile.TemporaryDirectory() as temporary:
        run_program([runner, "golden", "--out", temporary])
        images = {name: read_image(path) for name, path in _paths(Path(temporary)).items()}
    if not images:
        raise ToolError(f"{runner} wrote no images")
    return images


def _listed(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
        return dict(manifest["images"]) if manifest["format"] == 1 else None
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None


def _size_problem(folder: Path) -> Iterator[str]:
    size = sum(path.stat().st_size for path in _paths(folder).values())
    if size >= MAX_BYTES:
        yield f"the images take {size:,} bytes, and must stay under {MAX_BYTES:,}"


def differences(folder: Path, fresh: Images) -> Iterator[tuple[str, str, Pixels | None]]:
    """Each image that is not the reference's: its name, what is wrong, and a picture of that."""
    paths = _paths(folder)
    for name in sorted({*paths, *fresh}):
        if name not in paths:
            yield name, "missing", None
        elif name not in fresh:
            yield name, "extra: the reference does not make it", None
        elif (kept := _kept(paths[name])) is None:
            yield name, "unreadable: not an 8-bit RGB image", None
        elif summary(kept) != summary(fresh[name]):
            found = difference(kept, fresh[name])
            yield name, f"stale: {found.figures}", found.image


def problems(folder: Path, fresh: Images) -> Iterator[str]:
    yield from (f"{name}: {problem}" for name, problem, _ in differences(folder, fresh))
    yield from _size_problem(folder)
    listed = _listed(folder)
    if listed is None:
        yield f"{MANIFEST}: missing or unreadable"
        return
    kept = {name: _kept(path) for name, path in _paths(folder).items()}
    actual = {name: summary(pixels) for name, pixels in kept.items() if pixels is not None}
    for name in sorted({*listed, *actual}):
        if listed.get(name) != actual.get(name):
            yield f"{name}: does not match {MANIFEST}"


def _own_names(folder: Path) -> set[str]:
    """From the manifest's text, which a merge conflict may have left unreadable as JSON."""
    file = folder / MANIFEST
    text = file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""
    if text and not re.search(r'"format":\s*1,\s*"images":', text):
        raise InputError(
            f"{file} was not written by tileproof; move it, or choose another --golden"
        )
    return set(re.findall(r'"([^"]+)":\s*[{]', text)) - {"images"}


def update(folder: Path, fresh: Images) -> Iterator[str]:
    """Touches only what differs, and replaces or removes only images that the manifest lists."""
    listed = _own_names(folder)
    changed = [name for name, _, _ in differences(folder, fresh)]
    for name, path in _paths(folder).items():
        if name in changed and name in fresh and name not in listed:
            raise InputError(f"{path} is not in {MANIFEST}; move it, or choose another --golden")
    folder.mkdir(parents=True, exist_ok=True)
    for name in changed:
        path = folder / f"{name}.png"
        if name in fresh:
            write_image(path, fresh[name])
            yield f"{name}: written"
        elif name in listed:
            path.unlink()
            yield f"{name}: removed"
    write_if_changed(folder / MANIFEST, json.dumps(_manifest(fresh), indent=2).encode() + b"\n")
