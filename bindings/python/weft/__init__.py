"""Weft runs graphs and vision tasks on the CPU and on GPUs.

import numpy as np
import weft

with weft.Graph("hand_tracking") as graph:
    for hand in graph.process({"in": pixels})["landmarks"] or []:
        print(np.asarray(hand))
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from weft import _errors, _message, _native, _tensor
from weft._calculator import Calculator
from weft._errors import Error
from weft._graph import Graph, Poller
from weft._message import Message
from weft._task import Results, Task
from weft._tensor import Tensor
from weft._yuv import from_yuv, from_yuv_planes

__all__ = [
    "Calculator",
    "Error",
    "Graph",
    "Message",
    "Poller",
    "Results",
    "Task",
    "Tensor",
    "fetch",
    "from_yuv",
    "from_yuv_planes",
]
__version__: str = _native.version()

_native.connect(
    _errors.make_error,
    _tensor.describe_array,
    _tensor.make_tensor,
    _message.message_class,
    Message,
    (bool, np.bool_),
)

if TYPE_CHECKING:
    from weft._fetch import fetch
else:

    def __getattr__(name: str) -> Any:
        # Most programs never download anything, and so need not import the code for it.
        if name == "fetch":
            from weft._fetch import fetch

            return fetch
        raise AttributeError(f"module 'weft' has no attribute {name!r}")
