load("//third_party:build_defs.bzl", "weft_binary", "weft_library")
load(":java.bzl", "java_jar")

package(default_visibility = ["//visibility:public"])

exports_files(["jni/exports.lds"])

java_jar(
    name = "weft",
    srcs = glob(["weft/runtime/*.java"]),
)

# The native methods, but for those of the tasks. They bring no calculators.
weft_library(
    name = "jni",
    srcs = glob(
        ["jni/*.cc"],
        exclude = ["jni/tasks.cc"],
    ),
    hdrs = glob(["jni/*.h"]),
    deps = [
        "//bindings/c:without_tasks",
        "//gpu/hardware_buffer",
        "//third_party:gles",
        "//third_party:jni",
    ],
)

weft_library(
    name = "jni_with_tasks",
    srcs = ["jni/tasks.cc"],
    deps = [
        ":jni",
        "//bindings/c",
        "//tasks/vision",
    ],
)

# For the desktop. An AAR has a library of its own, with fewer calculators.
weft_binary(
    name = "libweft_jni.so",
    linkopts = [
        "-Wl,--version-script=$(location jni/exports.lds)",
        "-Wl,--no-undefined",
    ],
    linkshared = True,
    deps = [
        "jni/exports.lds",
        ":jni_with_tasks",
    ],
)
