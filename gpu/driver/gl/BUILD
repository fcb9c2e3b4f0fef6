load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "platform_source", "weft_library")

package(default_visibility = later_folders(within = "gpu/"))

weft_library(
    name = "gl_driver",
    srcs = ["gl_driver.cc"] + platform_source("candidates"),
    hdrs = ["gl_driver.h"],
    deps = [":gl_queue"],
)

# So that every build compiles and lints them.
weft_library(
    name = "android_source",
    srcs = glob(["*_android.cc"]),
    deps = [":gl_driver"],
)

weft_library(
    name = "gl_api",
    srcs = platform_source("gl_api"),
    hdrs = ["gl_api.h"],
    linkopts = ["-ldl"],
    deps = [
        "//framework/support:status",
        "//third_party:gles",
    ],
)

weft_library(
    name = "gl_queue",
    srcs = [
        "copier.cc",
        "egl_context.cc",
        "gl_fence.cc",
        "gl_import.cc",
        "gl_objects.cc",
        "gl_queue.cc",
    ],
    hdrs = [
        "copier.h",
        "egl_context.h",
        "gl_fence.h",
        "gl_import.h",
        "gl_objects.h",
        "gl_queue.h",
    ],
    deps = [
        ":gl_api",
        "//framework/threads:spin",
        "//framework/threads:workers",
        "//gpu/driver",
        "//gpu/driver:lanes",
        "//gpu/driver:task_thread",
    ],
)
