"""Finds and tracks the landmarks of one person's body, face and hands."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from weft import Message

from ._body import body_results, body_settings
from ._solution import Solution
from .face_mesh_connections import FACEMESH_CONTOURS, FACEMESH_TESSELATION
from .hands import HAND_CONNECTIONS, HandLandmark
from .pose import POSE_CONNECTIONS, PoseLandmark, PoseResults

__all__ = [
    "FACEMESH_CONTOURS",
    "FACEMESH_TESSELATION",
    "HAND_CONNECTIONS",
    "POSE_CONNECTIONS",
    "HandLandmark",
    "Holistic",
    "HolisticResults",
    "PoseLandmark",
]


@dataclass
class HolisticResults(PoseResults):
    """A part that is not found is None. Left and right are the person's own, unless mirrored."""

    face_landmarks: Message | None
    left_hand_landmarks: Message | None
    right_hand_landmarks: Message | None


class Holistic(Solution):
    """Finds a pose as `Pose` does, with the same arguments, and from it the face and the hands.

    Args:
        refine_face_landmarks: Whether to refine the eyes and the lips, and to add the irises.
    """

    def __init__(
        self,
        static_image_mode: bool = False,
        model_complexity: int = 1,
        smooth_landmarks: bool = True,
        enable_segmentation: bool = False,
        smooth_segmentation: bool = True,
        refine_face_landmarks: bool = False,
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
        # MediaPipe's solution moves a new face's region upwards, which its task does not.
        options["head__widen.shift_y"] = -0.1
        super().__init__(
            "holistic",
            options=options,
            side_packets=side_packets,
            subgraphs=["pose"] if refine_face_landmarks else ["pose", "plain_face_landmarks"],
        )

    def process(self, image: ArrayLike) -> HolisticResults:
        """Finds the person in an H x W x 3 array of uint8 RGB."""
        return HolisticResults(**body_results(self._run(image)))
