"""Options, as the text that `weft run` takes for them."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from weft._message import Message


def flattened(options: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Nested options get dotted names. Those that are None are left out."""
    texts = {}
    for name, value in options.items():
        if isinstance(value, Mapping) and value:
            texts.update(flattened(value, f"{prefix}{name}."))
        elif value is not None:
            texts[prefix + name] = as_text(value)
    return texts


def as_text(value: Any) -> str:
    """A string stays bare where it can, since it may be the name of an enum's value."""
    if isinstance(value, os.PathLike):
        value = os.fsdecode(value)
    return value if isinstance(value, str) and not value.startswith('"') else _text_format(value)


def _text_format(value: Any) -> str:
    if isinstance(value, str):
        escaped = (f"\\{ord(c):03o}" if c < " " or c in '"\\' else c for c in value)
        return f'"{"".join(escaped)}"'
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Message):
        return f"{{{value}}}"
    if isinstance(value, Mapping):
        fields = (f"{name}: {_text_format(item)}" for name, item in value.items())
        return f"{{{' '.join(fields)}}}"
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return f"[{', '.join(map(_text_format, value))}]"
    return str(int(value) if isinstance(value, int) else value)
