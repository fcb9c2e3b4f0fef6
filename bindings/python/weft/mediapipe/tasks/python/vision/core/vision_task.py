"""What the ten tasks share: their common options, and their life around a weft.Task."""

from __future__ import annotations

import abc
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import weft
from weft.mediapipe._image import Image, colour_pixels, share

from ...core.base_options import BaseOptions
from .answer import Answer
from .image_processing_options import ImageProcessingOptions
from .vision_task_running_mode import VisionTaskRunningMode as RunningMode

if TYPE_CHECKING:
    from typing_extensions import Self

Result = TypeVar("Result")


@dataclass
class TaskOptions(Generic[Result]):
    """The options of every task. `weft describe TASK` and the reference explain the others.

    Attributes:
        base_options: The model, and where it runs.
        running_mode: It chooses which of the task's three methods you may call.
        result_callback: LIVE_STREAM needs it, and no other mode takes it. It is called on the
            task's own thread, with a result, its picture and its timestamp.
    """

    base_options: BaseOptions
    running_mode: RunningMode = RunningMode.IMAGE
    result_callback: Callable[[Result, Image, int], object] | None = field(
        default=None, kw_only=True
    )


Options = TypeVar("Options", bound=TaskOptions[Any])

_COMMON_OPTIONS = {option.name for option in fields(TaskOptions)}
_MODES = {RunningMode.IMAGE: "image", RunningMode.VIDEO: "video", RunningMode.LIVE_STREAM: "live"}


class VisionTask(abc.ABC, Generic[Options, Result]):
    """A context manager. A subclass has a method for each mode, named by its verb."""

    _name: str  # As weft.Task knows it.
    _options_type: type[Options]

    def __init__(self, options: Options) -> None:
        if not isinstance(options, self._options_type):
            raise TypeError(
                f"{type(self).__name__} takes {self._options_type.__name__}, "
                f"not {type(options).__name__}"
            )
        self._mode = RunningMode(options.running_mode)
        self._settings = settings = _changed_fields(options)
        read, callback = self._read, options.result_callback
        heads: list[str] = []
        if (self._mode is RunningMode.LIVE_STREAM) != (callback is not None):
            raise ValueError("LIVE_STREAM mode needs a result_callback, and no other takes one")

        # It does not hold `self`, so a task that is dropped is closed at once.
        def deliver(streams: Mapping[str, Any], pixels: Any, timestamp_ms: int) -> None:
            assert callback is not None
            image = share(pixels)
            answer = Answer(streams, image, timestamp_ms, settings, heads)
            callback(read(answer), image, timestamp_ms)

        self._task = weft.Task(
            _model_of(options.base_options),
            self._name,
            mode=_MODES[self._mode],
            gpu=_gpu_of(options.base_options),
            callback=None if callback is None else deliver,
            **settings,
        )
        heads += self._task.head_names

    @classmethod
    def create_from_options(cls, options: Options) -> Self:
        """Loads the task's models."""
        return cls(options)

    @classmethod
    def create_from_model_path(cls, model_path: str | os.PathLike[str]) -> Self:
        """Loads the task's models, with the default options, in IMAGE mode."""
        return cls(cls._options_type(BaseOptions(model_path)))

    def close(self) -> None:
        """Frees the task's models. A live task first finishes the frames that it has taken."""
        self._task.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._task.__exit__(*exception)

    @staticmethod
    @abc.abstractmethod
    def _read(answer: Answer) -> Result:
        """Makes the task's result."""

    def _run_image(self, image: Image, processing: ImageProcessingOptions | None) -> Result:
        streams = self._send(RunningMode.IMAGE, image, None, processing)
        return self._read(Answer(streams, image, None, self._settings, self._task.head_names))

    def _run_video(
        self, image: Image, ms: int, processing: ImageProcessingOptions | None
    ) -> Result:
        streams = self._send(RunningMode.VIDEO, image, ms, processing)
        return self._read(Answer(streams, image, ms, self._settings, self._task.head_names))

    def _run_live(self, image: Image, ms: int, processing: ImageProcessingOptions | None) -> None:
        self._send(RunningMode.LIVE_STREAM, image, ms, processing)

    def _send(
        self,
        mode: RunningMode,
        image: Image,
        timestamp_ms: int | None,
        processing: ImageProcessingOptions | None,
    ) -> Any:
        if mode is not self._mode:
            raise ValueError(
                f"this method is for {mode.name} mode, but the running_mode is {self._mode.name}"
            )
        processing = processing or ImageProcessingOptions()
        part = processing.region_of_interest
        region = None if part is None else (part.left, part.top, part.right, part.bottom)
        return self._task.run(
            colour_pixels(image),
            timestamp_ms,
            rotation_degrees=processing.rotation_degrees,
            region_of_interest=region,
        )


class DetectingTask(VisionTask[Options, Result]):
    """A task whose verb is `detect`."""

    def detect(
        self, image: Image, image_processing_options: ImageProcessingOptions | None = None
    ) -> Result:
        """In IMAGE mode, gives the result for a picture, and remembers nothing of it."""
        return self._run_image(image, image_processing_options)

    def detect_for_video(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> Result:
        """In VIDEO mode, gives the result for a frame. Timestamps must rise."""
        return self._run_video(image, timestamp_ms, image_processing_options)

    def detect_async(
        self,
        image: Image,
        timestamp_ms: int,
        image_processing_options: ImageProcessingOptions | None = None,
    ) -> None:
        """In LIVE_STREAM mode, returns at once. A frame is dropped if a newer one overtakes it."""
        self._run_live(image, timestamp_ms, image_processing_options)


def _changed_fields(options: Any) -> dict[str, Any]:
    """Defaults are left out, so that of an option's two spellings, only the one in use is sent."""
    changed = {}
    for option in fields(options):
        value = getattr(options, option.name)
        if option.name in _COMMON_OPTIONS:
            continue
        if is_dataclass(value):
            value = _changed_fields(value) or None
        if value is not None and value != option.default:
            changed[option.name] = value
    return changed


def _model_of(base: BaseOptions) -> bytes | str:
    if base.model_asset_buffer:
        return bytes(memoryview(base.model_asset_buffer))
    if base.model_asset_path:
        return os.fsdecode(base.model_asset_path)
    raise ValueError("BaseOptions needs either model_asset_path or model_asset_buffer")


def _gpu_of(base: BaseOptions) -> str:
    delegate = BaseOptions.Delegate(base.delegate or BaseOptions.Delegate.CPU)
    if delegate is BaseOptions.Delegate.NPU:
        raise ValueError("Weft runs no models on an NPU; use Delegate.CPU or Delegate.GPU")
    return "auto" if delegate is BaseOptions.Delegate.GPU else "none"
