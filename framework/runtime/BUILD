load("//third_party:build_defs.bzl", "weft_library")

# Runs a validated graph. docs/architecture.md is the map.
weft_library(
    name = "runtime",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//framework:__subpackages__"],
    deps = [
        "//framework:calculator",
        "//framework:run_types",
        "//framework:support",
        "//framework:tracer",
        "//framework:workers",
        "//framework/config",
        "//framework/handlers",
        "//framework/threads:spin",
        "//third_party:json",
    ],
)

filegroup(
    name = "tests",
    srcs = glob(["*_test.cc"]),
    visibility = ["//framework:__pkg__"],
)
