load("//third_party:build_defs.bzl", "weft_library", "weft_test")

weft_library(
    name = "cores",
    srcs = [
        "crowd.cc",
        "thread_chooser.cc",
        "threaded_model.cc",
    ],
    hdrs = [
        "crowd.h",
        "thread_chooser.h",
        "threaded_model.h",
    ],
    visibility = ["//models:__subpackages__"],
    deps = [
        "//framework/threads:fast_cores",
        "//models:model",
    ],
)

weft_test(
    name = "cores_test",
    srcs = ["cores_test.cc"],
    deps = [
        ":cores",
        "//framework:calculator",
        "//models/litert",
    ],
)
