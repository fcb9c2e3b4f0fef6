load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = ["//visibility:public"])

weft_library(
    name = "status",
    srcs = ["status.cc"],
    hdrs = ["status.h"],
    deps = ["//third_party:absl"],
)

weft_library(
    name = "packet",
    srcs = [
        "conversion.cc",
        "packet.cc",
        "timestamp.cc",
        "type_id.cc",
    ],
    hdrs = [
        "conversion.h",
        "packet.h",
        "payload.h",
        "timestamp.h",
        "type_id.h",
    ],
    deps = [":status"],
)

weft_library(
    name = "graph_service",
    hdrs = ["graph_service.h"],
    deps = [":status"],
)

weft_test(
    name = "framework_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//framework/testing:status_matchers"],
)
