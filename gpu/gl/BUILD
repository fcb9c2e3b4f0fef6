load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "gl_driver",
    srcs = ["gl_driver.cc"],
    hdrs = ["gl_driver.h"],
    visibility = ["//gpu:__subpackages__"],
    deps = [":gl_context"],
)

weft_library(
    name = "gl_context",
    srcs = ["gl_context.cc"],
    hdrs = ["gl_context.h"],
    deps = [
        "//gpu:driver",
        "//gpu:task_thread",
        "//third_party:gles",
    ],
)
