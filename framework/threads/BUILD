# Counting cores, sharing work, and waiting.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "platform_source", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "fast_cores",
    srcs = ["fast_cores.cc"],
    hdrs = ["fast_cores.h"],
    deps = ["//third_party:absl"],
)

weft_library(
    name = "spin",
    srcs = ["spin.cc"] + platform_source("spinners"),
    hdrs = ["spin.h"],
    deps = [":fast_cores"],
)

# So that every build compiles and lints it.
weft_library(
    name = "android_source",
    srcs = ["spinners_android.cc"],
    deps = [":spin"],
)

weft_library(
    name = "workers",
    srcs = ["workers.cc"],
    hdrs = ["workers.h"],
    deps = ["//third_party:absl"],
)

weft_library(
    name = "deadline",
    hdrs = ["//framework:deadline.h"],
)

weft_library(
    name = "executor",
    hdrs = ["//framework:executor.h"],
)
