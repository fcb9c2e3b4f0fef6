"""Finds and tracks the 33 landmarks of one person's body."""

from dataclasses import dataclass
from enum import IntEnum

from numpy.typing import ArrayLike

from weft import Message

from ._body import body_results, body_settings
from ._solution import Mask, Solution
from .pose_connections import POSE_CONNECTIONS

__all__ = ["POSE_CONNECTIONS", "Pose", "PoseLandmark", "PoseResults"]


class PoseLandmark(IntEnum):
    """The index of each of a pose's landmarks. Left and right are the person's own."""

    NOSE = 0
    LEFT_EYE_INNER = 1
    LEFT_EYE = 2
    LEFT_EYE_OUTER = 3
    RIGHT_EYE_INNER = 4
    RIGHT_EYE = 5
    RIGHT_EYE_OUTER = 6
    LEFT_EAR = 7
    RIGHT_EAR = 8
    MOUTH_LEFT = 9
    MOUTH_RIGHT = 10
    LEFT_SHOULDER = 11
    RIGHT_SHOULDER = 12
    LEFT_ELBOW = 13
    RIGHT_ELBOW = 14
    LEFT_WRIST = 15
    RIGHT_WRIST = 16
    LEFT_PINKY = 17
    RIGHT_PINKY = 18
    LEFT_INDEX = 19
    RIGHT_INDEX = 20
    LEFT_THUMB = 21
    RIGHT_THUMB = 22
    LEFT_HIP = 23
    RIGHT_HIP = 24
    LEFT_KNEE = 25
    RIGHT_KNEE = 26
    LEFT_ANKLE = 27
    RIGHT_ANKLE = 28
    LEFT_HEEL = 29
    RIGHT_HEEL = 30
    LEFT_FOOT_INDEX = 31
    RIGHT_FOOT_INDEX = 32


@dataclass
class PoseResults:
    """With nobody in view, every field is None. The mask also needs `enable_segmentation`."""

    pose_landmarks: Message | None
    pose_world_landmarks: Message | None
    segmentation_mask: Mask | None


class Pose(Solution):
    """Finds the pose of the most prominent person whose face is in view.

    Args:
        static_image_mode: Whether the pictures are unrelated, and not the frames of a video.
        model_complexity: 0, 1 or 2, for the lite, full or heavy model. Weft fetches only the full
            one. For the others, an error says where to get the file and where to put it.
        smooth_landmarks: Whether to smooth the landmarks of a video over time.
        enable_segmentation: Whether to make a mask of the person.
        smooth_segmentation: It has no effect, as in MediaPipe 0.10.21.
        min_detection_confidence: The score that a new person needs.
        min_tracking_confidence: The score that a pose needs to be reported and followed.
    """

    def __init__(
        self,
        static_image_mode: bool = False,
        model_complexity: int = 1,
        smooth_landmarks: bool = True,
        enable_segmentation: bool = False,
        smooth_segmentation: bool = True,
        min_detection_confidence: float = 0.5,
        min_tracking_confidence: float = 0.5,
    ) -> None:
        options, side_packets = body_settings(
            static_image_mode,
            model_complexity,
            smooth_landmarks,
            enable_segmentation,
            min_detection_confidence,
            min_tracking_confidence,
        )
        super().__init__("pose", options=options, side_packets=side_packets)

    def process(self, image: ArrayLike) -> PoseResults:
        """Finds the pose in an H x W x 3 array of uint8 RGB."""
        return PoseResults(**body_results(self._run(image)))
