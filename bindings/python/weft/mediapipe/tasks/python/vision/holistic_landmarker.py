"""Finds the pose, the face and both hands of one person."""

from dataclasses import dataclass

from weft.mediapipe._image import Image

from ..components.containers import Category, Landmark, NormalizedLandmark
from .core.answer import Answer, categories_of, points_of
from .core.vision_task import DetectingTask, TaskOptions


@dataclass
class HolisticLandmarkerResult:
    """The landmarks of a part that was not found are an empty list.

    The last two fields are None unless the options ask for them and their part is found.
    """

    face_landmarks: list[NormalizedLandmark]
    pose_landmarks: list[NormalizedLandmark]
    pose_world_landmarks: list[Landmark]
    left_hand_landmarks: list[NormalizedLandmark]
    left_hand_world_landmarks: list[Landmark]
    right_hand_landmarks: list[NormalizedLandmark]
    right_hand_world_landmarks: list[Landmark]
    face_blendshapes: list[Category] | None = None
    segmentation_mask: Image | None = None


@dataclass
class HolisticLandmarkerOptions(TaskOptions[HolisticLandmarkerResult]):
    """The options of a HolisticLandmarker. `smooth_landmarks` steadies a video's pose and mask."""

    min_face_detection_confidence: float = 0.5
    min_face_suppression_threshold: float = 0.5
    min_face_presence_confidence: float = 0.5
    min_pose_detection_confidence: float = 0.5
    min_pose_suppression_threshold: float = 0.5
    min_pose_presence_confidence: float = 0.5
    min_hand_landmarks_confidence: float = 0.5
    output_face_blendshapes: bool = False
    output_pose_segmentation_masks: bool = False
    smooth_landmarks: bool = True

    # The spellings of MediaPipe 0.10.21.
    min_face_landmarks_confidence: float = 0.5
    min_pose_landmarks_confidence: float = 0.5
    output_segmentation_mask: bool = False


class HolisticLandmarker(DetectingTask[HolisticLandmarkerOptions, HolisticLandmarkerResult]):
    """Finds the pose, the face and both hands of one person."""

    _name = "holistic_landmarker"
    _options_type = HolisticLandmarkerOptions

    @staticmethod
    def _read(answer: Answer) -> HolisticLandmarkerResult:
        part = answer.streams.get
        blendshapes = part("blendshapes")
        return HolisticLandmarkerResult(
            points_of(part("face_landmarks"), NormalizedLandmark),
            points_of(part("pose_landmarks"), NormalizedLandmark),
            points_of(part("pose_world_landmarks"), Landmark),
            points_of(part("left_hand_landmarks"), NormalizedLandmark),
            points_of(part("left_hand_world_landmarks"), Landmark),
            points_of(part("right_hand_landmarks"), NormalizedLandmark),
            points_of(part("right_hand_world_landmarks"), Landmark),
            None if blendshapes is None else categories_of(blendshapes),
            answer.mask("mask"),
        )
