# The picture types, which are all handles on a Tensor.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "image",
    srcs = ["image.cc"],
    hdrs = ["//formats:image.h"],
    deps = [
        "//formats/memory:tensor",
        "//framework/packets",
    ],
)

weft_library(
    name = "image_frame",
    srcs = ["image_frame.cc"],
    hdrs = ["//formats:image_frame.h"],
    deps = [
        ":image",
        "//formats/memory:wrap",
        "//formats/proto:image_format_proto",
    ],
)

weft_library(
    name = "yuv",
    srcs = ["yuv.cc"],
    hdrs = ["//formats:yuv.h"],
    deps = [
        ":image",
        "//formats/memory:wrap",
    ],
)

weft_library(
    name = "gpu_buffer",
    srcs = ["gpu_buffer.cc"],
    hdrs = ["//formats:gpu_buffer.h"],
    deps = [":image_frame"],
)

weft_library(
    name = "video_header",
    hdrs = ["//formats:video_header.h"],
    deps = ["//formats/proto:image_format_proto"],
)
