"""MediaPipe's Tasks API. Weft has its vision tasks, and none for text or audio."""

from weft.mediapipe.tasks.python import components, core, vision
from weft.mediapipe.tasks.python.core.base_options import BaseOptions

__all__ = ["BaseOptions", "components", "core", "vision"]
