load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "cl_views",
    srcs = ["cl_views.cc"],
    hdrs = ["cl_views.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//gpu",
        "//gpu:gpu_view",
        "//gpu/driver/cl:cl_command_queue",
    ],
)
