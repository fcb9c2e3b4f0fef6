"""The part of `mediapipe.framework` that scripts use: the types of results."""

from . import formats

__all__ = ["formats"]
