"""Finds hands as HandLandmarker does, and the gesture of each."""

from dataclasses import dataclass, field

from ..components.containers import Category, Landmark, NormalizedLandmark
from ..components.processors import ClassifierOptions
from .core.answer import Answer
from .core.vision_task import TaskOptions, VisionTask


@dataclass
class GestureRecognizerResult:
    """Each list has an item for each hand.

    Its item in `gestures` has one category, such as "Thumb_Up" or "None". The item is empty if the
    options rule out every gesture.
    """

    gestures: list[list[Category]]
    handedness: list[list[Category]]
    hand_landmarks: list[list[NormalizedLandmark]]
    hand_world_landmarks: list[list[Landmark]]


@dataclass
class GestureRecognizerOptions(TaskOptions[GestureRecognizerResult]):
    """A HandLandmarker's options, and which of the built-in and the custom gestures count."""

    num_hands: int = 1
    min_hand_detection_confidence: float = 0.5
    min_hand_presence_confidence: float = 0.5
    min_tracking_confidence: float = 0.5
    canned_gesture_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)
    custom_gesture_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)
    smooth_landmarks: bool = False

    # The spellings of MediaPipe 1.5.0.
    canned_gestures_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)
    custom_gestures_classifier_options: ClassifierOptions = field(default_factory=ClassifierOptions)


_Task = VisionTask[GestureRecognizerOptions, GestureRecognizerResult]


class GestureRecognizer(_Task):
    """Finds hands as HandLandmarker does, and the gesture of each."""

    _name = "gesture_recognizer"
    _options_type = GestureRecognizerOptions

    recognize = _Task._run_image
    recognize_for_video = _Task._run_video
    recognize_async = _Task._run_live

    @staticmethod
    def _read(answer: Answer) -> GestureRecognizerResult:
        return GestureRecognizerResult(
            answer.categories("gestures"),
            answer.categories("handedness"),
            answer.landmarks("landmarks", NormalizedLandmark),
            answer.landmarks("world_landmarks", Landmark),
        )
