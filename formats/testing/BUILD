load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "storage_contract",
    testonly = True,
    srcs = ["storage_contract.cc"],
    hdrs = ["storage_contract.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":tensors",
        "//framework/testing:status_matchers",
    ],
    alwayslink = True,
)

weft_library(
    name = "tensors",
    testonly = True,
    srcs = ["tensors.cc"],
    hdrs = ["tensors.h"],
    visibility = ["//visibility:public"],
    deps = ["//formats:tensor"],
)
