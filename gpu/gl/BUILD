load("//third_party:build_defs.bzl", "platform_source", "weft_library")

weft_library(
    name = "gl_views",
    srcs = ["gl_views.cc"],
    hdrs = ["gl_views.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":gl_queue",
        "//gpu",
        "//gpu:gpu_view",
    ],
)

weft_library(
    name = "gl_driver",
    srcs = ["gl_driver.cc"] + platform_source("candidates"),
    hdrs = ["gl_driver.h"],
    visibility = ["//:from_gpu"],
    deps = [":gl_queue"],
)

# So that every build compiles and lints it.
weft_library(
    name = "android_source",
    srcs = ["candidates_android.cc"],
    deps = [":gl_driver"],
)

weft_library(
    name = "external_texture",
    srcs = ["external_texture.cc"],
    hdrs = ["external_texture.h"],
    visibility = ["//:from_gpu"],
    deps = [
        ":gl_queue",
        ":gl_views",
        "//gpu:storages",
    ],
)

weft_library(
    name = "gl_queue",
    srcs = [
        "copier.cc",
        "egl_context.cc",
        "gl_fence.cc",
        "gl_objects.cc",
        "gl_queue.cc",
    ],
    hdrs = [
        "copier.h",
        "egl_context.h",
        "gl_fence.h",
        "gl_objects.h",
        "gl_queue.h",
    ],
    deps = [
        "//gpu:driver",
        "//gpu:task_thread",
        "//gpu/kernel:lanes",
        "//third_party:gles",
    ],
)
