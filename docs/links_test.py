"""The manual's relative links lead somewhere, and the README leads to every page."""

import unittest
from pathlib import Path

from pages import anchors, links, pages

# Bazel gives a test symbolic links into the checkout.
CHECKOUT = Path("README.md").resolve().parent


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target.read_text()))


def broken_links(text, page):
    return [link for link in links(text) if "://" not in link and not leads_somewhere(link, page)]


class LinksTest(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in pages(CHECKOUT):
            with self.subTest(page.name):
                self.assertEqual(broken_links(page.read_text(), page), [])

    def test_the_readme_lists_every_page(self):
        readme, *others = pages(CHECKOUT)
        listed = {CHECKOUT / link for link in links(readme.read_text())}
        self.assertEqual([page.name for page in others if page not in listed], [])

    def test_a_missing_file_or_heading_is_found(self):
        text = "[a](dev), [`b`](gone.md), [c](#weft), ![d](docs/raster.md#gone)"
        found = broken_links(text, CHECKOUT / "README.md")
        self.assertEqual(found, ["gone.md", "docs/raster.md#gone"])


if __name__ == "__main__":
    unittest.main()
