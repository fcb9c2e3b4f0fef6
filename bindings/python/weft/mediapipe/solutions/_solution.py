"""What the six solutions share: a graph that takes one RGB picture at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

import weft

GRAPHS = Path(__file__).with_name("graphs")
MODELS = "mediapipe/modules"  # Among the downloaded models.
Mask = NDArray[np.float32]

_FRAME_MICROSECONDS = 33_333

_Choice = TypeVar("_Choice")
_Self = TypeVar("_Self", bound="Solution")


def choose(argument: str, index: int, choices: Sequence[_Choice]) -> _Choice:
    """Gives the choice that a numbered argument, such as `model_complexity`, stands for."""
    if index not in range(len(choices)):
        allowed = ", ".join(map(str, range(len(choices) - 1)))
        raise ValueError(f"{argument} must be {allowed} or {len(choices) - 1}, not {index!r}")
    return choices[int(index)]


def confidence(argument: str, value: float) -> float:
    """Checks a confidence here, so that the error names the argument and not a node's option."""
    if not 0 <= value <= 1:
        raise ValueError(f"{argument} must be from 0 to 1, not {value!r}")
    return float(value)


def count(argument: str, value: int) -> int:
    """Checks a number of subjects."""
    if value < 1 or value != int(value):
        raise ValueError(f"{argument} must be a whole number, at least 1, not {value!r}")
    return int(value)


def tracker_options(node: str, min_detection: float, min_tracking: float) -> dict[str, Any]:
    """Gives the options that make a tracker module behave as MediaPipe's."""
    return {
        f"{node}.detector.min_score": confidence("min_detection_confidence", min_detection),
        f"{node}.landmarks.min_presence": confidence("min_tracking_confidence", min_tracking),
        f"{node}.regions.restart_on_cuts": False,
    }


def mask_of(picture: weft.Tensor) -> Mask:
    """Gives a picture of one channel as a read-only H x W array."""
    return picture.numpy().reshape(picture.shape[:2])


class Solution:
    """Runs a graph of the folder `graphs` on the CPU. Use it from one thread at a time."""

    def __init__(
        self,
        graph: str,
        *,
        options: Mapping[str, Any],
        side_packets: Mapping[str, Any],
        subgraphs: Sequence[str] = (),
    ) -> None:
        self._graph = weft.Graph(
            GRAPHS / f"{graph}.pbtxt",
            options=options,
            side_packets=side_packets,
            graph_path=[GRAPHS / f"{name}.pbtxt" for name in subgraphs],
            gpu="none",
        )
        self._graph.start()
        self._time = 0

    def reset(self) -> None:
        """Forgets the pictures so far, as at the start of a new video."""
        self._graph.reset()
        self._time = 0

    def close(self) -> None:
        """Frees the models and the threads. Results stay valid."""
        self._graph.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self._graph.__exit__(kind, *details)

    def _run(self, image: ArrayLike) -> dict[str, Any]:
        pixels = np.asarray(image)
        if pixels.shape[2:] != (3,) or pixels.dtype != np.uint8 or pixels.size == 0:
            found = "None" if image is None else f"{pixels.dtype} of shape {pixels.shape}"
            raise ValueError(f"the image must be an H x W x 3 array of uint8 RGB, not {found}")
        self._time += _FRAME_MICROSECONDS  # Not from 0, which the smoothing filters treat apart.
        return self._graph.process({"in": pixels}, self._time)
