load("//third_party:build_defs.bzl", "weft_binary")

weft_binary(
    name = "process_frames",
    testonly = True,
    srcs = ["process_frames.cc"],
    copts = ["-O0"],
    deps = [
        "//formats:wrap",
        "//framework:cache_folder",
        "//framework:calculator_graph",
        "//graphs/modules",
    ],
)

sh_test(
    name = "process_test",
    srcs = ["//tools:run_python_test.sh"],
    args = ["$(location process_test.py)"],
    data = [
        "process_test.py",
        ":process_frames",
        "//graphs",
        "//graphs:photos",
    ],
)
