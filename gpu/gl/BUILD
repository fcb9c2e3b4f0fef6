load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "gl_views",
    srcs = ["gl_views.cc"],
    hdrs = ["gl_views.h"],
    deps = [
        "//gpu/api:gpu",
        "//gpu/api:gpu_view",
        "//gpu/driver/gl:gl_queue",
    ],
)

weft_library(
    name = "external_texture",
    srcs = ["external_texture.cc"],
    hdrs = ["external_texture.h"],
    deps = [
        ":gl_views",
        "//gpu/driver/gl:gl_queue",
        "//gpu/storage:storages",
    ],
)
