load("//third_party:build_defs.bzl", "weft_library", "weft_test")

weft_library(
    name = "cores",
    srcs = [
        "crowd.cc",
        "fast_cores.cc",
        "thread_chooser.cc",
        "threaded_model.cc",
    ],
    hdrs = [
        "crowd.h",
        "fast_cores.h",
        "thread_chooser.h",
        "threaded_model.h",
    ],
    visibility = ["//models:__subpackages__"],
    deps = ["//models:model"],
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
