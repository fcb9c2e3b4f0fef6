load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "crowd",
    srcs = ["crowd.cc"],
    hdrs = ["crowd.h"],
    deps = [
        "//framework/support:mutex",
        "//framework/threads:fast_cores",
    ],
)

weft_library(
    name = "cores",
    srcs = [
        "thread_chooser.cc",
        "threaded_model.cc",
    ],
    hdrs = [
        "thread_chooser.h",
        "threaded_model.h",
    ],
    deps = [
        ":crowd",
        "//models:model",
    ],
)
