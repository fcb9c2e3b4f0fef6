load("//third_party:build_defs.bzl", "weft_binary", "weft_library")

package(default_visibility = ["//visibility:private"])

weft_binary(
    name = "demo_cpu",
    srcs = ["cpu_main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":demo",
        "//formats:image_frame",
    ],
)

weft_binary(
    name = "demo_gpu",
    srcs = ["gpu_main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":demo",
        "//formats:gpu_buffer",
    ],
)

weft_library(
    name = "demo",
    srcs = [
        "demo.cc",
        "flags.cc",
        "window.cc",
    ],
    hdrs = [
        "demo.h",
        "flags.h",
        "window.h",
    ],
    deps = [
        "//:plugin_host",
        "//gpu:gpu_service",
        "//media",
        "//media/io:file_system",
        "//media/io:tensor_packet",
        "//media/pictures",
        "//media/video:camera",
        "//third_party:sdl",
        "//third_party:sdl_font",
        "//tools:environment",
        "//tools:options",
        "//tools:watcher",
    ],
)

weft_binary(
    name = "fake_camera.so",
    testonly = True,
    srcs = ["fake_camera.cc"],
    linkshared = True,
)

sh_test(
    name = "demo_test",
    srcs = ["//tools:run_python_test.sh"],
    args = ["$(location demo_test.py)"],
    data = [
        "demo_test.py",
        ":demo_cpu",
        ":demo_gpu",
        ":fake_camera.so",
        "//examples/custom_calculator:libposterize.so",
        "//graphs",
        "//graphs:photos",
        "//tools:weft_testing.py",
    ],
    env = {"PYTHONPATH": "tools"},
)
