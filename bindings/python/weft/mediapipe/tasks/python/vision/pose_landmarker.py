"""Finds 33 landmarks on each person, and a mask of each."""

from dataclasses import dataclass

from weft.mediapipe._image import Image
from weft.mediapipe.solutions.pose import PoseLandmark as PoseLandmark
from weft.mediapipe.solutions.pose_connections import POSE_CONNECTIONS

from ..components.containers import Landmark, NormalizedLandmark
from .core.answer import Answer
from .core.connections import Connection, chained
from .core.vision_task import DetectingTask, TaskOptions


class PoseLandmarksConnections:
    """Which of a pose's landmarks a drawing joins."""

    Connection = Connection

    POSE_LANDMARKS = chained(POSE_CONNECTIONS)


@dataclass
class PoseLandmarkerResult:
    """Each list has an item for each person.

    The masks are float32. They are None unless the options ask for them and somebody is found.
    """

    pose_landmarks: list[list[NormalizedLandmark]]
    pose_world_landmarks: list[list[Landmark]]
    segmentation_masks: list[Image] | None = None


@dataclass
class PoseLandmarkerOptions(TaskOptions[PoseLandmarkerResult]):
    """If `smooth_landmarks` is None, a video's landmarks are smoothed only if `num_poses` is 1."""

    num_poses: int = 1
    min_pose_detection_confidence: float = 0.5
    min_pose_presence_confidence: float = 0.5
    min_tracking_confidence: float = 0.5
    output_segmentation_masks: bool = False
    smooth_landmarks: bool | None = None


class PoseLandmarker(DetectingTask[PoseLandmarkerOptions, PoseLandmarkerResult]):
    """Finds 33 landmarks on each person, and a mask of each."""

    _name = "pose_landmarker"
    _options_type = PoseLandmarkerOptions

    @staticmethod
    def _read(answer: Answer) -> PoseLandmarkerResult:
        return PoseLandmarkerResult(
            answer.landmarks("landmarks", NormalizedLandmark),
            answer.landmarks("world_landmarks", Landmark),
            answer.masks("masks"),
        )
