load("//third_party:build_defs.bzl", "weft_library")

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
