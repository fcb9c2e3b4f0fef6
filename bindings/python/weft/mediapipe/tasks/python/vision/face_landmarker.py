"""Finds 478 landmarks on each face, its expression and the pose of the head."""

from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

from weft.mediapipe.solutions import face_mesh_connections as pairs

from ..components.containers import Category, NormalizedLandmark
from .core.answer import Answer
from .core.connections import Connection, chained
from .core.vision_task import DetectingTask, TaskOptions


class FaceLandmarksConnections:
    """Which of a face's landmarks a drawing joins. Left and right are the person's own."""

    Connection = Connection

    FACE_LANDMARKS_LIPS = chained(pairs.FACEMESH_LIPS)
    FACE_LANDMARKS_LEFT_EYE = chained(pairs.FACEMESH_LEFT_EYE)
    FACE_LANDMARKS_LEFT_EYEBROW = chained(pairs.FACEMESH_LEFT_EYEBROW)
    FACE_LANDMARKS_LEFT_IRIS = chained(pairs.FACEMESH_LEFT_IRIS)
    FACE_LANDMARKS_RIGHT_EYE = chained(pairs.FACEMESH_RIGHT_EYE)
    FACE_LANDMARKS_RIGHT_EYEBROW = chained(pairs.FACEMESH_RIGHT_EYEBROW)
    FACE_LANDMARKS_RIGHT_IRIS = chained(pairs.FACEMESH_RIGHT_IRIS)
    FACE_LANDMARKS_FACE_OVAL = chained(pairs.FACEMESH_FACE_OVAL)
    FACE_LANDMARKS_NOSE = chained(pairs.FACEMESH_NOSE)
    FACE_LANDMARKS_CONTOURS = chained(pairs.FACEMESH_CONTOURS)
    FACE_LANDMARKS_TESSELATION = chained(pairs.FACEMESH_TESSELATION)


@dataclass
class FaceLandmarkerResult:
    """Each list has an item for each face. The last two are empty unless the options ask for them.

    Attributes:
        face_landmarks: 478 points.
        face_blendshapes: 52 scores, such as that of "jawOpen".
        facial_transformation_matrixes: A 4 x 4 matrix that moves an average face to where this one
            is, in centimetres from the camera.
    """

    face_landmarks: list[list[NormalizedLandmark]]
    face_blendshapes: list[list[Category]]
    facial_transformation_matrixes: list[npt.NDArray[np.float64]]


@dataclass
class FaceLandmarkerOptions(TaskOptions[FaceLandmarkerResult]):
    """If `smooth_landmarks` is None, a video's landmarks are smoothed only if `num_faces` is 1."""

    num_faces: int = 1
    min_face_detection_confidence: float = 0.5
    min_face_presence_confidence: float = 0.5
    min_tracking_confidence: float = 0.5
    output_face_blendshapes: bool = False
    output_facial_transformation_matrixes: bool = False
    smooth_landmarks: bool | None = None


class FaceLandmarker(DetectingTask[FaceLandmarkerOptions, FaceLandmarkerResult]):
    """Finds 478 landmarks on each face, its expression and the pose of the head."""

    _name = "face_landmarker"
    _options_type = FaceLandmarkerOptions

    @staticmethod
    def _read(answer: Answer) -> FaceLandmarkerResult:
        return FaceLandmarkerResult(
            answer.landmarks("landmarks", NormalizedLandmark),
            answer.categories("blendshapes"),
            [np.array(matrix, np.float64) for matrix in answer.items("matrices")],
        )
