# The framework's tests.

load("//third_party:build_defs.bzl", "weft_test")

weft_test(
    name = "framework_test",
    srcs = glob(["*_test.cc"]),
    deps = [
        "//framework/authoring:builder",
        "//framework/config",
        "//framework/embedding:graph_path",
        "//framework/plugins",
        "//framework/testing:calculator_runner",
        "//framework/testing:harness",
        "//framework/testing:scripted_graph",
        "//framework/testing:test_options_proto",
    ],
)
