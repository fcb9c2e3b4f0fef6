load("//:folders.bzl", "later_folders")
load("//framework:version.bzl", "SONAME", "VERSION", "versioned_file")
load(":archive.bzl", "sdk_archive")
load(":headers.bzl", "PUBLIC_HEADERS")
load(":linking.bzl", "without_weft")

package(default_visibility = later_folders())

LIBRARY = "libweft.so." + VERSION

cc_binary(
    name = "libweft.so",
    linkopts = [
        "-Wl,-soname," + SONAME,
        "-Wl,-z,defs",
        "-Wl,-Bsymbolic-functions",  # Its calls to itself cost what they do in a static program.
    ],
    linkshared = True,
    deps = ["//:weft"],
)

without_weft(
    name = "command",
    deps = ["//tools:main"],
)

cc_binary(
    name = "weft",
    additional_linker_inputs = [":libweft.so"],
    linkopts = [
        "$(location :libweft.so)",
        "-Wl,-rpath,$$ORIGIN/../lib",
    ],
    deps = [":command"],
)

[versioned_file(
    name = "fill_" + template,
    out = template[:-len(".in")],
    template = template,
    texts = {"ABSEIL": "@weft_absl_for_ported_code//:packages.txt"},
) for template in glob(["*.in"])]

sdk_archive(
    name = "archive",
    testonly = True,  # For status_matchers.h.
    out = "weft.tar",
    files = {
        ":libweft.so": "lib/" + LIBRARY,
        ":weft": "bin/weft",
        "weft-config-version.cmake": "lib/cmake/weft/",
        "weft-config.cmake": "lib/cmake/weft/",
        "weft-mediapipe.pc": "lib/pkgconfig/",
        "weft.pc": "lib/pkgconfig/",
        "//:LICENSE": "share/doc/weft/LICENSE",
        "//:NOTICE": "share/doc/weft/NOTICE",
        "//compat:headers": "include/weft/compat/",
        "//examples/classifier:export_resnet.py": "share/weft/examples/classifier/",
        "//graphs": "share/weft/graphs/",
        "//graphs:photos": "share/weft/graphs/",
        "//graphs/marks:files": "share/weft/graphs/marks/",
        "//graphs/modules:files": "share/weft/graphs/modules/",
        "//tools:fetch.py": "bin/weft-fetch",
    },
    headers = PUBLIC_HEADERS,
    libraries = [
        "//:weft",
        "//framework/testing:status_matchers",
    ],
    symlinks = {
        "lib/" + SONAME: LIBRARY,
        "lib/libweft.so": SONAME,
    },
)

exports_files(
    ["package.sh"],
    visibility = later_folders(),
)
