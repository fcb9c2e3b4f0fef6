"""What graphs and tasks share with the whole process: forks, the exit, GPUs and downloads."""

import atexit
import contextlib
import operator
import os
import weakref
from collections.abc import Callable
from typing import TypeVar

from weft import _native
from weft._errors import ArgumentError, Error, StateError

T = TypeVar("T")

_GPU_APIS = ["auto", "gl", "cl", "none"]
_ENGINES = {"libLiteRt.so": "litert", "libonnxruntime": "onnxruntime"}
_SECONDS_AT_EXIT = 2

_open: "weakref.WeakSet[Resource]" = weakref.WeakSet()
_has_used_gpu = False
_parent_has_used_gpu = False


class Resource:
    """Something with threads of its own. It is closed at exit, and is of no use after a fork."""

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self._refusal = ""
        _open.add(self)

    def _usable(self) -> object:
        if self._refusal:
            raise StateError(f"the {type(self).__name__.lower()} {self._refusal}")
        return self._handle

    def _release(self, timeout: float | None = None) -> None:
        """Waits for the calls that are running, unless this thread is in one."""
        self._refusal = self._refusal or "has been closed"
        _open.discard(self)
        _native.close(self._handle, timeout)

    def __reduce__(self) -> str:
        name = type(self).__name__
        raise TypeError(f"a weft.{name} cannot be pickled; make one in each process")


def gpu_choice(gpu: str, device: int | None) -> tuple[int, int | None]:
    """The arguments `gpu` and `device`, as the extension takes them."""
    if gpu not in _GPU_APIS:
        raise ArgumentError(f'gpu must be "auto", "gl", "cl" or "none", not {gpu!r}')
    if device is not None and not 0 <= operator.index(device) < 2**31:
        raise ArgumentError(f"there is no device {device}")
    if _parent_has_used_gpu and gpu != "none":
        # The driver's threads are not in this process, so it would hang.
        if gpu != "auto" or device is not None:
            raise StateError(
                "a process cannot use a GPU if it was forked from one that has; "
                'use multiprocessing\'s start method "spawn"'
            )
        gpu = "none"
    return _GPU_APIS.index(gpu), device


def note_gpu(is_used: bool) -> None:
    """Remembers that a driver has been loaded, for the children of later forks."""
    global _has_used_gpu
    _has_used_gpu |= is_used


def fetching(load: Callable[[], T]) -> T:
    """Calls `load`. If it lacks an engine or the ready graphs' models, fetches that and retries."""
    fetched = set()
    while True:
        try:
            return load()
        except Error as error:
            missing = _download_for(str(error))
            if missing is None or missing in fetched:
                raise
        from weft import _fetch

        fetched.add(missing)
        if missing == "models":
            _fetch.ensure_models()
        else:
            _fetch.ensure_engine(missing)


def _download_for(message: str) -> str | None:
    if "engine cannot be loaded" in message:
        return next((name for file, name in _ENGINES.items() if file in message), None)
    return "models" if 'resource "mediapipe/modules/' in message else None


def _after_fork_in_child() -> None:
    global _parent_has_used_gpu
    _parent_has_used_gpu = _has_used_gpu
    if _has_used_gpu:  # The driver would crash at exit, joining threads that only the parent has.
        _native.skip_inherited_exit_handlers()
    for resource in _open:
        resource._refusal = "belongs to the process that this one was forked from; make a new one"
    _open.clear()


def _close_all() -> None:
    for resource in list(_open):
        with contextlib.suppress(Error):
            resource._release(_SECONDS_AT_EXIT)
    _native.prepare_for_exit()


os.register_at_fork(after_in_child=_after_fork_in_child)
atexit.register(_close_all)
