"""Pictures that are held as YUV."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from weft import _native
from weft._errors import ArgumentError
from weft._tensor import Tensor, make_tensor

_COLORS = "bt601_limited", "bt601_full", "bt709_limited", "bt709_full"
_FORMATS = "nv12", "nv21", "i420"

_Plane = npt.NDArray[np.uint8]


def from_yuv_planes(y: Any, u: Any, v: Any, colors: str = "bt601_limited") -> Tensor:
    """An RGB picture over three arrays of bytes, each with rows and columns.

    `u` and `v` are half as high and as wide as `y`, rounded up. The picture shares their memory, so
    do not change them while a graph may still read it. Only the pixels that are needed are ever
    converted. `colors` is "bt601_limited", "bt601_full", "bt709_limited" or "bt709_full".
    """
    if colors not in _COLORS:
        raise ArgumentError(f"colors must be one of {', '.join(_COLORS)}, not {colors!r}")
    planes = [_as_plane(array) for array in (y, u, v)]
    height, width = planes[0].shape
    wanted = (height + 1) // 2, (width + 1) // 2
    for plane in planes[1:]:
        if plane.shape != wanted:
            raise ArgumentError(f"u and v must have the shape {wanted}, not {plane.shape}")
    parts = _native.share_yuv(planes, width, height, _COLORS.index(colors), *map(_place, planes))
    return make_tensor(parts)


def from_yuv(frame: Any, format: str, colors: str = "bt601_limited") -> Tensor:
    """The same, for a frame as OpenCV and PyAV give it: one array of height * 3 / 2 rows.

    `format` is "nv12", "nv21" or "i420". The height and the width are even.
    """
    if format not in _FORMATS:
        raise ArgumentError(f"format must be one of {', '.join(_FORMATS)}, not {format!r}")
    shape = np.shape(frame)
    if len(shape) != 2 or shape[0] % 3 or shape[1] % 2:
        raise ArgumentError(
            f"a frame has height * 3 / 2 rows and an even width, not the shape {shape}"
        )
    rows = _as_plane(frame)
    height, width = rows.shape[0] // 3 * 2, rows.shape[1]
    y, chroma = rows[:height], rows[height:]
    if format == "i420":
        u, v = chroma.reshape(2, height // 2, width // 2)
    elif format == "nv12":
        u, v = chroma[:, 0::2], chroma[:, 1::2]
    else:
        v, u = chroma[:, 0::2], chroma[:, 1::2]
    return from_yuv_planes(y, u, v, colors)


def _as_plane(array: Any) -> _Plane:
    plane = np.asarray(array)
    if plane.dtype != np.uint8 or plane.ndim != 2 or plane.size == 0:
        raise ArgumentError(f"a plane must be rows of uint8, not {plane.dtype} {list(plane.shape)}")
    row_stride, pixel_stride = plane.strides
    runs_forward = pixel_stride > 0 and row_stride > pixel_stride * (plane.shape[1] - 1)
    return plane if runs_forward else plane.copy()


def _place(plane: _Plane) -> tuple[int, int, int, int]:
    (height, width), (row_stride, pixel_stride) = plane.shape, plane.strides
    size = (height - 1) * row_stride + (width - 1) * pixel_stride + 1
    return plane.__array_interface__["data"][0], size, row_stride, pixel_stride
