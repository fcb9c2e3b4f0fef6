"""Finds 21 landmarks on each hand, and whether it is left or right."""

from dataclasses import dataclass

from weft.mediapipe.solutions import hands_connections as pairs
from weft.mediapipe.solutions.hands import HandLandmark as HandLandmark

from ..components.containers import Category, Landmark, NormalizedLandmark
from .core.answer import Answer
from .core.connections import Connection, chained
from .core.vision_task import DetectingTask, TaskOptions


class HandLandmarksConnections:
    """Which of a hand's landmarks a drawing joins."""

    Connection = Connection

    HAND_PALM_CONNECTIONS = chained(pairs.HAND_PALM_CONNECTIONS)
    HAND_THUMB_CONNECTIONS = chained(pairs.HAND_THUMB_CONNECTIONS)
    HAND_INDEX_FINGER_CONNECTIONS = chained(pairs.HAND_INDEX_FINGER_CONNECTIONS)
    HAND_MIDDLE_FINGER_CONNECTIONS = chained(pairs.HAND_MIDDLE_FINGER_CONNECTIONS)
    HAND_RING_FINGER_CONNECTIONS = chained(pairs.HAND_RING_FINGER_CONNECTIONS)
    HAND_PINKY_FINGER_CONNECTIONS = chained(pairs.HAND_PINKY_FINGER_CONNECTIONS)
    HAND_CONNECTIONS = chained(pairs.HAND_CONNECTIONS)


@dataclass
class HandLandmarkerResult:
    """Each list has an item for each hand. Its handedness is one category, "Left" or "Right"."""

    handedness: list[list[Category]]
    hand_landmarks: list[list[NormalizedLandmark]]
    hand_world_landmarks: list[list[Landmark]]


@dataclass
class HandLandmarkerOptions(TaskOptions[HandLandmarkerResult]):
    """The options of a HandLandmarker. `smooth_landmarks` steadies the landmarks of a video."""

    num_hands: int = 1
    min_hand_detection_confidence: float = 0.5
    min_hand_presence_confidence: float = 0.5
    min_tracking_confidence: float = 0.5
    smooth_landmarks: bool = False


class HandLandmarker(DetectingTask[HandLandmarkerOptions, HandLandmarkerResult]):
    """Finds 21 landmarks on each hand, and whether it is left or right."""

    _name = "hand_landmarker"
    _options_type = HandLandmarkerOptions

    @staticmethod
    def _read(answer: Answer) -> HandLandmarkerResult:
        return HandLandmarkerResult(
            answer.handedness(),
            answer.landmarks("landmarks", NormalizedLandmark),
            answer.landmarks("world_landmarks", Landmark),
        )
