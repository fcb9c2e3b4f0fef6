load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = ["//visibility:public"])

weft_library(
    name = "status",
    srcs = ["status.cc"],
    hdrs = ["status.h"],
    deps = ["//third_party:absl"],
)

weft_test(
    name = "framework_test",
    srcs = glob(["*_test.cc"]),
    deps = ["//framework/testing:status_matchers"],
)
