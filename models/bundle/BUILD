load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "bundle",
    srcs = ["archive.cc"],
    hdrs = ["archive.h"],
    deps = [
        "//framework/support",
        "//models:model",
        "//third_party:minizip",
    ],
)
