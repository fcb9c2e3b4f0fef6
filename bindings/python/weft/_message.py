"""Protocol buffers, without the protobuf package."""

import functools
import importlib
import numbers
import operator
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np
import numpy.typing as npt

from weft import _native
from weft._errors import ArgumentError

_LANDMARK_LISTS = ("mediapipe.LandmarkList", "mediapipe.NormalizedLandmarkList")


class _Field(NamedTuple):
    name: str
    kind: str  # Such as "float", "int32", "enum" or "message".
    message_type: str
    is_repeated: bool
    default: Any

    def checked(self, value: Any) -> Any:
        """One value of the field, as a plain Python value."""
        if self.kind == "message":
            if isinstance(value, Mapping):
                return Message(self.message_type, **value)
            if isinstance(value, Message) and value.type_name == self.message_type:
                return value
        elif self.kind == "string":
            if isinstance(value, str | bytes):
                return value
        elif self.kind == "bool":
            if isinstance(value, int | np.bool_):
                return bool(value)
        elif self.kind in ("float", "double"):
            if isinstance(value, numbers.Real):
                return float(value)
        elif isinstance(value, numbers.Integral):
            return operator.index(value)
        raise TypeError(f"{self.name} takes {self.message_type or self.kind}, not {value!r}")

    def listed(self, values: Iterable[Any] = ()) -> list[Any]:
        """The list that holds a repeated field's values, which are not checked."""
        if self.kind != "message":
            return list(values)
        messages = _Messages(values)
        messages._field = self
        return messages


class _Messages(list["Message"]):
    """A repeated field of messages. As in protobuf, `append` and `extend` add copies."""

    _field: _Field

    def add(self, **fields: Any) -> "Message":
        """Adds a new message, and gives it."""
        super().append(Message(self._field.message_type, **fields))
        return self[-1]

    def append(self, message: "Message") -> None:
        self.extend([message])

    def extend(self, messages: Iterable["Message"]) -> None:
        super().extend([self._field.checked(message).__copy__() for message in messages])


class Message:
    """A message, such as a list of landmarks or a detection. Its fields are attributes.

    `Message("mediapipe.NormalizedRect", x_center=0.5)` makes one. A field that is not set reads as
    its default, a repeated field is a list, and an enum is an int. `np.asarray` of a list of
    landmarks is [N, 3] float32.
    """

    # The fields that are set are in the instance's dictionary, where they are quickest to read.

    type_name: ClassVar[str]
    """The full name of the message's type."""

    _fields: ClassVar[dict[str, _Field]]
    _message_fields: ClassVar[list[_Field]]
    _serialized: bytes | None = None  # In place of the fields, until one is needed.
    _is_placeholder = False  # It was made by reading a field that is not set.

    def __new__(cls, type_name: str = "", /, **fields: Any) -> "Message":
        return object.__new__(message_class(type_name) if cls is Message else cls)

    def __init__(self, type_name: str = "", /, **fields: Any) -> None:
        for name, value in fields.items():
            self._field(name)
            if value is not None:
                setattr(self, name, value)

    @classmethod
    def FromString(cls, serialized: bytes, type_name: str = "") -> "Message":
        """Parses what SerializeToString gave. Only the class Message itself needs `type_name`."""
        message = cls(type_name)
        message._parse(bytes(serialized))
        return message

    def ParseFromString(self, serialized: bytes) -> int:
        """Replaces the fields with what SerializeToString gave, and gives its length."""
        self.CopyFrom(self.FromString(serialized))
        return len(serialized)

    def CopyFrom(self, other: "Message") -> None:
        """Replaces the fields with copies of those of another message of this type."""
        self._check_type_of(other)
        copied = other.__copy__().__dict__
        self.__dict__.clear()
        self.__dict__.update(copied)

    def MergeFrom(self, other: "Message") -> None:
        """Takes the fields that another message of this type has set, and appends to lists."""
        self._check_type_of(other)
        self.ParseFromString(self.SerializeToString() + other.SerializeToString())

    def ByteSize(self) -> int:
        """The length of what SerializeToString gives."""
        return len(self.SerializeToString())

    def SerializeToString(self) -> bytes:
        """The message in protobuf's binary format."""
        serialized = self._serialized
        if serialized is not None:
            return serialized
        return _native.serialize_fields(self.type_name, self.to_dict())

    def HasField(self, name: str) -> bool:
        """Whether a field is set. A repeated one is set unless it is empty."""
        field = self._field(name)
        value = self._values().get(name)
        if isinstance(value, Message) and value._is_placeholder:
            return any(map(value.HasField, value._fields))
        return bool(value) if field.is_repeated else value is not None

    def ClearField(self, name: str) -> None:
        """Makes a field read as its default again."""
        self._field(name)
        self._values().pop(name, None)

    def ListFields(self) -> list[tuple[Any, Any]]:
        """The fields that are set, for protobuf's json_format. It and DESCRIPTOR need protobuf."""
        fields = sorted(_descriptor(self.type_name).fields, key=lambda field: field.number)
        return [(field, getattr(self, field.name)) for field in fields if self.HasField(field.name)]

    def to_dict(self) -> dict[str, Any]:
        """The fields that are set, with a dictionary for each message among them."""
        values = self._values()
        result = {}
        for name, field in self._fields.items():
            if name not in values or not self.HasField(name):
                continue
            items = list(values[name]) if field.is_repeated else [values[name]]
            if field.kind == "message":
                items = [field.checked(item).to_dict() for item in items]
            result[name] = items if field.is_repeated else items[0]
        return result

    def _check_type_of(self, other: object) -> None:
        if type(other) is not type(self):
            raise TypeError(f"cannot copy a {type(other).__name__} into a {self.type_name}")

    def _field(self, name: str) -> _Field:
        if name not in self._fields:
            names = ", ".join(self._fields)
            raise ArgumentError(f"{self.type_name} has no field {name!r}; it has {names}")
        return self._fields[name]

    def _values(self) -> dict[str, Any]:
        serialized = self._serialized
        if serialized is not None:
            self._parse(serialized)
            self.__dict__.pop("_serialized", None)
        return self.__dict__

    def _parse(self, serialized: bytes) -> None:
        _native.parse_fields(self.type_name, serialized, self)
        self._replace_plain_lists()

    def _replace_plain_lists(self) -> None:
        values = self.__dict__
        for field in self._message_fields:
            if field.name not in values:
                continue
            if field.is_repeated:
                values[field.name] = field.listed(values[field.name])
            if message_class(field.message_type)._message_fields:
                for inner in values[field.name] if field.is_repeated else [values[field.name]]:
                    inner._replace_plain_lists()

    def __getattr__(self, name: str) -> Any:
        field = self._fields.get(name)
        if field is None:
            if name == "DESCRIPTOR":
                return _descriptor(self.type_name)
            raise AttributeError(f"{self.type_name} has no field {name!r}")
        values = self._values()
        if name in values or field.default is not None:
            return values.get(name, field.default)
        if field.is_repeated:
            return values.setdefault(name, field.listed())
        placeholder = Message(field.message_type)
        placeholder.__dict__["_is_placeholder"] = True
        return values.setdefault(name, placeholder)

    def __setattr__(self, name: str, value: Any) -> None:
        field = self._fields.get(name)
        if field is None:
            raise AttributeError(f"{self.type_name} has no field {name!r}")
        if field.is_repeated and isinstance(value, str | bytes):
            raise TypeError(f"{name} takes a list, not {value!r}")
        if field.is_repeated:
            checked = field.listed()
            checked.extend(map(field.checked, value))
        else:
            checked = field.checked(value)
        self._values()[name] = checked

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._fields})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Message):
            return NotImplemented
        return type(self) is type(other) and self.SerializeToString() == other.SerializeToString()

    def __copy__(self) -> "Message":
        """As in protobuf, a copy shares nothing with the original."""
        copy = object.__new__(type(self))
        values = copy.__dict__
        values.update(self.__dict__)
        for name, value in values.items():
            if isinstance(value, list):
                setattr(copy, name, value)
            elif isinstance(value, Message):
                values[name] = value.__copy__()
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.type_name, self.SerializeToString())

    def __str__(self) -> str:
        return _native.format_message(self.type_name, self.SerializeToString())

    def __repr__(self) -> str:
        return str(self) or f"weft.Message({self.type_name!r})"


class _LandmarkList(Message):
    """Only these are arrays, so that NumPy takes other messages for plain objects."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]:
        serialized = self._serialized
        if serialized is not None:
            values = np.frombuffer(_native.landmark_coordinates(serialized), np.float32)
        else:
            values = np.array([(p.x, p.y, p.z) for p in self.landmark], np.float32)
        return np.asarray(values.reshape(-1, 3), dtype)


_classes: dict[str, type[Message]] = {}


def message_class(type_name: str) -> type[Message]:
    """The subclass for one type of message."""
    if type_name not in _classes:
        fields = {field[0]: _Field(*field) for field in _native.describe_fields(type_name)}
        members = {
            "type_name": type_name,
            "_fields": fields,
            "_message_fields": [field for field in fields.values() if field.kind == "message"],
            "__module__": "weft",
        }
        base = _LandmarkList if type_name in _LANDMARK_LISTS else Message
        _classes.setdefault(type_name, type(type_name.rpartition(".")[2], (base,), members))
    return _classes[type_name]


@functools.cache
def _descriptor(type_name: str) -> Any:
    # A pool of its own, since MediaPipe may have put the same names in protobuf's.
    pool = importlib.import_module("google.protobuf.descriptor_pool").DescriptorPool()
    for file in dict.fromkeys(_native.describe_files(type_name)):
        pool.AddSerializedFile(file)
    return pool.FindMessageTypeByName(type_name)


def _unpickled(type_name: str, serialized: bytes) -> Message:
    message = Message(type_name)
    message.__dict__["_serialized"] = serialized
    return message
