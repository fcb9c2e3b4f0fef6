"""The parts of the tasks' results and options."""

from weft.mediapipe.tasks.python.components import containers, processors

__all__ = ["containers", "processors"]
