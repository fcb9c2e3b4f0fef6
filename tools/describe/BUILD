# `weft describe`.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")
load("//third_party:proto.bzl", "commented_protos")

package(default_visibility = later_folders())

commented_protos(
    name = "built_in_protos",
    out = "built_in_protos.cc",
    function = "BuiltInProtos",
    deps = ["//:weft"],
)

weft_library(
    name = "describe",
    srcs = glob(["*.cc"]) + ["built_in_protos.cc"],
    hdrs = glob(["*.h"]),
    deps = ["//tools/loading"],
)
