"""Finds and tracks the 468 or 478 landmarks of each face."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from weft import Message

from ._solution import Solution, count, tracker_options
from .face_mesh_connections import *  # noqa: F403

FACEMESH_NUM_LANDMARKS = 468
FACEMESH_NUM_LANDMARKS_WITH_IRISES = 478


@dataclass
class FaceMeshResults:
    """The list has an item for each face. With no face, it is None."""

    multi_face_landmarks: list[Message] | None


class FaceMesh(Solution):
    """Finds the landmarks of faces within about two metres of the camera.

    Args:
        static_image_mode: Whether the pictures are unrelated, and not the frames of a video.
        max_num_faces: The most faces to find.
        refine_landmarks: Whether to refine the eyes and the lips, and to add the irises.
        min_detection_confidence: The score that a new face needs.
        min_tracking_confidence: The score that a face needs to be reported and followed.
    """

    def __init__(
        self,
        static_image_mode: bool = False,
        max_num_faces: int = 1,
        refine_landmarks: bool = False,
        min_detection_confidence: float = 0.5,
        min_tracking_confidence: float = 0.5,
    ) -> None:
        super().__init__(
            "face_mesh",
            options=tracker_options("faces", min_detection_confidence, min_tracking_confidence),
            side_packets={
                "num_faces": count("max_num_faces", max_num_faces),
                "tracks": not static_image_mode,
            },
            subgraphs=[] if refine_landmarks else ["plain_face_landmarks"],
        )

    def process(self, image: ArrayLike) -> FaceMeshResults:
        """Finds the faces in an H x W x 3 array of uint8 RGB."""
        return FaceMeshResults(**self._run(image))
