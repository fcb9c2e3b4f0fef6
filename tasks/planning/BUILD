# From a task's file and options to its graph.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "planning",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//formats/proto:rect_proto",
        "//framework/config",
        "//models/bundle",
        "//models/metadata",
    ],
)
