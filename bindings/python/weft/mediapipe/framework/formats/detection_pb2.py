"""Detected things, each with scores and a location."""

from weft._message import message_class

Detection = message_class("mediapipe.Detection")
DetectionList = message_class("mediapipe.DetectionList")
