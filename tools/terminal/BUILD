# What the command prints, and the signals that it takes.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "terminal",
    srcs = [
        "console.cc",
        "devices.cc",
        "printable.cc",
    ],
    hdrs = [
        "console.h",
        "devices.h",
        "printable.h",
    ],
    deps = [
        "//framework/support:protobuf",
        "//framework/support:status",
        "//gpu/api:gpu",
    ],
)

weft_library(
    name = "watcher",
    srcs = ["watcher.cc"],
    hdrs = ["watcher.h"],
)
