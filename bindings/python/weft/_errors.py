"""Weft's exceptions."""

import errno
import os
from typing import Any


class Error(RuntimeError):
    """An error from Weft.

    It is also a ValueError for a bad argument, a FileNotFoundError for a missing file, and a
    TimeoutError for a wait that ran out of time.
    """

    code: str = "UNKNOWN"
    """The name of the status code, such as "INVALID_ARGUMENT"."""

    def __reduce__(self) -> tuple[Any, ...]:
        return make_error, (self.code, str(self))


class ArgumentError(Error, ValueError):
    """A value, a name or a graph that Weft cannot take."""

    code = "INVALID_ARGUMENT"


class StateError(Error, ValueError):
    """A call that comes at the wrong time. As for Python's closed files, it is a ValueError."""

    code = "FAILED_PRECONDITION"


class MissingFileError(Error, FileNotFoundError):
    """A graph, a model or another file is not there."""


class TimedOutError(Error, TimeoutError):
    """A wait ran out of time. The message says what the graph is waiting for."""


# NOT_FOUND is also the code for a stream or a node that the graph lacks.
_SIGNS_OF_A_MISSING_FILE = (os.strerror(errno.ENOENT), 'resource "', "is not a folder")
_CLASSES = {
    "INVALID_ARGUMENT": ArgumentError,
    "NOT_FOUND": ArgumentError,
    "OUT_OF_RANGE": ArgumentError,
    "FAILED_PRECONDITION": StateError,
    "DEADLINE_EXCEEDED": TimedOutError,
}


def make_error(code: str, message: str) -> Error:
    """The exception for a status."""
    is_file = code == "NOT_FOUND" and any(sign in message for sign in _SIGNS_OF_A_MISSING_FILE)
    error = MissingFileError(message) if is_file else _CLASSES.get(code, Error)(message)
    error.code = code
    return error
