load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_proto_library", "weft_test")

package(default_visibility = later_folders())

weft_proto_library(
    name = "copy_to_gpu_calculator_proto",
    srcs = ["copy_to_gpu_calculator.proto"],
    macros = ["GL_TEXTURE"],
)

weft_library(
    name = "placement",
    srcs = ["placement.cc"],
    hdrs = ["placement.h"],
    deps = [
        ":copy_to_gpu_calculator_proto",
        "//gpu/api:gpu",
    ],
)

weft_library(
    name = "copy",
    srcs = ["copy_calculators.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":placement",
        "//formats/images:gpu_buffer",
        "//formats/images:image",
        "//formats/images:image_frame",
        "//framework/authoring:calculator",
        "//gpu/api:gpu_service",
        "//gpu/driver:task_thread",
    ],
)

weft_test(
    name = "copy_test",
    srcs = ["copy_test.cc"],
    deps = [
        ":copy",
        "//formats/testing:tensors",
        "//framework/testing:calculator_runner",
        "//framework/testing:status_matchers",
    ],
)
