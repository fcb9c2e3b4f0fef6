# What tests of calculators and graphs are written with.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library")

package(default_visibility = later_folders())

weft_library(
    name = "status_matchers",
    testonly = True,
    hdrs = [
        "one_line.h",
        "status_matchers.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        "//framework/support:status",
        "//third_party:gtest",
    ],
)

weft_library(
    name = "node_text",
    srcs = ["node_text.cc"],
    hdrs = ["node_text.h"],
    deps = ["//framework/config"],
)

weft_library(
    name = "calculator_runner",
    srcs = ["calculator_runner.cc"],
    hdrs = ["calculator_runner.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":node_text",
        "//framework/embedding:calculator_graph",
    ],
)

weft_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":node_text",
        "//framework/embedding:calculator_graph",
    ],
)

weft_library(
    name = "scripted_graph",
    testonly = True,
    srcs = ["scripted_graph.cc"],
    hdrs = ["scripted_graph.h"],
    copts = ["-O0"],
    deps = [
        ":status_matchers",
        "//framework/embedding:calculator_graph",
    ],
)

weft_proto_library(
    name = "test_options_proto",
    testonly = True,
    srcs = ["test_options.proto"],
    deps = ["//framework/proto:calculator_proto"],
)
