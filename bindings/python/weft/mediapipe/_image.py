"""The pictures that tasks take, and the masks that they give."""

from __future__ import annotations

import enum
import importlib
import os
from typing import Any

import numpy as np
import numpy.typing as npt


class ImageFormat(enum.IntEnum):
    """The channels of a picture, and their type."""

    SRGB = 1
    SRGBA = 2
    GRAY8 = 3
    GRAY16 = 4
    SRGB48 = 7
    SRGBA64 = 8
    VEC32F1 = 9
    VEC32F2 = 12
    VEC32F4 = 13


_LAYOUTS = {
    ImageFormat.SRGB: (np.dtype("uint8"), 3),
    ImageFormat.SRGBA: (np.dtype("uint8"), 4),
    ImageFormat.GRAY8: (np.dtype("uint8"), 1),
    ImageFormat.GRAY16: (np.dtype("uint16"), 1),
    ImageFormat.SRGB48: (np.dtype("uint16"), 3),
    ImageFormat.SRGBA64: (np.dtype("uint16"), 4),
    ImageFormat.VEC32F1: (np.dtype("float32"), 1),
    ImageFormat.VEC32F2: (np.dtype("float32"), 2),
    ImageFormat.VEC32F4: (np.dtype("float32"), 4),
}
_FORMATS = {layout: image_format for image_format, layout in _LAYOUTS.items()}

# Pillow reads more, but some of its other loaders run programs.
_FILE_TYPES = "JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM"


class Image:
    """A picture that never changes."""

    def __init__(self, image_format: ImageFormat, data: npt.ArrayLike) -> None:
        """Copies `data`, which is height x width x channels. One channel needs no third axis."""
        image_format = ImageFormat(image_format)
        dtype, channels = _LAYOUTS[image_format]
        pixels = np.array(data, order="C")
        if pixels.dtype != dtype:
            raise TypeError(f"{image_format.name} takes an array of {dtype}, not of {pixels.dtype}")
        if pixels.ndim < 2 or np.atleast_3d(pixels).shape[2:] != (channels,) or pixels.size == 0:
            raise ValueError(
                f"{image_format.name} takes an array of height x width x {channels} that is not "
                f"empty, but the shape is {pixels.shape}"
            )
        self._hold(pixels)

    @classmethod
    def create_from_file(cls, file_name: str | os.PathLike[str]) -> Image:
        """Reads a picture with Pillow, and turns it upright. It is SRGB, SRGBA or GRAY8."""
        return share(_decode(file_name))

    @property
    def image_format(self) -> ImageFormat:
        """Its channels, and their type."""
        return _FORMATS[self._pixels.dtype, self.channels]

    @property
    def height(self) -> int:
        """The number of rows."""
        return self._pixels.shape[0]

    @property
    def width(self) -> int:
        """The number of columns."""
        return self._pixels.shape[1]

    @property
    def channels(self) -> int:
        """The number of values in a pixel."""
        return self._pixels.shape[2]

    @property
    def step(self) -> int:
        """The number of bytes from one row to the next."""
        return self._pixels.strides[0]

    def numpy_view(self) -> npt.NDArray[Any]:
        """The pixels, read-only: height x width x channels, or height x width for one channel."""
        view = self._pixels[..., 0] if self.channels == 1 else self._pixels.view()
        view.flags.writeable = False
        return view

    def is_empty(self) -> bool:
        """Whether it has no pixels."""
        return self._pixels.size == 0

    def is_contiguous(self) -> bool:
        """Whether its rows have no padding."""
        return self._pixels.flags.c_contiguous

    def __getitem__(self, index: tuple[int, int] | tuple[int, int, int]) -> float:
        """The value at (row, column, channel). If there is one channel, it may be left out."""
        if len(index) == 2 and self.channels == 1:
            index = (*index, 0)
        if len(index) != 3:
            raise IndexError(f"the index must be (row, column, channel), not {index}")
        return self._pixels.item(index)  # type: ignore[no-any-return]

    def __repr__(self) -> str:
        return f"<Image {self.width}x{self.height} {self.image_format.name}>"

    def _hold(self, pixels: npt.NDArray[Any]) -> None:
        self._pixels: npt.NDArray[Any] = np.atleast_3d(pixels)


def share(pixels: npt.ArrayLike) -> Image:
    """An Image of pixels that nobody will change, without a copy."""
    image = Image.__new__(Image)
    image._hold(np.asarray(pixels))
    return image


def colour_pixels(image: Image) -> npt.NDArray[np.uint8]:
    """The picture as tasks take it: RGB or RGBA, with 8 bits for each channel."""
    if not isinstance(image, Image):
        raise TypeError(
            f"a task takes an Image, not {type(image).__name__}; "
            "make one with mp.Image(mp.ImageFormat.SRGB, pixels)"
        )
    pixels: npt.NDArray[Any] = np.atleast_3d(image.numpy_view())
    if pixels.dtype == np.float32:
        raise ValueError(f"a task takes a colour or grey picture, not {image.image_format.name}")
    if pixels.dtype == np.uint16:
        pixels = _high_bytes(pixels)
    return pixels.repeat(3, axis=2) if image.channels == 1 else pixels


def _high_bytes(pixels: npt.NDArray[Any]) -> npt.NDArray[np.uint8]:
    return (pixels >> 8).astype(np.uint8)


def _decode(path: str | os.PathLike[str]) -> npt.NDArray[np.uint8]:
    try:
        pillow, ops = map(importlib.import_module, ("PIL.Image", "PIL.ImageOps"))
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "Image.create_from_file needs Pillow. Install it with: pip install pillow", name="PIL"
        ) from error
    with open(path, "rb") as file:
        try:
            picture = pillow.open(file, formats=_FILE_TYPES)
            picture.load()  # This turns a TIFF, which Pillow 9 would then turn a second time.
            return _bytes_of(picture if picture.format == "TIFF" else ops.exif_transpose(picture))
        except pillow.UnidentifiedImageError:
            raise ValueError(f"{path}: it is none of {', '.join(_FILE_TYPES)}") from None
        except (OSError, SyntaxError, ValueError, pillow.DecompressionBombError) as error:
            raise ValueError(f"{path}: {error}") from error


def _bytes_of(picture: Any) -> npt.NDArray[np.uint8]:
    if picture.mode[0] in "IF":  # Pillow's conversion would clip these to 255.
        pixels = np.asarray(picture)
        if picture.mode == "F" or pixels.min() < 0 or pixels.max() > 0xFFFF:
            raise ValueError("its values are not whole numbers of 8 or 16 bits")
        return _high_bytes(pixels)
    if picture.mode in ("RGBA", "LA", "PA") or "transparency" in picture.info:
        return np.asarray(picture.convert("RGBA"))
    return np.asarray(picture.convert("L" if picture.mode in ("1", "L") else "RGB"))
