"""MediaPipe's longer name for the solutions: `mediapipe.python.solutions`."""

import sys

from .. import solutions

__all__ = ["solutions"]

# Both names must give the same modules, or a script would have two of each class and enum.
sys.modules[f"{__name__}.solutions"] = solutions
sys.modules.update({f"{__name__}.solutions.{n}": getattr(solutions, n) for n in solutions.__all__})
