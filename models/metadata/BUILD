load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = later_folders())

weft_library(
    name = "metadata",
    srcs = [
        "label_file.cc",
        "metadata.cc",
    ],
    hdrs = [
        "label_file.h",
        "metadata.h",
    ],
    deps = [
        "//framework/support",
        "//framework/support:protobuf",
        "//models:model",
        "//models/bundle",
        "//models/tflite:signature",
    ],
)
