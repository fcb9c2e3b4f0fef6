load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

# From a parsed config to a graph that is ready to run: expand, validate, rewrite.
weft_library(
    name = "config",
    srcs = glob(
        ["*.cc"],
        exclude = ["*_test.cc"],
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//:from_framework"],
    deps = [
        "//framework:calculator",
        "//framework:run_types",
        "//framework:support",
    ],
)

weft_proto_library(
    name = "test_options_proto",
    testonly = True,
    srcs = ["test_options.proto"],
    visibility = ["//framework:__subpackages__"],
    deps = ["//framework/proto:calculator_proto"],
)

filegroup(
    name = "tests",
    srcs = glob(["*_test.cc"]),
    visibility = ["//framework:__pkg__"],
)
