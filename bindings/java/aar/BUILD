load("//third_party:build_defs.bzl", "weft_library")
load(":aar.bzl", "weft_aar")
load(":link_kit.bzl", "calculator_sources")

package(default_visibility = ["//visibility:public"])

exports_files([
    "choose.py",
    "pack.py",
])

filegroup(
    name = "metadata",
    srcs = [
        "AndroidManifest.xml",
        "proguard.txt",
    ],
)

weft_library(
    name = "survey",
    srcs = ["survey.cc"],
    deps = [
        "//framework:calculator_graph",  # With the input stream handlers.
        "//framework/config",
        "//graphs/modules",
    ],
)

# The core with the tensor calculators.
TENSOR_GRAPHS = [
    "//graphs:blur.pbtxt",
    "//graphs:mosaic.pbtxt",
]

weft_aar(
    name = "host",
    testonly = True,
    abis = ["host-only"],
    graphs = TENSOR_GRAPHS,
)

# For .ci/ndk_commands.py.
weft_aar(
    name = "android",
    testonly = True,
    graphs = TENSOR_GRAPHS,
    tags = ["manual"],
)

sh_test(
    name = "aar_test",
    srcs = ["//tools:run_python_test.sh"],
    args = ["$(location aar_test.py)"] + select({
        "//third_party/cross": ["ArchiveTest"],
        "//conditions:default": [],
    }),
    data = [
        "aar_test.py",
        "choose.py",
        ":host.aar",
    ] + select({
        "//third_party/cross": [],
        "//conditions:default": [
            "pack.py",
            ":calculator_sources",
            ":host.survey",
            "//bindings/java:libweft_jni.so",
            "//bindings/java:weft",
            "//bindings/java/tests",
            "//docs:reference.md",
            "//graphs",
            "//graphs:photos",
            "@weft_font//:files",
        ],
    }),
)

calculator_sources(
    name = "calculator_sources",
    testonly = True,
    kit = ":host.host-only",
)
