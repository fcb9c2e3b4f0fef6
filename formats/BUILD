load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = ["//visibility:public"])

weft_library(
    name = "element_type",
    srcs = ["element_type.cc"],
    hdrs = [
        "element_type.h",
        "sizes.h",
    ],
)

weft_library(
    name = "shape",
    srcs = ["shape.cc"],
    hdrs = ["shape.h"],
    deps = ["//framework:status"],
)

weft_library(
    name = "pool",
    hdrs = ["pool.h"],
    visibility = ["//:from_formats"],
    deps = ["//framework:status"],
)

weft_library(
    name = "layout",
    srcs = ["layout.cc"],
    hdrs = ["layout.h"],
    deps = [
        ":element_type",
        ":shape",
    ],
)

weft_library(
    name = "packing",
    srcs = ["packing.cc"],
    hdrs = ["packing.h"],
    visibility = ["//:from_formats"],
    deps = [
        ":layout",
        "//formats/raster:planner",
    ],
)

weft_library(
    name = "storage",
    srcs = ["host_storage.cc"],
    hdrs = ["storage.h"],
    deps = [
        ":packing",
        ":pool",
        "//formats/raster:cpu_pass",
    ],
)

weft_library(
    name = "contents",
    srcs = ["contents.cc"],
    hdrs = ["contents.h"],
    visibility = ["//visibility:private"],
    deps = [":lease"],
)

weft_library(
    name = "lease",
    hdrs = ["lease.h"],
    visibility = ["//visibility:private"],
    deps = [":storage"],
)

weft_library(
    name = "tensor",
    srcs = [
        "pixel_format.cc",
        "tensor.cc",
    ],
    hdrs = [
        "host_view.h",
        "pixel_format.h",
        "tensor.h",
    ],
    deps = [":contents"],
)

weft_library(
    name = "wrap",
    srcs = ["wrap.cc"],
    hdrs = ["wrap.h"],
    deps = [":tensor"],
)

weft_library(
    name = "dlpack",
    srcs = ["dlpack.cc"],
    hdrs = [
        "dlpack.h",
        "dlpack_versioned.h",
    ],
    deps = [
        ":wrap",
        "//formats/raster:cpu_executor",
        "//third_party:dlpack",
    ],
)

weft_library(
    name = "image",
    srcs = ["image.cc"],
    hdrs = ["image.h"],
    deps = [
        ":tensor",
        "//framework:packet",
    ],
)

weft_library(
    name = "image_frame",
    srcs = ["image_frame.cc"],
    hdrs = ["image_frame.h"],
    deps = [
        ":image",
        ":wrap",
        "//formats/proto:image_format_proto",
    ],
)

weft_library(
    name = "gpu_buffer",
    srcs = ["gpu_buffer.cc"],
    hdrs = ["gpu_buffer.h"],
    deps = [":image_frame"],
)

weft_library(
    name = "video_header",
    hdrs = ["video_header.h"],
    deps = ["//formats/proto:image_format_proto"],
)

weft_test(
    name = "tensor_test",
    srcs = glob(["*_test.cc"]),
    copts = ["-O0"],  # Test code takes long to optimise and no time to run.
    deps = [
        ":dlpack",
        ":gpu_buffer",
        ":image",
        ":image_frame",
        "//formats/testing:layouts",
        "//formats/testing:storage_contract",
    ],
)

weft_library(
    name = "geometry",
    hdrs = ["geometry.h"],
    visibility = ["//:from_formats"],
)
