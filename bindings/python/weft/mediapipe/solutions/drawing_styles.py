"""MediaPipe's usual colours and sizes for `draw_landmarks`. Each call gives new objects."""

from . import face_mesh_connections as face
from . import hands_connections as hand
from ._pairs import Pair
from .drawing_utils import WHITE_COLOR, DrawingSpec
from .hands import HandLandmark
from .pose import PoseLandmark

_Color = tuple[int, int, int]

# All are BGR.
_GREY = (128, 128, 128)
_RED = (48, 48, 255)
_ORANGE = (0, 138, 255)
_CREAM = (180, 229, 255)
_YELLOW = (0, 204, 255)
_GREEN = (48, 255, 48)
_MINT = (192, 255, 48)
_CYAN = (231, 217, 0)
_BLUE = (192, 101, 21)
_PURPLE = (128, 64, 128)
_PINK = (192, 48, 255)

_FINGERS = {
    hand.HAND_THUMB_CONNECTIONS: _CREAM,
    hand.HAND_INDEX_FINGER_CONNECTIONS: _PURPLE,
    hand.HAND_MIDDLE_FINGER_CONNECTIONS: _YELLOW,
    hand.HAND_RING_FINGER_CONNECTIONS: _GREEN,
    hand.HAND_PINKY_FINGER_CONNECTIONS: _BLUE,
}


def _styled(parts: dict[frozenset[Pair], _Color], thickness: int = 2) -> dict[Pair, DrawingSpec]:
    return {pair: DrawingSpec(color, thickness) for part, color in parts.items() for pair in part}


def get_default_hand_landmarks_style() -> dict[int, DrawingSpec]:
    """Gives filled dots: red on the palm, and in a colour of its own along each finger."""
    colors = {end: color for finger, color in _FINGERS.items() for _, end in finger}
    return {point: DrawingSpec(colors.get(point, _RED), -1, 5) for point in HandLandmark}


def get_default_hand_connections_style() -> dict[Pair, DrawingSpec]:
    """Gives lines that are grey on the palm, and in a colour of its own along each finger."""
    return _styled({hand.HAND_PALM_CONNECTIONS: _GREY}, thickness=3) | _styled(_FINGERS)


def get_default_pose_landmarks_style() -> dict[int, DrawingSpec]:
    """Gives dots that are orange on the person's left, and cyan on the right."""
    return {
        point: DrawingSpec(
            _ORANGE if "LEFT" in point.name else _CYAN if "RIGHT" in point.name else WHITE_COLOR
        )
        for point in PoseLandmark
    }


def get_default_face_mesh_tesselation_style() -> DrawingSpec:
    """Gives thin grey lines."""
    return DrawingSpec(_GREY, thickness=1)


def get_default_face_mesh_contours_style(i: int = 0) -> dict[Pair, DrawingSpec]:
    """Gives lines for FACEMESH_CONTOURS. Style 1 has more colours, and covers FACEMESH_NOSE."""
    parts = {
        face.FACEMESH_FACE_OVAL | face.FACEMESH_LIPS: WHITE_COLOR,
        face.FACEMESH_LEFT_EYE | face.FACEMESH_LEFT_EYEBROW: _GREEN,
        face.FACEMESH_RIGHT_EYE | face.FACEMESH_RIGHT_EYEBROW: _RED,
    }
    if i == 1:
        parts |= {
            face.FACEMESH_LIPS: _BLUE,
            face.FACEMESH_NOSE: _YELLOW,
            face.FACEMESH_LEFT_EYE: _MINT,
            face.FACEMESH_RIGHT_EYE: _PINK,
        }
    return _styled(parts)


def get_default_face_mesh_iris_connections_style() -> dict[Pair, DrawingSpec]:
    """Gives lines that are green around the person's left iris, and red around the right."""
    return _styled({face.FACEMESH_LEFT_IRIS: _GREEN, face.FACEMESH_RIGHT_IRIS: _RED})
