"""Which of a pose's landmarks a drawing joins."""

from ._pairs import paths

_FACE = paths("0 1 2 3 7, 0 4 5 6 8, 9 10")
_TRUNK = paths("11 12 24, 11 23 24")
_ARMS = paths("11 13 15 17 19, 15 19, 15 21, 12 14 16 18 20, 16 20, 16 22")
_LEGS = paths("23 25 27 29 31, 27 31, 24 26 28 30 32, 28 32")

POSE_CONNECTIONS = _FACE | _TRUNK | _ARMS | _LEGS
