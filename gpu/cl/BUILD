load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "cl_views",
    srcs = ["cl_views.cc"],
    hdrs = ["cl_views.h"],
    deps = [
        "//gpu/api:gpu",
        "//gpu/api:gpu_view",
        "//gpu/driver/cl:cl_command_queue",
    ],
)
