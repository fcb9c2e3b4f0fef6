load("//third_party:build_defs.bzl", "weft_binary")

package(
    default_testonly = True,
    default_visibility = ["//:from_models"],
)

weft_binary(
    name = "compare_models",
    srcs = ["compare_models.cc"],
    deps = [
        "//models/litert",
        "//models/network:simplify",
        "//models/onnxruntime",
        "//models/tflite:read_tflite",
    ],
)
