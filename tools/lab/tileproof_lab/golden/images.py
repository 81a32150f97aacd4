"""Reading, writing and comparing 8-bit RGB images with OpenImageIO."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import OpenImageIO
from numpy.typing import NDArray

from tileproof_lab.errors import InputError

Pixels = NDArray[np.uint8]  # Rows, columns, channels.
MAX_SIDE = 8192
DIFFERENCE_GAIN = 16
_SOFTWARE = "tileproof-lab"


def read_image(path: Path) -> Pixels:
    file = OpenImageIO.ImageInput.open(str(path))
    if not file:
        raise InputError(f"{path} is not a readable image: {OpenImageIO.geterror().strip()}")
    try:
        spec = file.spec()
        if spec.nchannels != 3 or spec.format != OpenImageIO.UINT8:
            raise InputError(f"{path} is not 8-bit RGB")
        if max(spec.width, spec.height) > MAX_SIDE:
            raise InputError(f"{path} is more than {MAX_SIDE} pixels a side")
        pixels = file.read_image("uint8")
        if pixels is None:
            raise InputError(f"{path} is not a readable image: {file.geterror().strip()}")
        return np.asarray(pixels, dtype=np.uint8)
    finally:
        file.close()


def is_signed(path: Path) -> bool:
    """Whether `write_image` wrote it."""
    image = OpenImageIO.ImageBuf(str(path))
    software = image.spec().get_string_attribute("Software")
    image.geterror()  # Or it is printed when the image is freed.
    return bool(software == _SOFTWARE)


def write_image(path: Path, pixels: Pixels) -> None:
    image = OpenImageIO.ImageBuf(np.ascontiguousarray(pixels))
    image.specmod().attribute("png:compressionLevel", 9)
    image.specmod().attribute("png:filter", 0xF8)  # libpng picks the best filter for each row.
    image.specmod().attribute("Software", _SOFTWARE)
    if not image.write(str(path)):
        raise InputError(f"cannot write {path}: {image.geterror().strip()}")


def summary(pixels: Pixels) -> dict[str, int | str]:
    """An image's entry in the manifest. It does not depend on how the PNG was compressed."""
    height, width, _ = pixels.shape
    return {
        "width": width,
        "height": height,
        "sha256": hashlib.sha256(pixels.tobytes()).hexdigest(),
    }


@dataclass(frozen=True)
class Difference:
    figures: str
    image: Pixels | None  # None when the sizes differ.


def difference(kept: Pixels, fresh: Pixels) -> Difference:
    if kept.shape != fresh.shape:
        sizes = (f"{pixels.shape[1]}x{pixels.shape[0]}" for pixels in (kept, fresh))
        return Difference(" has become ".join(sizes), None)
    buffers = [OpenImageIO.ImageBuf(pixels.astype(np.float32)) for pixels in (kept, fresh)]
    result = OpenImageIO.ImageBufAlgo.compare(*buffers, 0.0, 0.0)
    figures = (
        f"{result.nfail:,} of {kept.shape[0] * kept.shape[1]:,} pixels differ; "
        f"worst {result.maxerror:.0f} levels at ({result.maxx}, {result.maxy}); "
        f"RMS {result.rms_error:.3g}"
    )
    levels = OpenImageIO.ImageBufAlgo.absdiff(*buffers).get_pixels("float")
    return Difference(figures, np.minimum(levels * DIFFERENCE_GAIN, 255).astype(np.uint8))
