load("//third_party:build_defs.bzl", "weft_library")

weft_library(
    name = "gl_views",
    srcs = ["gl_views.cc"],
    hdrs = ["gl_views.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//gpu",
        "//gpu:gpu_view",
        "//gpu/driver/gl:gl_queue",
    ],
)

weft_library(
    name = "external_texture",
    srcs = ["external_texture.cc"],
    hdrs = ["external_texture.h"],
    visibility = ["//:from_gpu"],
    deps = [
        ":gl_views",
        "//gpu/driver/gl:gl_queue",
        "//gpu/storage:storages",
    ],
)
