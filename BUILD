load("//framework:version.bzl", "SONAME")

exports_files([
    "CONTRIBUTING.md",
    "LICENSE",
    "NOTICE",
    "README.md",
])

# The whole public library except the built-in calculators. It needs no FFmpeg.
cc_library(
    name = "api",
    visibility = ["//visibility:public"],
    deps = [
        "//bindings/c",
        "//calculators/core:loop_calculators",
        "//formats/images:gpu_buffer",
        "//formats/images:video_header",
        "//formats/images:yuv",
        "//formats/memory:dlpack",
        "//formats/proto:anchor_proto",
        "//formats/proto:classification_proto",
        "//formats/proto:detection_proto",
        "//formats/proto:landmark_proto",
        "//formats/proto:rect_proto",
        "//formats/proto:render_data_proto",
        "//framework/authoring:builder",
        "//framework/embedding:calculator_graph",
        "//framework/embedding:graph_path",
        "//framework/plugins",
        "//framework/testing:calculator_runner",
        "//framework/testing:harness",
        "//gpu/api:gpu_service",
        "//gpu/cl:cl_views",
        "//gpu/gl:gl_views",
        "//gpu/hardware_buffer",
        "//tasks/running",
    ],
)

# What libweft.so holds.
cc_library(
    name = "weft",
    visibility = ["//visibility:public"],
    deps = [
        ":api",
        "//calculators",
        "//graphs/modules",
        "//tasks/vision",
    ],
)

# Makes a program stand in for libweft.so, so that it can load plug-ins.
cc_library(
    name = "plugin_host",
    linkopts = [
        "-fuse-ld=bfd",  # gold gives a program no soname.
        "-rdynamic",
        "-Wl,-soname," + SONAME,
    ],
    visibility = ["//visibility:public"],
    deps = [":weft"],
)
