load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library", "weft_test")

package(default_visibility = later_folders())

exports_files(
    ["example.c"],
    visibility = later_folders(),
)

# The C API. It brings no calculators or tasks: a program links those that it uses.
weft_library(
    name = "c",
    srcs = [
        "result.cc",
        "task.cc",
    ],
    hdrs = [
        "result.h",
        "weft.h",
    ],
    visibility = ["//visibility:public"],
    deps = [
        ":boundary",
        ":without_tasks",
        "//tasks/running",
    ],
)

weft_library(
    name = "without_tasks",
    srcs = [
        "gl.cc",
        "graph.cc",
        "hardware_buffer.cc",
        "library.cc",
        "options.cc",
        "packet.cc",
        "tensor.cc",
        "yuv.cc",
    ],
    hdrs = ["weft.h"],
    deps = [
        ":boundary",
        "//formats/images:gpu_buffer",
        "//formats/images:image_frame",
        "//formats/images:yuv",
        "//formats/memory:dlpack",
        "//formats/memory:wrap",
        "//formats/proto:message_types",
        "//framework/embedding:calculator_graph",
        "//framework/plugins",
        "//framework/support:status",
        "//gpu/api:gpu_service",
        "//gpu/gl:external_texture",
        "//gpu/gl:gl_views",
        "//gpu/hardware_buffer",
    ],
)

weft_library(
    name = "boundary",
    srcs = ["boundary.cc"],
    hdrs = [
        "boundary.h",
        "handles.h",
        "options.h",
        "weft.h",
    ],
    deps = [
        "//formats/memory:tensor",
        "//framework/authoring:calculator",
        "//gpu/api:gpu",
    ],
)

cc_library(
    name = "example",
    testonly = True,
    srcs = ["example.c"],
    copts = [
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Wstrict-prototypes",
    ],
    deps = [":c"],
)

genrule(
    name = "photo",
    testonly = True,
    srcs = ["//graphs:photos/astronaut.png"],
    outs = ["astronaut.rgba"],
    cmd = "ffmpeg -v error -i $< -f rawvideo -pix_fmt rgba $@",
)

weft_test(
    name = "c_test",
    srcs = ["c_test.cc"],
    data = [":photo"],
    deps = [
        ":c",
        ":example",
        "//calculators/core",
        "//calculators/detection",
        "//calculators/tensor/copy",
        "//calculators/tensor/raster",
        "//tasks/vision",
    ],
)

# Apart, since c_test checks what happens without Android.
weft_test(
    name = "hardware_buffer_test",
    srcs = ["hardware_buffer_test.cc"],
    deps = [
        ":c",
        ":example",
        "//calculators/tensor/copy",
        "//calculators/tensor/raster",
        "//gpu/testing:android_stand_in",
    ],
)
