"""Calculators written in Python."""

from collections.abc import Callable, Mapping
from typing import Any

from weft import _native

_classes: dict[str, type["Calculator"]] = {}


class Calculator:
    """The base of a calculator. Graphs can use a subclass under its name, once it is defined.

        class Brighten(weft.Calculator):
            def __init__(self, gain=2):
                self.gain = gain

            def process(self, image):
                return np.clip(np.asarray(image) * float(self.gain), 0, 255).astype(np.uint8)

    Each run makes a new object for each node. The constructor gets the node's side packets, and
    `process` gets its inputs. A port with a tag is a keyword argument in lower case, and the others
    are positional. An input with no packet is None.

    For one output, `process` returns its value. For several it returns a dictionary by their tags
    in lower case, or a tuple if they have none. None sends nothing.

    The calls of one object never overlap, but they come from the graph's threads.
    """

    timestamp: int
    """That of the inputs, in microseconds, during `process`."""

    process: Callable[..., Any]
    """Called for each timestamp at which an input has a packet. A subclass must define it."""

    def __init_subclass__(cls, name: str | None = None, **options: Any) -> None:
        """`name` replaces the class's own. A later class of the same name serves later runs."""
        super().__init_subclass__(**options)
        _native.add_calculator(name or cls.__name__)
        _classes[name or cls.__name__] = cls

    def close(self) -> None:
        """Called when the run ends, also after an error."""


def _call(function: Callable[..., Any], tags: list[str], values: list[Any]) -> Any:
    """Several ports with one tag make a list."""
    groups: dict[str, list[Any]] = {}
    for tag, value in zip(tags, values, strict=True):
        groups.setdefault(tag.lower(), []).append(value)
    untagged = groups.pop("", [])
    return function(*untagged, **{tag: v[0] if len(v) == 1 else v for tag, v in groups.items()})


class Node:
    """One calculator in one run. The lists have an item for each port, in the order of the tags."""

    def __init__(
        self, name: str, inputs: list[str], outputs: list[str], sides: list[str], values: list[Any]
    ) -> None:
        self.calculator: Calculator = _call(_classes[name], sides, values)
        self._inputs = inputs
        self._outputs = [tag.lower() for tag in outputs]

    def process(self, timestamp: int, values: list[Any]) -> list[Any]:
        """Gives the outputs' values."""
        self.calculator.timestamp = timestamp
        result = _call(self.calculator.process, self._inputs, values)
        if result is None or len(self._outputs) <= 1:
            return [result] * len(self._outputs)
        by_tag = result if isinstance(result, Mapping) else {"": result}
        if not by_tag.keys() <= set(self._outputs):
            tags = sorted(set(self._outputs))
            raise ValueError(f"process must return a dictionary whose keys are among {tags}")
        outputs = []
        for tag in dict.fromkeys(self._outputs):
            value, count = by_tag.get(tag), self._outputs.count(tag)
            if value is None or count == 1:
                outputs += [value] * count
            elif isinstance(value, tuple | list) and len(value) == count:
                outputs += value
            else:
                raise ValueError(f"process must return a tuple of {count} values")
        return outputs
