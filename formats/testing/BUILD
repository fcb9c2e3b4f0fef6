load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "storage_contract",
    testonly = True,
    srcs = ["storage_contract.cc"],
    hdrs = ["storage_contract.h"],
    copts = ["-O0"],
    visibility = ["//visibility:public"],
    deps = [
        ":tensors",
        "//formats/memory:wrap",
        "//framework/testing:status_matchers",
    ],
)

weft_library(
    name = "tensors",
    testonly = True,
    srcs = ["tensors.cc"],
    hdrs = [
        "slow_storage.h",
        "tensors.h",
    ],
    deps = ["//formats/memory:tensor"],
)

weft_library(
    name = "layouts",
    testonly = True,
    srcs = ["layouts.cc"],
    hdrs = ["layouts.h"],
    deps = [
        ":tensors",
        "//formats/raster:element",
    ],
)
