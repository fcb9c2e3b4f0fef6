"""Landmarks. The normalized ones are in fractions of the picture, and the others in metres."""

from weft._message import message_class

Landmark = message_class("mediapipe.Landmark")
LandmarkList = message_class("mediapipe.LandmarkList")
NormalizedLandmark = message_class("mediapipe.NormalizedLandmark")
NormalizedLandmarkList = message_class("mediapipe.NormalizedLandmarkList")
