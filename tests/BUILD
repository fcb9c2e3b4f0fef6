# These run the real command, and check it against NumPy, Pillow and the ffmpeg programs.

load("//:folders.bzl", "later_folders")
load("//sdk:defs.bzl", "weft_calculator", "weft_plugin")
load("//third_party:build_defs.bzl", "weft_python_test")

exports_files(
    [
        "model_files.py",
        "scenes.py",
        "weft_testing.py",
    ],
    visibility = later_folders(),
)

weft_calculator(
    name = "repeat",
    testonly = True,
    srcs = [
        "busy_calculator.cc",
        "repeat_calculator.cc",
    ],
    copts = ["-O0"],
    protos = ["repeat.proto"],
)

weft_plugin(
    name = "librepeat.so",
    testonly = True,
    deps = [":repeat"],
)

[weft_python_test(
    name = test[:-len(".py")],
    timeout = "long",
    data = [
        "model_files.py",
        "scenes.py",
        "weft_testing.py",
        ":librepeat.so",
        "//graphs",
        "//graphs:photos",
        "//graphs/modules:files",
        "//tools:weft",
    ],
) for test in glob(["*_test.py"])]
