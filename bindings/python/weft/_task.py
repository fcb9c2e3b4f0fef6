"""Tasks."""

import contextlib
import operator
import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from weft import _native, _options, _process
from weft._errors import ArgumentError, StateError
from weft._tensor import Tensor

Callback = Callable[["Results", npt.NDArray[Any], int], object]

_MODES = ["image", "video", "live"]
_FRAME_MILLISECONDS = 33
_AS_ARRAYS: dict[str, Callable[[Any], Any]] = {
    "embedding": lambda values: np.array(values, np.float32),
    "embeddings": lambda lists: [np.array(values, np.float32) for values in lists],
    "matrices": lambda lists: [np.array(values, np.float32).reshape(4, 4) for values in lists],
}


class Results(Mapping[str, Any]):
    """What a task found in one picture, by the names of its streams. They are attributes too.

    Landmarks, detections and classes are messages, and masks are tensors. Embeddings and matrices
    are NumPy arrays.
    """

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.__dict__.update(values)

    def __getitem__(self, name: str) -> Any:
        return self.__dict__[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dict__)

    def __len__(self) -> int:
        return len(self.__dict__)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no result {name!r}; there are {', '.join(self)}")

    def __repr__(self) -> str:
        counts = (f"{len(v)} {name}" if isinstance(v, list) else name for name, v in self.items())
        return f"<weft.Results: {', '.join(counts)}>"


def _results(values: dict[str, Any]) -> Results:
    for name in values.keys() & _AS_ARRAYS.keys():
        if values[name] is not None:
            values[name] = _AS_ARRAYS[name](values[name])
    return Results(values)


class _LiveListener:
    """The Python code that a live task's thread calls."""

    def __init__(self, callback: Callback | None) -> None:
        self.callback = callback
        self.failure: BaseException | None = None

    def deliver(self, values: dict[str, Any], frame: Tensor, timestamp_ms: int) -> None:
        if self.callback is not None:
            self.callback(_results(values), frame.numpy(), timestamp_ms)

    def fail(self, exception: BaseException) -> str:
        if self.failure is None:
            self.failure = exception
        return ""

    def raise_failure(self) -> None:
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure


class Task(_process.Resource):
    """One of the vision tasks, such as finding hands. Any thread may use it.

    Args:
        model: A .task bundle or a .tflite model, as a path or as bytes.
        task: Such as "hand_landmarker". By default it is told from the model.
        mode: "image" for unrelated pictures, "video" to track from frame to frame, or "live" to
            track while dropping frames to keep up.
        gpu: "none", "auto", "gl" or "cl".
        device: The index of a GPU.
        callback: In live mode, it is called on the task's thread with the results, the frame and
            its timestamp. If it or a frame fails, the next `run` or `close` raises the exception.
        options: The task's own, such as `num_hands=2`.
    """

    name: str
    """Such as "hand_landmarker"."""

    labels: list[str]
    """The segmenter's classes, by index. Other tasks give their labels in their results."""

    head_names: list[str]
    """The metadata's name for each output of a classifier or an embedder. A name may be empty."""

    def __init__(
        self,
        model: str | os.PathLike[str] | bytes | bytearray | memoryview,
        task: str | None = None,
        *,
        mode: str = "image",
        gpu: str = "none",
        device: int | None = None,
        callback: Callback | None = None,
        **options: Any,
    ) -> None:
        if mode not in _MODES:
            raise ArgumentError(f'mode must be "image", "video" or "live", not {mode!r}')
        if (mode == "live") != (callback is not None):
            raise ArgumentError("live mode needs a callback, and no other mode takes one")
        if callback is not None and not callable(callback):
            raise TypeError(f"the callback must be callable, and {callback!r} is not")
        if isinstance(model, bytes | bytearray | memoryview):
            path, contents = b"", bytes(model)
        else:
            path, contents = os.fsencode(model), b""
        if not path and not contents:
            raise ArgumentError("the model is empty")
        self._listener = _LiveListener(callback)
        arguments = (
            self._listener,
            path,
            contents,
            task or "",
            _options.flattened(options),
            _MODES.index(mode),
            _process.gpu_choice(gpu, device),
        )
        handle, self.name, self.labels, self.head_names, uses_gpu = _process.fetching(
            lambda: _native.make_task(*arguments)
        )
        super().__init__(handle)
        _process.note_gpu(uses_gpu)
        self._mode = mode
        self._turn = threading.RLock()  # Keeps the callers' timestamps in order.
        self._is_running = False
        self._next_ms = 0

    def run(
        self,
        pixels: Any,
        timestamp_ms: int | None = None,
        *,
        rotation_degrees: int = 0,
        region_of_interest: Sequence[float] | None = None,
    ) -> Any:
        """Gives the Results for one picture. In live mode it gives None at once.

        Args:
            pixels: RGB or RGBA, as an array of height, width and channels. You may change it as
                soon as the call returns.
            timestamp_ms: For video and live mode. Each must be later than the last. By default they
                are 33 ms apart.
            rotation_degrees: The clockwise turn that makes the picture upright, a multiple of 90.
            region_of_interest: The left, top, right and bottom of the part that a classifier or an
                embedder looks at, in fractions of the picture.
        """
        handle = self._usable()
        self._listener.raise_failure()
        if timestamp_ms is not None and self._mode == "image":
            raise ArgumentError("the task is in image mode, and takes pictures without timestamps")
        if operator.index(rotation_degrees) % 90:
            raise ArgumentError(
                f"rotation_degrees must be a multiple of 90, not {rotation_degrees}"
            )
        region = None if region_of_interest is None else tuple(region_of_interest)
        if region is not None and len(region) != 4:
            raise ArgumentError("region_of_interest must be (left, top, right, bottom)")
        if str(getattr(pixels, "dtype", "")).startswith("float"):
            raise ArgumentError(
                f"the picture must have uint8 levels from 0 to 255, not {pixels.dtype}"
            )
        with self._whole_turn():
            ms = self._next_ms if timestamp_ms is None else operator.index(timestamp_ms)
            if not 0 <= ms <= 2**53:
                raise ArgumentError(f"timestamp_ms must be from 0 to 2^53, not {ms}")
            self._next_ms = max(self._next_ms, ms + _FRAME_MILLISECONDS)
            turn = rotation_degrees % (360 if rotation_degrees >= 0 else -360)
            values = _native.run_task(handle, pixels, ms, turn, region)
        return None if values is None else _results(values)

    def reset(self) -> None:
        """Starts a new video: no subject is remembered, and ids and timestamps start afresh."""
        handle = self._usable()
        with self._whole_turn():
            _native.reset_task(handle)
            self._next_ms = 0

    @contextlib.contextmanager
    def _whole_turn(self) -> Iterator[None]:
        with self._turn:
            if self._is_running:
                raise StateError("a signal handler cannot use the task whose call it interrupts")
            try:
                self._is_running = True
                yield
            finally:
                self._is_running = False

    def close(self) -> None:
        """Frees the task, once the frames that it has taken have had their callbacks."""
        self._release()
        self._listener.raise_failure()

    def __repr__(self) -> str:
        return f"<weft.Task {self.name}, in {self._mode} mode>"

    def __enter__(self) -> "Task":
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        else:
            self._release()
