load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "kernel",
    srcs = ["kernel.cc"],
    hdrs = ["kernel.h"],
    visibility = ["//:from_gpu"],
    deps = ["//gpu:device"],
)
