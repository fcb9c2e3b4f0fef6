# Element types, shapes, layouts and plane geometry. Nothing here owns memory.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "element_type",
    srcs = ["element_type.cc"],
    hdrs = [
        "sizes.h",
        "//formats:element_type.h",
    ],
)

weft_library(
    name = "shape",
    srcs = ["shape.cc"],
    hdrs = ["//formats:shape.h"],
    deps = ["//framework/support:status"],
)

weft_library(
    name = "layout",
    srcs = ["layout.cc"],
    hdrs = ["//formats:layout.h"],
    deps = [
        ":element_type",
        ":shape",
    ],
)

weft_library(
    name = "geometry",
    hdrs = ["geometry.h"],
)
