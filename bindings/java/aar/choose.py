#!/usr/bin/python3
"""Chooses the object files of the built-in calculators that some graphs use.

Nothing refers to a registration, so the linker cannot tell. The inventory names the source files.
"""

import argparse
from pathlib import Path

MARK = "# source: "


def source_files(inventory: str) -> set[str]:
    return {line.removeprefix(MARK) for line in inventory.splitlines() if line.startswith(MARK)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inventory", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a file of linker arguments")
    parser.add_argument(
        "--file", nargs=2, action="append", default=[], metavar=("SOURCE", "OBJECT")
    )
    arguments = parser.parse_args()
    used = source_files(arguments.inventory.read_text("utf-8"))
    chosen = [object_file for source, object_file in arguments.file if source in used]
    arguments.output.write_text("".join(f"{object_file}\n" for object_file in chosen))


if __name__ == "__main__":
    main()
