"""A lossless change of layout after which smooth numbers deflate to about half.

Each value's bits are replaced by their difference from the last value's, and the bytes are then sorted by place.
"""

import numpy as np

from cp_engine.tensors import Arrays

_KEPT_BITS = 17
"""Of float32's 23: a little over the five digits that a chart's numbers are given to."""


def coarse(values: np.ndarray) -> np.ndarray:
    """As float32 without the last bits, which no page shows and no compressor can shrink."""
    mantissa, exponent = np.frexp(np.asarray(values, dtype=np.float32))
    return np.ldexp(np.round(mantissa * 2.0 ** (_KEPT_BITS + 1)), exponent - _KEPT_BITS - 1)


def packed(arrays: Arrays) -> Arrays:
    """A packed array's name ends with its type, as in `curves:f4`."""
    out = {}
    for name, array in arrays.items():
        if array.ndim < 2 or array.dtype.kind not in "iuf":
            out[name] = array
            continue
        bits = np.ascontiguousarray(array).view(f"<u{array.itemsize}")
        steps = np.diff(bits, prepend=bits.dtype.type(0))
        out[f"{name}:{array.dtype.str[1:]}"] = np.moveaxis(steps[..., None].view(np.uint8), -1, 0).copy()
    return out


def unpacked(arrays: Arrays) -> Arrays:
    out = {}
    for key, array in arrays.items():
        name, _, kind = key.partition(":")
        if kind:
            steps = np.moveaxis(array, 0, -1).copy().view(f"<u{len(array)}")[..., 0]
            array = np.cumsum(steps, axis=-1, dtype=steps.dtype).view(f"<{kind}")
        out[name] = array
    return out
