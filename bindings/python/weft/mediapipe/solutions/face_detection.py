"""Finds faces, each with a box and six keypoints."""

from dataclasses import dataclass
from enum import IntEnum

from numpy.typing import ArrayLike

from weft import Message

from ._solution import Solution, choose, confidence


class FaceKeyPoint(IntEnum):
    """The index of each of a face's keypoints. Left and right are the person's own."""

    RIGHT_EYE = 0
    LEFT_EYE = 1
    NOSE_TIP = 2
    MOUTH_CENTER = 3
    RIGHT_EAR_TRAGION = 4
    LEFT_EAR_TRAGION = 5


def get_key_point(detection: Message | None, key_point_enum: FaceKeyPoint) -> Message | None:
    """Gives one keypoint of a face, in fractions of the picture, or None if there is no face."""
    if detection is None:
        return None
    keypoint: Message = detection.location_data.relative_keypoints[key_point_enum]
    return keypoint


@dataclass
class FaceDetectionResults:
    """The list has an item for each face, the likeliest first. With no face, it is None."""

    detections: list[Message] | None


class FaceDetection(Solution):
    """Finds the faces in each picture afresh.

    Args:
        min_detection_confidence: The score that a face needs. With model 1, a value from 0.5 to
            0.6 counts as 0.6.
        model_selection: 0 for faces within about two metres, or 1 for those within about five.
    """

    def __init__(self, min_detection_confidence: float = 0.5, model_selection: int = 0) -> None:
        graph = choose("model_selection", model_selection, ["near_faces", "far_faces"])
        min_score = confidence("min_detection_confidence", min_detection_confidence)
        if model_selection == 1 and min_score >= 0.5:
            min_score = max(min_score, 0.6)  # MediaPipe uses 0.6 here, whatever it is asked for.
        super().__init__(graph, options={"faces.min_score": min_score}, side_packets={})

    def process(self, image: ArrayLike) -> FaceDetectionResults:
        """Finds the faces in an H x W x 3 array of uint8 RGB."""
        return FaceDetectionResults(self._run(image)["detections"] or None)
