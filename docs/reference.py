"""Prints docs/reference.md, for `./dev reference`. Its one argument is the weft command."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

INTRODUCTION = """# Calculator reference

This page has what [`weft describe`](command.md#weft-describe) prints for each built-in calculator,
module and task. `./dev reference` generates it from their declarations.

A port is shown as its tag and its type. It must be connected unless it is marked `optional` or
`any number`. An option is shown as its name and its type. If no default is given, an unset option
is zero, false or empty, unless its text says otherwise. A port for an `Image`, an `ImageFrame` or a
`GpuBuffer` also accepts a `Tensor` that holds a picture.
"""


def describe(weft: str, *name: str) -> str:
    return subprocess.check_output([weft, "describe", *name], text=True)


def descriptions(weft: str) -> dict[str, str]:
    names = sorted(line.strip() for line in describe(weft).splitlines() if line.startswith(" "))
    with ThreadPoolExecutor() as pool:
        texts = pool.map(partial(describe, weft), names)
        return {n: text.removeprefix(f"{n}\n\n") for n, text in zip(names, texts, strict=True)}


def differing_types(text: str, model: str) -> list[str] | None:
    """The lines of the ports whose types differ from the model's, if nothing else does."""
    if text.count("\n") != model.count("\n"):
        return None
    pairs = [p for p in zip(text.splitlines(), model.splitlines(), strict=True) if p[0] != p[1]]
    if all(": " in ours and ours.split(": ")[0] == theirs.split(": ")[0] for ours, theirs in pairs):
        return [ours.strip() for ours, _ in pairs]
    return None


def section(name: str, text: str, shown: dict[str, str]) -> str:
    """Many calculators exist once for each of several types. Only the first is shown in full."""
    for model, model_text in shown.items():
        if (lines := differing_types(text, model_text)) is not None:
            link = f"This is the same as [{model}](#{model.lower()})"
            if not lines:
                return f"{link}.\n"
            return "\n".join([f"{link}, but with these types:\n\n```text", *lines, "```\n"])
    shown[name] = text
    return f"```text\n{text}```\n"


def reference(texts: dict[str, str]) -> str:
    index = ",\n".join(f"[{name.removesuffix('Calculator')}](#{name.lower()})" for name in texts)
    shown: dict[str, str] = {}
    sections = [f"## {name}\n\n{section(name, text, shown)}" for name, text in texts.items()]
    return "\n".join([INTRODUCTION, index + "\n", *sections])


if __name__ == "__main__":
    sys.stdout.write(reference(descriptions(sys.argv[1])))
