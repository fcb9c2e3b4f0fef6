"""The three ways to run a task."""

import enum


class VisionTaskRunningMode(enum.Enum):
    """Whether a task takes unrelated pictures, the frames of a video, or those of a camera."""

    IMAGE = "IMAGE"
    VIDEO = "VIDEO"
    LIVE_STREAM = "LIVE_STREAM"
