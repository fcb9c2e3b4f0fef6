# Loading calculators from a shared library.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "plugins",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + ["//framework:plugin.h"],
    linkopts = ["-ldl"],
    deps = ["//framework/authoring:calculator"],
)
