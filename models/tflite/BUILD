load("//third_party:build_defs.bzl", "weft_library")

package(default_visibility = ["//:from_models"])

weft_library(
    name = "check_tflite",
    srcs = ["check_tflite.cc"],
    hdrs = [
        "check_tflite.h",
        "tflite_reader.h",
    ],
    deps = [
        "//framework:status",
        "//third_party:flatbuffers",
    ],
)
