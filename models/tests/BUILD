load("//third_party:build_defs.bzl", "weft_binary", "weft_library", "weft_python_test", "weft_test")

package(default_testonly = True)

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

[weft_python_test(
    name = test[:-len(".py")],
    data = [
        "cases.py",
        ":compare_models",
    ],
) for test in glob(["*_test.py"])]

weft_library(
    name = "models_fuzz_target",
    srcs = ["models_fuzzer.cc"],
    deps = [
        "//models/gpu:compiler",
        "//models/metadata:describe_model",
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

weft_test(
    name = "cores_test",
    srcs = ["cores_test.cc"],
    deps = [
        "//framework/authoring:calculator",
        "//models/cores",
        "//models/litert",
    ],
)

weft_test(
    name = "environment_test",
    srcs = ["environment_test.cc"],
    deps = [
        "//models/litert",
        "//models/onnxruntime",
    ],
)
