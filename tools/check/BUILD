# `weft check`.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "check",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//tools/loading"],
)
