load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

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
        "//models/onnx:read_onnx",
        "//models/onnxruntime",
        "//models/tflite:read_tflite",
    ],
)

[sh_test(
    name = test[:-len(".py")],
    srcs = ["//tools:run_python_test.sh"],
    args = ["$(location %s)" % test],
    data = [
        test,
        "cases.py",
        ":compare_models",
    ],
) for test in glob(["*_test.py"])]

weft_library(
    name = "models_fuzz_target",
    srcs = ["models_fuzzer.cc"],
    deps = [
        "//models/gpu:compiler",
        "//models/network:simplify",
        "//models/onnx:read_onnx",
        "//models/tflite:read_tflite",
    ],
)

# Needs --config=fuzz, which links libFuzzer's main.
weft_binary(
    name = "models_fuzzer",
    tags = ["manual"],
    deps = [":models_fuzz_target"],
)
