# Installs the SDK, and builds programs and plug-ins against it.

load("//third_party:build_defs.bzl", "weft_python_test")

weft_python_test(
    name = "sdk_test",
    size = "large",
    data = [
        "//bindings/c:example.c",
        "//examples/custom_calculator:libposterize.so",
        "//examples/custom_calculator:posterize_ramp",
        "//examples/custom_calculator:project",
        "//examples/hello_world:hello_world.cc",
        "//sdk:package.sh",
        "//sdk:weft.tar",
        "//tools:weft",
    ],
)
