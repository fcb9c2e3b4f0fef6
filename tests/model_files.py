"""Writes small .tflite files, and the metadata in them."""

from typing import Any

import flatbuffers  # type: ignore[import-untyped]
import numpy as np


def ints(*values: int) -> Any:
    return np.array(values, np.int32)


def pack(builder: Any, value: Any) -> Any:
    if isinstance(value, str | bytes):
        return builder.CreateString(value)
    if isinstance(value, np.ndarray):
        return builder.CreateNumpyVector(value)
    if isinstance(value, list):
        items = [pack(builder, item) for item in value]
        builder.StartVector(4, len(items), 4)
        for item in reversed(items):
            builder.PrependUOffsetTRelative(item)
        return builder.EndVector()
    number = int | float | np.uint64
    offsets = {k: pack(builder, v) for k, v in value.items() if not isinstance(v, number)}
    builder.StartObject(16)
    for field, item in value.items():
        if field in offsets:
            builder.PrependUOffsetTRelativeSlot(field, offsets[field], 0)
        elif isinstance(item, np.uint64):
            builder.PrependUint64Slot(field, int(item), None)
        elif isinstance(item, float):
            builder.PrependFloat32Slot(field, item, None)
        else:
            builder.PrependInt32Slot(field, item, None)  # Serves for a byte too.
    return builder.EndObject()


def flat(root: Any, identifier: bytes) -> bytes:
    """A FlatBuffer. A table is given as {field number: value}, by the format's schema."""
    builder = flatbuffers.Builder()
    builder.Finish(pack(builder, root), file_identifier=identifier)
    return bytes(builder.Output())


def stand_in_mesh() -> bytes:
    """The tasks' face model is not in MediaPipe's wheel. This one always answers with a ring."""
    # Each output is the sum of a constant with itself. The eyes' corners, 33 and 263, are level.
    angles = np.interp(range(478), [0, 33, 263, 477], [3, np.pi, 2 * np.pi, 9.2])
    ring = np.stack([128 + 80 * np.cos(angles), 128 + 80 * np.sin(angles), 0 * angles], 1)
    buffers: Any = [{}, *({0: (v / 2).astype(np.float32).tobytes()} for v in (ring, np.array([2])))]
    tensors: Any = [{0: ints(1, 256, 256, 3)}]
    tensors += [{0: ints(n), 2: b} for n, b in [(1434, 1), (1, 2), (1434, 0), (1, 0)]]
    sums = [{1: ints(i, i), 2: ints(i + 2)} for i in (1, 2)]
    graph = {0: tensors, 1: ints(0), 2: ints(3, 4), 3: sums}
    return flat({0: 3, 1: [{}], 2: [graph], 4: buffers}, b"TFL3")
