#!/usr/bin/python3
"""Chooses the object files of the built-in calculators that some graphs use.

Nothing refers to a registration, so the linker cannot tell. A file is chosen if its code has the
name of one of those calculators. That also takes in the rewrites of their nodes.
"""

import argparse
import re
from pathlib import Path


def calculators(survey: str) -> set[str]:
    return set(re.findall(r'^ *calculator: "(\w+)"$', survey, re.MULTILINE))


def registered_or_quoted(source: str) -> set[str]:
    return set(re.findall(r'(?:WEFT_REGISTER_\w+\(|")(\w+)[")]', source))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--survey", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a file of linker arguments")
    parser.add_argument("--file", nargs=2, action="append", metavar=("SOURCE", "OBJECT"))
    arguments = parser.parse_args()
    used = calculators(arguments.survey.read_text("utf-8"))
    with arguments.output.open("w") as output:
        for source, object_file in arguments.file:
            if used & registered_or_quoted(Path(source).read_text("utf-8")):
                print(object_file, file=output)


if __name__ == "__main__":
    main()
