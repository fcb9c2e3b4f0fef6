"""Prints docs/reference.md. Its one argument is the weft command."""

import subprocess
import sys

INTRODUCTION = """# Calculator reference

This is what [`weft describe`](command.md#weft-describe) prints for each built-in calculator and
subgraph. [Graphs](graphs.md) and the pages beside it in the [manual](../README.md#manual) say what
they do. `docs/reference.py` generates the page.
"""


def describe(weft: str, *name: str) -> str:
    return subprocess.check_output([weft, "describe", *name], text=True)


def reference(weft: str) -> str:
    names = sorted(line.strip() for line in describe(weft).splitlines() if line.startswith(" "))
    index = ",\n".join(f"[{name.removesuffix('Calculator')}](#{name.lower()})" for name in names)
    parts = [INTRODUCTION, index + "\n"]
    for name in names:
        description = describe(weft, name).removeprefix(f"{name}\n\n")
        parts.append(f"## {name}\n\n```text\n{description}```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    sys.stdout.write(reference(sys.argv[1]))
