load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

package(default_visibility = ["//visibility:private"])

exports_files(["run_python_test.sh"])

# Self-contained. The SDK has another, which links libweft.so.
weft_binary(
    name = "weft",
    visibility = ["//visibility:public"],
    deps = [
        ":main",
        "//:plugin_host",
    ],
)

weft_library(
    name = "main",
    srcs = ["main.cc"],
    visibility = ["//sdk:__pkg__"],
    deps = [
        ":commands",
        "//third_party:cli11",
    ],
)

weft_library(
    name = "commands",
    srcs = glob(
        ["*.cc"],
        exclude = ["main.cc"],
    ),
    hdrs = glob(["*.h"]),
    deps = [
        "//framework:calculator_graph",
        "//gpu:gpu_service",
        "//media:file_system",
        "//media:files",
        "//media:packet_io",
        "//third_party:json",
    ],
)

# These run the real command, and check it against NumPy, Pillow and the ffmpeg programs.
[sh_test(
    name = test[:-len(".py")],
    srcs = ["run_python_test.sh"],
    args = ["$(location %s)" % test],
    data = [
        test,
        "weft_testing.py",
        ":weft",
        "//graphs",
        "//graphs:photos",
    ],
) for test in glob(["*_test.py"])]
