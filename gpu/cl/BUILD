load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "cl_driver",
    srcs = ["cl_driver.cc"],
    hdrs = ["cl_driver.h"],
    visibility = ["//gpu:__subpackages__"],
    deps = [
        ":cl_api",
        "//gpu:driver",
    ],
)

weft_library(
    name = "cl_api",
    srcs = ["cl_api.cc"],
    hdrs = ["cl_api.h"],
    deps = [
        "//framework:status",
        "//third_party:opencl",
    ],
)
