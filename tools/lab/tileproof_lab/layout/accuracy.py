"""What a layout's encodings lose, when hardware rounds to the nearest code."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from tileproof_lab.layout.model import Component, Curve, Field, Layout, width

Array = NDArray[np.float64]

SMOOTH_LEVELS = 2.0  # The largest error, in 8-bit levels, that does not count as banding.
LEAST_ROUGHNESS = 0.02
_MANTISSA_BITS = {10: 5, 11: 6, 16: 10, 32: 23}
_HIGHLIGHT = np.array([0.3, 0.2, 0.93]) / np.linalg.norm([0.3, 0.2, 0.93])


def _to_steps(values: Array, steps: float | Array) -> Array:
    return np.asarray(np.floor(values * steps + 0.5) / steps)


def _as_float(values: Array, bits: int) -> Array:
    exponent = np.maximum(np.frexp(values)[1] - 1, -126 if bits == 32 else -14)
    return _to_steps(values, 2.0 ** (_MANTISSA_BITS[bits] - exponent))


def _to_srgb(values: Array) -> Array:
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * values ** (1 / 2.4) - 0.055)


def _from_srgb(values: Array) -> Array:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def _in_channel(kind: str, bits: int, values: Array) -> Array:
    match kind:
        case "SNORM":
            return _to_steps(values, 2 ** (bits - 1) - 1)
        case "SFLOAT" | "UFLOAT":
            return _as_float(values, bits)
        case "SRGB":
            return _from_srgb(_to_steps(_to_srgb(values), 255))
    return _to_steps(values, 2**bits - 1)


def stored(layout: Layout, field: Field, component: Component, values: Array) -> Array:
    """Values in [0, 1], or a float's own, as they come back from the component's bits."""
    bits, kind = width(component), layout.kind_of(component[0])
    is_packed = layout.is_bit_field(field, component)
    if field.encoding == "float":
        return _in_channel("SFLOAT" if is_packed else kind, bits, values)
    if field.signed or kind == "SNORM":
        return _in_channel("SNORM" if is_packed else kind, bits, values * 2 - 1) / 2 + 0.5
    if rule := field.rounding:
        top = 2**bits - 1
        return np.asarray(np.minimum(np.floor(values * (rule.scale or top) + rule.bias), top) / top)
    return _in_channel(kind, bits, values)


def _bent(curve: Curve | None, values: Array) -> Array:
    if curve and curve.kind == "srgb":
        return _to_srgb(values)
    if curve and curve.kind == "log":
        return np.asarray(np.log1p(values * curve.parameter) / np.log1p(curve.parameter))
    return values ** (1 / curve.parameter) if curve else values


def _unbent(curve: Curve | None, values: Array) -> Array:
    if curve and curve.kind == "srgb":
        return _from_srgb(values)
    if curve and curve.kind == "log":
        return np.asarray(np.expm1(values * np.log1p(curve.parameter)) / curve.parameter)
    return values**curve.parameter if curve else values


def worst_error(layout: Layout, field: Field) -> float:
    """Of a field that is a unorm or a float, in the units of its range."""
    least, greatest = field.range
    # Steps are even or widest at an end, so the error peaks near one.
    near_zero = np.geomspace(1e-9, 1, 200_000)
    shares = np.concatenate([near_zero, 1 - near_zero])

    def worst(component: Component) -> float:
        if field.encoding == "float":
            values = least + shares * (greatest - least)
            return float(np.abs(stored(layout, field, component, values) - values).max())
        back = _unbent(field.curve, stored(layout, field, component, _bent(field.curve, shares)))
        return float(np.abs(back - shares).max()) * (greatest - least)

    return max(map(worst, field.components))


def _normalised(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=0))


def stored_normals(layout: Layout, field: Field, normals: Array) -> Array:
    """Unit vectors, one a column, as they come back from the field."""
    signed = normals
    if field.encoding == "octahedral":
        signed = normals[:2] / np.abs(normals).sum(axis=0)
        signed = np.where(normals[2] < 0, np.copysign(1 - np.abs(signed[::-1]), signed), signed)
    pairs = zip(field.components, signed, strict=False)
    back = np.array([stored(layout, field, part, row / 2 + 0.5) * 2 - 1 for part, row in pairs])
    if field.encoding == "octahedral":
        z = 1 - np.abs(back).sum(axis=0)
        back = np.vstack([back - np.copysign(np.maximum(-z, 0), back), z])
    elif field.encoding == "normal_xy":
        back = np.vstack([back, np.sqrt(np.maximum(1 - (back**2).sum(axis=0), 0))])
    return _normalised(back)


def normal_error_degrees(layout: Layout, field: Field) -> tuple[float, float]:
    """Mean and worst over even directions; normal_xy holds only the upper hemisphere."""
    count = 500_000
    index = np.arange(count) + 0.5
    z = 1 - index / count * (1 if field.encoding == "normal_xy" else 2)
    turn = index * np.pi * (3 - np.sqrt(5))
    normals = np.vstack([np.sqrt(1 - z * z) * [np.cos(turn), np.sin(turn)], z])
    chord = np.linalg.norm(stored_normals(layout, field, normals) - normals, axis=0)
    angles = np.degrees(2 * np.arcsin(chord / 2))
    return float(angles.mean()), float(angles.max())


def highlight_error_levels(layout: Layout, field: Field, roughness: float) -> float:
    """The worst error in a close GGX highlight of peak 4, after Reinhard and gamma 2.2."""
    alpha = roughness**2

    def shown(normals: Array) -> Array:
        cosine = _HIGHLIGHT @ normals
        radiance = 4 * (alpha**2 / (cosine**2 * (alpha**2 - 1) + 1)) ** 2
        return np.asarray(255 * (radiance / (1 + radiance)) ** (1 / 2.2))

    across = _normalised(np.cross(_HIGHLIGHT, [0.0, 0.0, 1.0]))
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-4, 4, 200) * alpha] * 2))
    offsets = np.outer(across, u) + np.outer(np.cross(_HIGHLIGHT, across), v)
    normals = _normalised(_HIGHLIGHT[:, None] + offsets)
    normals = normals[:, normals[2] > 0.5]  # A wide highlight would reach normal_xy's horizon.
    return float(np.abs(shown(stored_normals(layout, field, normals)) - shown(normals)).max())


def _first_true(test: Callable[[float], bool], low: float, high: float) -> float:
    while high - low > 0.002:
        middle = (low + high) / 2
        low, high = (low, middle) if test(middle) else (middle, high)
    return high


def banding_roughness(layout: Layout, field: Field) -> float | None:
    """The roughness below which the field bands, or None if not even at LEAST_ROUGHNESS."""

    def is_smooth(roughness: float) -> bool:
        return highlight_error_levels(layout, field, roughness) <= SMOOTH_LEVELS

    return None if is_smooth(LEAST_ROUGHNESS) else _first_true(is_smooth, LEAST_ROUGHNESS, 1.0)
