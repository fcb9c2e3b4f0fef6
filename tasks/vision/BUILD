load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

# Every task, with the API that runs them. It does without FFmpeg.
weft_library(
    name = "vision",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//graphs/modules",
        "//tasks/planning",
        "//tasks/running",
    ],
)
