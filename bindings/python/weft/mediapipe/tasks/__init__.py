"""MediaPipe's Tasks API. Scripts reach it both here and in the subpackage `python`."""

from weft.mediapipe.tasks import python
from weft.mediapipe.tasks.python import BaseOptions, components, vision

__all__ = ["BaseOptions", "components", "python", "vision"]
