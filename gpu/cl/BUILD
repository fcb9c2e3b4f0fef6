load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "cl_views",
    srcs = ["cl_views.cc"],
    hdrs = ["cl_views.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":cl_command_queue",
        "//gpu",
        "//gpu:gpu_view",
    ],
)

weft_library(
    name = "cl_driver",
    srcs = ["cl_driver.cc"],
    hdrs = [
        "cl_driver.h",
        "signal_guard.h",
    ],
    visibility = ["//:from_gpu"],
    deps = [":cl_command_queue"],
)

weft_library(
    name = "cl_command_queue",
    srcs = [
        "cl_api.cc",
        "cl_command_queue.cc",
    ],
    hdrs = [
        "cl_api.h",
        "cl_command_queue.h",
        "cl_objects.h",
    ],
    deps = [
        "//framework:platform",
        "//gpu:driver",
        "//third_party:opencl",
    ],
)
