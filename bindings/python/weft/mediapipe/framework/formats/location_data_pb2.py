"""Where a detection is: its box and its keypoints."""

from enum import IntEnum
from typing import Any

from weft._message import message_class

Format = IntEnum("Format", "GLOBAL BOUNDING_BOX RELATIVE_BOUNDING_BOX MASK", start=0)

LocationData: Any = message_class("mediapipe.LocationData")
LocationData.Format = Format
for _format in Format:
    setattr(LocationData, _format.name, _format.value)
for _part in ("BoundingBox", "RelativeBoundingBox", "RelativeKeypoint"):
    setattr(LocationData, _part, message_class(f"mediapipe.LocationData.{_part}"))
