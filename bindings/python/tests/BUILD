load("//third_party:build_defs.bzl", "weft_python_test")

HELPERS = glob(
    ["*.py"],
    allow_empty = True,
    exclude = ["*_test.py"],
)

[weft_python_test(
    name = test[:-len(".py")],
    data = HELPERS + [
        "//bindings/python:package",
        "//graphs",
        "//graphs:photos",
        "//tests:model_files.py",
        "//tests:scenes.py",
    ],
    env = {"PYTHONPATH": "bindings/python:tests"},
) for test in glob(["*_test.py"])]
