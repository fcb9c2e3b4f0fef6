load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//visibility:public"])

weft_library(
    name = "status_matchers",
    testonly = True,
    hdrs = ["status_matchers.h"],
    deps = [
        "//framework:status",
        "//third_party:gtest",
    ],
)

weft_library(
    name = "calculator_runner",
    testonly = True,
    srcs = ["calculator_runner.cc"],
    hdrs = ["calculator_runner.h"],
    deps = [
        "//framework:calculator_graph",
        "//framework/config",
    ],
)
