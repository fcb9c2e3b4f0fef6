"""The rows of weft.ray as Arrow tables.

Types are declared and never inferred. A block of empty results says nothing of its type, and
Parquet files whose types differ cannot be read together.
"""

import functools
import importlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from weft._errors import ArgumentError
from weft._message import Message, message_class

FIXED = {"path": "string", "frame": "int64", "timestamp_us": "int64", "error": "string"}

# Messages take many times their size as Python objects, so only so many rows are converted at once.
_ROWS_AT_ONCE = 256


def _arrow() -> Any:
    return importlib.import_module("pyarrow")


@functools.cache
def message_type(type_name: str) -> Any:
    """The Arrow type of a message such as "mediapipe.NormalizedRect": a struct of its fields."""
    pa = _arrow()
    members = []
    for field in message_class(type_name)._fields.values():
        if field.kind == "message":
            kind = message_type(field.message_type)
        else:
            kind = pa.type_for_alias("int32" if field.kind == "enum" else field.kind)
        members.append((field.name, pa.list_(kind) if field.is_repeated else kind))
    return pa.struct(members)


def array_type(dtype: npt.DTypeLike) -> Any:
    """The Arrow type of a picture or a tensor: its `shape`, and its `values` in row-major order."""
    pa = _arrow()
    element = pa.from_numpy_dtype(np.dtype(dtype))
    return pa.struct([("shape", pa.list_(pa.int32())), ("values", pa.large_list(element))])


def _usual_type(name: str) -> Any:
    """That of a stream of the tasks or the ready graphs."""
    pa = _arrow()
    if name.endswith(("landmarks", "poses")):  # A LandmarkList has the same fields.
        return pa.list_(message_type("mediapipe.NormalizedLandmarkList"))
    if name in ("detections", "faces"):
        return pa.list_(message_type("mediapipe.Detection"))
    if name in ("blendshapes", "classes", "gestures", "handedness"):
        return pa.list_(message_type("mediapipe.ClassificationList"))
    if name in ("confidence_masks", "masks", "matrices"):
        return pa.list_(array_type(np.float32))
    others = {
        "category_mask": array_type(np.uint8),
        "coverage": pa.float32(),
        "embedding": pa.list_(pa.float32()),
        "embeddings": pa.list_(pa.list_(pa.float32())),
        "ids": pa.list_(pa.int32()),
        "mask": array_type(np.float32),
        "out": array_type(np.uint8),
        "strength": pa.float32(),
    }
    if name not in others:
        raise ArgumentError(f"give the Arrow type of {name!r}, as in outputs={{{name!r}: TYPE}}")
    return others[name]


def schema_for(outputs: Iterable[str] | Mapping[str, Any]) -> Any:
    """An output with no type, or with None, gets its usual one."""
    types = dict(outputs) if isinstance(outputs, Mapping) else dict.fromkeys(outputs)
    for name, kind in types.items():
        if name in FIXED:
            raise ArgumentError(f"an output cannot be named {name!r}, since every row has that")
        types[name] = _usual_type(name) if kind is None else kind
    return _arrow().schema(FIXED | types)


def table_of(rows: Sequence[Mapping[str, Any]], schema: Any, others: Any) -> Any:
    """`others` is a table of one row, which is repeated beside the rows."""
    pa = _arrow()
    parts = [rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE)]
    columns = [pa.chunked_array([_column(part, field) for part in parts]) for field in schema]
    table = pa.table(columns, schema=schema)
    for name, column in zip(others.column_names, others.columns, strict=True):
        if name in schema.names:
            raise ArgumentError(f"the dataset already has a column {name!r}; rename it")
        table = table.append_column(name, column.take(np.zeros(len(rows), np.int64)))
    return table


def _column(rows: Sequence[Mapping[str, Any]], field: Any) -> Any:
    try:
        return _arrow().array([_plain(row[field.name], field.type) for row in rows], field.type)
    except (TypeError, ValueError) as error:
        raise ArgumentError(
            f"{field.name!r} does not fit its column's type, so give another in outputs: {error}"
        ) from None


def _plain(value: Any, kind: Any) -> Any:
    """Arrow would silently drop the fields that a struct lacks, so they are checked here."""
    is_list = hasattr(kind, "value_type")
    if isinstance(value, list) and is_list:
        return [_plain(item, kind.value_type) for item in value]
    if isinstance(value, Message):
        if is_list:
            return _plain([value], kind)
        if kind != message_type(value.type_name):
            raise TypeError(f"it holds a {value.type_name}")
        return value.to_dict()
    if isinstance(value, np.ndarray) and not is_list:
        if kind != array_type(value.dtype):
            raise TypeError(f"it holds an array of {value.dtype}")
        return {"shape": value.shape, "values": value.ravel()}
    return value
