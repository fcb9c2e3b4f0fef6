load("//third_party:build_defs.bzl", "weft_binary", "weft_library", "weft_python_test")

package(default_visibility = ["//visibility:private"])

weft_binary(
    name = "demo_cpu",
    srcs = ["cpu_main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":demo",
        "//formats/images:image_frame",
    ],
)

weft_binary(
    name = "demo_gpu",
    srcs = ["gpu_main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":demo",
        "//formats/images:gpu_buffer",
    ],
)

weft_library(
    name = "demo",
    srcs = [
        "demo.cc",
        "flags.cc",
    ],
    hdrs = [
        "demo.h",
        "flags.h",
    ],
    deps = [
        "//:plugin_host",
        "//gpu/api:gpu_service",
        "//media",
        "//media:live_sender",
        "//media/io:file_system",
        "//media/pictures",
        "//media/window",
        "//models/onnxruntime",
        "//tools/loading",
        "//tools/terminal:watcher",
    ],
)

weft_binary(
    name = "fake_camera.so",
    testonly = True,
    srcs = ["fake_camera.cc"],
    linkshared = True,
    deps = ["//framework/support:mutex"],
)

weft_python_test(
    name = "demo_test",
    data = [
        ":demo_cpu",
        ":demo_gpu",
        ":fake_camera.so",
        "//examples/custom_calculator:libposterize.so",
        "//graphs",
        "//graphs:photos",
        "//tests:weft_testing.py",
        "//tools:weft",
    ],
    env = {"PYTHONPATH": "tests"},
)
