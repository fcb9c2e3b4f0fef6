load("//sdk:defs.bzl", "weft_calculator", "weft_plugin")

package(
    default_testonly = True,
    default_visibility = ["//tools:__pkg__"],
)

weft_calculator(
    name = "repeat",
    srcs = [
        "busy_calculator.cc",
        "repeat_calculator.cc",
    ],
    copts = ["-O0"],
    protos = ["repeat.proto"],
)

weft_plugin(
    name = "librepeat.so",
    deps = [":repeat"],
)
