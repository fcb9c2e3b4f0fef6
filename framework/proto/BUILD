load("//:folders.bzl", "later_folders")
load("//third_party:build_defs.bzl", "weft_proto_library")

package(default_visibility = later_folders())

weft_proto_library(
    name = "calculator_proto",
    srcs = [
        "calculator.proto",
        "calculator_options.proto",
        "mediapipe_options.proto",
        "stream_handler.proto",
        "thread_pool_executor.proto",
    ],
    import_dir = "mediapipe/framework",
)

weft_proto_library(
    name = "stream_handler_options_proto",
    srcs = glob(["*_input_stream_handler.proto"]),
    import_dir = "mediapipe/framework/stream_handler",
    deps = [":calculator_proto"],
)
