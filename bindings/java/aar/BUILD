load("//third_party:build_defs.bzl", "weft_library", "weft_python_test")
load(":aar.bzl", "weft_aar")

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
    name = "inventory",
    srcs = ["inventory.cc"],
    deps = [
        "//framework/embedding:calculator_graph",  # With the input stream handlers.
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

# The build cannot reach the real engine, so the test puts that in place of this one.
genrule(
    name = "empty_engine",
    testonly = True,
    outs = ["empty_engine.aar"],
    cmd = "cd $(@D) && install -D /dev/null jni/host-only/libLiteRt.so && jar cf empty_engine.aar jni && rm -r jni",
)

weft_aar(
    name = "host_tasks",
    testonly = True,
    abis = ["host-only"],
    assets = ["//graphs:photos/CREDITS.md"],
    engines = [":empty_engine"],
    tasks = True,
)

# For .ci/ndk_commands.py.
weft_aar(
    name = "android",
    testonly = True,
    graphs = TENSOR_GRAPHS,
    tags = ["manual"],
    tasks = True,
)

weft_python_test(
    name = "aar_test",
    args = select({
        "//third_party/cross": ["ArchiveTest"],
        "//conditions:default": [],
    }),
    data = [
        "choose.py",
        ":host.aar",
    ] + select({
        "//third_party/cross": [],
        "//conditions:default": [
            "pack.py",
            ":host.inventory",
            ":host_tasks.aar",
            "//bindings/c:photo",
            "//bindings/java:libweft_jni.so",
            "//bindings/java:weft",
            "//bindings/java/tests",
            "//graphs",
            "//graphs:photos",
            "@weft_font//:files",
        ],
    }),
)
