"""Finds and tracks the 21 landmarks of each hand."""

from dataclasses import dataclass
from enum import IntEnum

from numpy.typing import ArrayLike

from weft import Message

from ._solution import MODELS, Solution, choose, count, tracker_options
from .hands_connections import HAND_CONNECTIONS

__all__ = ["HAND_CONNECTIONS", "HandLandmark", "Hands", "HandsResults"]


class HandLandmark(IntEnum):
    """The index of each of a hand's landmarks."""

    WRIST = 0
    THUMB_CMC = 1
    THUMB_MCP = 2
    THUMB_IP = 3
    THUMB_TIP = 4
    INDEX_FINGER_MCP = 5
    INDEX_FINGER_PIP = 6
    INDEX_FINGER_DIP = 7
    INDEX_FINGER_TIP = 8
    MIDDLE_FINGER_MCP = 9
    MIDDLE_FINGER_PIP = 10
    MIDDLE_FINGER_DIP = 11
    MIDDLE_FINGER_TIP = 12
    RING_FINGER_MCP = 13
    RING_FINGER_PIP = 14
    RING_FINGER_DIP = 15
    RING_FINGER_TIP = 16
    PINKY_MCP = 17
    PINKY_PIP = 18
    PINKY_DIP = 19
    PINKY_TIP = 20


@dataclass
class HandsResults:
    """Each list has an item for each hand, in the same order. With no hand, all are None."""

    multi_hand_landmarks: list[Message] | None
    multi_hand_world_landmarks: list[Message] | None
    multi_handedness: list[Message] | None


class Hands(Solution):
    """Finds hands. It names them Left and Right as if the picture were mirrored, as a selfie is.

    Args:
        static_image_mode: Whether the pictures are unrelated, and not the frames of a video.
        max_num_hands: The most hands to find.
        model_complexity: 0 for the lite models, or 1 for the full ones.
        min_detection_confidence: The score that a new palm needs.
        min_tracking_confidence: The score that a hand needs to be reported and followed.
    """

    def __init__(
        self,
        static_image_mode: bool = False,
        max_num_hands: int = 2,
        model_complexity: int = 1,
        min_detection_confidence: float = 0.5,
        min_tracking_confidence: float = 0.5,
    ) -> None:
        size = choose("model_complexity", model_complexity, ["lite", "full"])
        options = tracker_options("hands", min_detection_confidence, min_tracking_confidence) | {
            "hands.detector.model_path": f"{MODELS}/palm_detection/palm_detection_{size}.tflite",
            "hands.landmarks.model_path": f"{MODELS}/hand_landmark/hand_landmark_{size}.tflite",
        }
        side_packets = {
            "num_hands": count("max_num_hands", max_num_hands),
            "tracks": not static_image_mode,
            "mirrored": True,
        }
        super().__init__("hands", options=options, side_packets=side_packets)

    def process(self, image: ArrayLike) -> HandsResults:
        """Finds the hands in an H x W x 3 array of uint8 RGB."""
        return HandsResults(**self._run(image))
