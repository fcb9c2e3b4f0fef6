load("//third_party:build_defs.bzl", "weft_python_test")

# The files that the pages may quote. A test compiles and runs each of them.
QUOTED = [
    "//bindings/c:example.c",
    "//bindings/java/tests:quoted",
    "//compat/tests:sources",
    "//docs/examples:sources",
    "//examples/custom_calculator:project",
]

[weft_python_test(
    name = name,
    data = data + glob(["*.md"]) + [
        "pages.py",
        "//:CONTRIBUTING.md",
        "//:README.md",
    ],
    tags = tags,
) for name, data, tags in [
    (
        "blocks_test",
        QUOTED + [
            "//bindings/python:package",
            "//graphs",
            "//graphs:photos",
            "//tools:weft",
        ],
        [],
    ),
    # A link may lead to any file of the checkout, so this result is never cached.
    ("links_test", [], ["external"]),
]]

weft_python_test(
    name = "reference_test",
    data = [
        "reference.md",
        "reference.py",
        "//tools:weft",
    ],
)
