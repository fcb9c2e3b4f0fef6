load("//third_party:build_defs.bzl", "platform_source", "weft_library")

package(default_visibility = ["//:from_framework"])

weft_library(
    name = "spin",
    srcs = ["spin.cc"] + platform_source("spinners"),
    hdrs = ["spin.h"],
    deps = ["//framework:workers"],
)

# So that every build compiles and lints it.
weft_library(
    name = "android_source",
    srcs = ["spinners_android.cc"],
    deps = [":spin"],
)
