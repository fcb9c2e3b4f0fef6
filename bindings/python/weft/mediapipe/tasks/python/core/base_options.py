"""A task's model, and where it runs."""

import enum
import os
from dataclasses import dataclass, field


@dataclass
class BaseOptions:
    """A task's model, and where it runs.

    Attributes:
        model_asset_path: A .task bundle or a .tflite model.
        model_asset_buffer: The contents of such a file. If it is set, the path is not read.
        delegate: Where the task runs. The default is the CPU.
        cpu_num_threads: It has no effect, because a model takes the cores that are idle.
    """

    class Delegate(enum.Enum):
        """GPU takes a hardware GPU if there is one, and otherwise the CPU. NPU is refused."""

        CPU = 0
        GPU = 1
        NPU = 2
        DEFAULT = 3

    model_asset_path: str | os.PathLike[str] | None = None
    model_asset_buffer: bytes | None = field(default=None, repr=False)
    delegate: Delegate | None = None
    cpu_num_threads: int | None = None
