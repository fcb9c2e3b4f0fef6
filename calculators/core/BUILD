load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//visibility:public"])

weft_library(
    name = "core",
    srcs = ["pass_through_calculator.cc"],
    deps = ["//framework:calculator"],
    alwayslink = True,
)
