#!/usr/bin/env python3
"""one_definition.py FILE...: fails if two files define a C++ type of one qualified name.

The compiler sees one file at a time, and the linker silently keeps one type's inline functions.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

NAMESPACE = re.compile(r"namespace ?([\w:]*) ?\{")
DEFINITION = re.compile(r"(?:struct|class|enum class) (?:\[\[\w+\]\] )?([\w:]+)(?: final)? [:{]")


def shared_types(source: str) -> Iterator[str]:
    """Those outside anonymous namespaces. It relies on clang-format's layout."""
    namespaces: list[str] = []
    for line in source.splitlines():
        if opening := NAMESPACE.match(line):
            namespaces.append(opening[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif (definition := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, definition[1]])


def main(files: list[str]) -> str | None:
    first_seen: dict[str, str] = {}
    clashes = [
        f"{file}: {name} is also defined in {first_seen[name]}"
        for file in files
        for name in shared_types(Path(file).read_text())
        if first_seen.setdefault(name, file) != file
    ]
    return "\n".join(clashes) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
