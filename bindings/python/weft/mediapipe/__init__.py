"""MediaPipe's Python API, on Weft. A script switches with `import weft.mediapipe as mp`."""

import importlib
from typing import TYPE_CHECKING

from weft import __version__
from weft.mediapipe._image import Image, ImageFormat

__all__ = ["Image", "ImageFormat", "__version__", "framework", "python", "solutions", "tasks"]

if TYPE_CHECKING:
    from weft.mediapipe import framework, python, solutions, tasks
else:

    def __getattr__(name):
        """Imports a subpackage on first use, since few scripts need them all."""
        if name in __all__:
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
