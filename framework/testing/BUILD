load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//visibility:public"])

weft_library(
    name = "status_matchers",
    testonly = True,
    hdrs = [
        "one_line.h",
        "status_matchers.h",
    ],
    deps = [
        "//framework:status",
        "//third_party:gtest",
    ],
)

weft_library(
    name = "node_text",
    srcs = ["node_text.cc"],
    hdrs = ["node_text.h"],
    visibility = ["//visibility:private"],
    deps = ["//framework/config"],
)

weft_library(
    name = "calculator_runner",
    srcs = ["calculator_runner.cc"],
    hdrs = ["calculator_runner.h"],
    deps = [
        ":node_text",
        "//framework:calculator_graph",
    ],
)

weft_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    deps = [
        ":node_text",
        "//framework:calculator_graph",
    ],
)

weft_library(
    name = "scripted_graph",
    testonly = True,
    srcs = ["scripted_graph.cc"],
    hdrs = ["scripted_graph.h"],
    visibility = ["//framework:__subpackages__"],
    deps = [
        ":status_matchers",
        "//framework:calculator_graph",
    ],
)
