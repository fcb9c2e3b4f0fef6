"""The reference is current, and explains everything that it lists."""

import re
import unittest
from pathlib import Path

from reference import descriptions, reference

TEXTS = descriptions("tools/weft")
# A port or an option. The values of an enum are in capitals, like tags, but are indented further.
ENTRY = re.compile(r"^(  )[^ :][^:]*: |^( +)[a-z]\w*: (?:repeated )?\w+(?:, |$)")


def unexplained(text):
    """The entries that are not followed by a meaning."""
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if entry := ENTRY.match(line):
            indent = (entry[1] or entry[2]) + "    "
            is_value = re.match(r" *[A-Z][A-Z0-9_]+(: |$)", following) and ": enum" in line
            if not following.startswith(indent) or ENTRY.match(following) or is_value:
                yield line.strip()


class ReferenceTest(unittest.TestCase):
    def test_it_is_current(self):
        is_current = Path("docs/reference.md").read_text() == reference(TEXTS)
        self.assertTrue(is_current, "docs/reference.md is out of date: run ./dev reference")

    def test_each_calculator_and_module_has_a_summary(self):
        self.assertGreater(len(TEXTS), 100)
        starts = re.compile("This calculator does not declare|A subgraph,|Input |Output |Options")
        self.assertEqual([name for name, text in TEXTS.items() if starts.match(text)], [])

    def test_each_port_and_option_has_a_meaning(self):
        found = [f"{name}: {line}" for name, text in TEXTS.items() for line in unexplained(text)]
        self.assertEqual(found, [])

    def test_a_missing_meaning_is_found(self):
        text = """Input streams
  A: int
  B: int
      A number.
Options
  box: Box
      left: float, by default 1
          The left edge.
      mode: enum, by default ON
          ON: It is on."""
        expected = ["A: int", "box: Box", "mode: enum, by default ON"]
        self.assertEqual(list(unexplained(text)), expected)


if __name__ == "__main__":
    unittest.main()
