load("//third_party:build_defs.bzl", "NO_FMA", "weft_library")

package(default_visibility = ["//:from_models"])

weft_library(
    name = "litert",
    srcs = [
        "attention_operators.cc",
        "isolate_outputs.cc",
        "litert_api.cc",
        "litert_kernels.cc",
        "litert_model.cc",
        "litert_runner.cc",
        "own_operators.cc",
    ],
    hdrs = [
        "attention_operators.h",
        "isolate_outputs.h",
        "litert_api.h",
        "litert_kernels.h",
        "litert_runner.h",
        "own_operators.h",
    ],
    copts = NO_FMA,
    # Else FlexBuffers needs its library, to read numbers from strings.
    local_defines = ["FLATBUFFERS_LOCALE_INDEPENDENT=0"],
    deps = [
        "//formats:geometry",
        "//models:engine_library",
        "//models:model",
        "//models/tflite:check_tflite",
    ],
)
