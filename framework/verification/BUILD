load("//third_party:build_defs.bzl", "weft_binary", "weft_library", "weft_test")

weft_library(
    name = "config_fuzz_target",
    testonly = True,
    srcs = [
        "config_fuzzer.cc",
        "fuzzed_calculators.cc",
    ],
    deps = [
        "//framework/config",
        "//framework/handlers",
        "//framework/testing:test_options_proto",
    ],
)

# Needs --config=fuzz, which links libFuzzer's main.
weft_binary(
    name = "config_fuzzer",
    testonly = True,
    tags = ["manual"],
    deps = [":config_fuzz_target"],
)

weft_library(
    name = "trial",
    testonly = True,
    srcs = [
        "graph_model.cc",
        "probe.cc",
        "reference.cc",
        "soak_calculators.cc",
        "trial.cc",
    ],
    hdrs = [
        "graph_model.h",
        "probe.h",
        "reference.h",
        "shuffler.h",
        "trial.h",
    ],
    copts = ["-O1"],
    deps = ["//framework/embedding:calculator_graph"],
)

weft_test(
    name = "verification_test",
    srcs = glob(["*_test.cc"]),
    deps = [":trial"],
)
