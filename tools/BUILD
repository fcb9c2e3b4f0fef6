load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

package(default_visibility = ["//visibility:private"])

exports_files([
    "fetch.py",
    "run_python_test.sh",
    "weft_testing.py",
])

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
        ":options",
        "//media/pictures",
        "//third_party:cli11",
    ],
)

weft_library(
    name = "commands",
    srcs = glob(
        ["**/*.cc"],
        exclude = [
            "environment.cc",
            "main.cc",
            "options/*",
            "watcher.cc",
        ],
    ),
    hdrs = glob(
        ["**/*.h"],
        exclude = [
            "environment.h",
            "options/*",
            "watcher.h",
        ],
    ),
    deps = [
        ":environment",
        ":options",
        ":watcher",
        "//calculators/inference:model_list",
        "//calculators/tensor/copy:copy_to_gpu_calculator_proto",
        "//formats:gpu_buffer",
        "//framework:calculator_graph",
        "//framework:support",
        "//framework/config",
        "//gpu:gpu_service",
        "//media",
        "//media/io:file_system",
        "//media/io:packet_io",
        "//third_party:json",
    ],
)

weft_library(
    name = "environment",
    srcs = ["environment.cc"],
    hdrs = ["environment.h"],
    visibility = ["//:from_tools"],
    deps = [
        "//framework:cache_folder",
        "//framework:calculator_graph",
        "//framework:plugin",
        "//framework/config",
    ],
)

weft_library(
    name = "options",
    srcs = glob(["options/*.cc"]),
    hdrs = glob(["options/*.h"]),
    visibility = ["//:from_tools"],
    deps = [
        "//framework:support",
        "//framework/config",
    ],
)

weft_library(
    name = "watcher",
    srcs = ["watcher.cc"],
    hdrs = ["watcher.h"],
    visibility = ["//:from_tools"],
)

# These run the real command, and check it against NumPy, Pillow and the ffmpeg programs.
[sh_test(
    name = test[:-len(".py")],
    timeout = "long",
    srcs = ["run_python_test.sh"],
    args = ["$(location %s)" % test],
    data = [
        test,
        "scenes.py",
        "weft_testing.py",
        ":weft",
        "//graphs",
        "//graphs:photos",
        "//graphs/modules:files",
        "//tools/testing:librepeat.so",
    ] + ([
        "reference.py",
        "//docs:reference.md",
    ] if test == "describe_test.py" else []),
) for test in glob(["*_test.py"])]
