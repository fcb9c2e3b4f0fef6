# Where a run's time went.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "tracing",
    srcs = ["tracer.cc"],
    hdrs = [
        "tracer.h",
        "//framework:profile.h",
    ],
    deps = ["//framework/packets"],
)
