"""Tensors, and how they meet NumPy and DLPack."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import numpy.typing as npt

from weft import _native
from weft._errors import ArgumentError
from weft._message import Message

_DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
_DLPACK_CPU = 1
_DTYPES = {
    name: np.dtype(name)
    for kind, sizes in [
        ("int", (8, 16, 32, 64)),
        ("uint", (8, 16, 32, 64)),
        ("float", (16, 32, 64)),
    ]
    for name in (f"{kind}{size}" for size in sizes)
} | {"bool": np.dtype(bool), "char": np.dtype(np.int8)}


class Tensor:
    """An array that a graph can read. Its elements may be on a GPU until they are first read.

    `Tensor(array)` shares the memory of a NumPy or DLPack array that is dense, or has only padded
    rows, and copies any other. Do not change a shared array while a graph may still read it.
    """

    __slots__ = ("__weakref__", "_dtype", "_handle", "_shape")

    def __init__(self, array: Any) -> None:
        if isinstance(array, Tensor):
            self._handle: object = array._handle
            self._shape: tuple[int, ...] = array._shape
            self._dtype: np.dtype[Any] = array._dtype
        else:
            self._adopt(*_native.share_array(_description(_as_numpy(array))))

    def _adopt(self, handle: object, shape: list[int], dtype: str) -> None:
        self._handle, self._shape, self._dtype = handle, tuple(shape), _DTYPES[dtype]

    @property
    def shape(self) -> tuple[int, ...]:
        """The extents. A picture's are height, width and channels."""
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements."""
        return self._dtype

    def numpy(self) -> npt.NDArray[Any]:
        """A read-only view of the elements, after a download if they are on a GPU."""
        return self._view(read_only=True)

    def _view(self, read_only: bool) -> npt.NDArray[Any]:
        owner, address, row_stride = _native.read_tensor(self._handle)
        if 0 in self._shape:
            return np.empty(self._shape, self._dtype)
        interface = {
            "version": 3,
            "data": (address, read_only),
            "shape": self._shape,
            "typestr": self._dtype.str,
        }
        if row_stride:
            inner = (math.prod(self._shape[axis:]) for axis in range(2, len(self._shape) + 1))
            interface["strides"] = (row_stride, *(self._dtype.itemsize * size for size in inner))
        return np.asarray(_Memory(owner, interface))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        array = self.numpy()
        if dtype is None or dtype == array.dtype:
            return array.copy() if copy else array
        if copy is False:
            raise ArgumentError(f"a tensor of {self._dtype} cannot be {dtype} without a copy")
        return array.astype(dtype)

    def __dlpack__(self, *, stream: Any = None, **options: Any) -> Any:
        """Shares the elements, which the consumer must not write to. Only DLPack 1 can say so."""
        options = {name: value for name, value in options.items() if value is not None}
        if options.get("max_version", (0, 0))[0] >= 1 and _NUMPY_HAS_DLPACK_1:
            return self.numpy().__dlpack__(stream=stream, **options)
        if options.get("dl_device", (_DLPACK_CPU, 0)) != (_DLPACK_CPU, 0):
            raise BufferError("a tensor can be exported only to the CPU")
        array = self.numpy().copy() if options.get("copy") else self._view(read_only=False)
        return array.__dlpack__(stream=stream)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CPU, 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Tensor, (self.numpy(),)

    def __repr__(self) -> str:
        return f"<weft.Tensor {self._dtype} {list(self._shape)}>"


_NUMPY_HAS_DLPACK_1 = tuple(map(int, np.__version__.split(".")[:2])) >= (2, 1)


class _Memory:
    """The base of an array over a tensor's elements, which it keeps in place."""

    __slots__ = ("__array_interface__", "owner")

    def __init__(self, owner: object, interface: dict[str, Any]) -> None:
        self.owner = owner
        self.__array_interface__ = interface


def _as_numpy(array: Any) -> npt.NDArray[Any]:
    only_dlpack = hasattr(array, "__dlpack__") and not hasattr(array, "__array__")
    return np.from_dlpack(array) if only_dlpack else np.asarray(array)


def _description(array: npt.NDArray[Any]) -> tuple[Any, ...]:
    dtype = array.dtype
    if dtype.kind not in _DLPACK_CODES or dtype.itemsize > 8:
        raise ArgumentError(f"a tensor cannot have elements of type {dtype}")
    if not (dtype.isnative and array.flags.aligned):
        array = array.astype(dtype.newbyteorder("="))
    address = array.__array_interface__["data"][0]
    return array, address, _DLPACK_CODES[dtype.kind], dtype.itemsize, array.shape, array.strides


def describe_array(value: Any) -> object:
    """For the extension: a tensor's handle, where an array's elements are, or else None."""
    if isinstance(value, np.ndarray):
        return _description(value)
    if isinstance(value, Tensor):
        return value._handle
    is_array = any(
        hasattr(value, way) for way in ("__array__", "__array_interface__", "__dlpack__")
    )
    if is_array and not isinstance(value, np.generic | Message):
        return _description(_as_numpy(value))
    return None


def make_tensor(description: tuple[object, list[int], str]) -> Tensor:
    """For the extension."""
    tensor = Tensor.__new__(Tensor)
    tensor._adopt(*description)
    return tensor
