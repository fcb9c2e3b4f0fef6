load("//third_party:build_defs.bzl", "weft_test")

weft_test(
    name = "tasks_test",
    srcs = ["tasks_test.cc"],
    data = ["//graphs:photos"],
    deps = [
        "//framework/testing:status_matchers",
        "//media",
        "//tasks/vision",
    ],
)
