load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "cores",
    srcs = [
        "crowd.cc",
        "thread_chooser.cc",
        "threaded_model.cc",
    ],
    hdrs = [
        "crowd.h",
        "thread_chooser.h",
        "threaded_model.h",
    ],
    deps = [
        "//framework/threads:fast_cores",
        "//models:model",
    ],
)
