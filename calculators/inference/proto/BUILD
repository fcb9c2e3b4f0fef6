# Options, under MediaPipe's package, field numbers and import paths.

load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

[weft_proto_library(
    name = name + "_proto",
    srcs = [name + ".proto"],
    import_dir = import_dir,
    deps = ["//framework/proto:calculator_proto"],
) for name, import_dir in [
    ("inference_calculator", "mediapipe/calculators/tensor"),
    ("local_file_contents_calculator", "mediapipe/calculators/util"),
    ("resource_provider_calculator", "mediapipe/calculators/util"),
    ("tflite_custom_op_resolver_calculator", "mediapipe/calculators/tflite"),
]]
