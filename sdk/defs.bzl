"""Macros for projects that depend on Weft. docs/sdk.md shows them in use."""

load("//bindings/java/aar:aar.bzl", _weft_aar = "weft_aar")
load("//third_party:proto.bzl", "cc_protos")
load(":linking.bzl", "without_weft")

weft_aar = _weft_aar

_API = Label("//:api")

def weft_proto(name, srcs, deps = [], import_dir = None, **kwargs):
    """C++ classes for .proto files, which may import MediaPipe's framework and result messages.

    Args:
      name: the C++ library.
      srcs: .proto files.
      deps: libraries that have the other files that they import.
      import_dir: what imports and includes put before their names. By default, the package's path.
      **kwargs: common attributes, such as `visibility`.
    """
    folder = native.package_name() if import_dir == None else import_dir
    import_paths = {src: (folder + "/" + src.lstrip(":")).lstrip("/") for src in srcs}
    cc_protos(name, import_paths, deps = deps + [_API], **kwargs)

def weft_calculator(name, protos = [], import_dir = None, deps = [], copts = [], **kwargs):
    """A library of calculators. A program that depends on it can use them in its graphs.

    Args:
      name: the library.
      protos: the .proto files of their options.
      import_dir: as for weft_proto.
      deps: libraries besides Weft's.
      copts: compiler flags besides -std=c++20.
      **kwargs: srcs, hdrs and the other attributes of cc_library.
    """
    if protos:
        common = {key: kwargs[key] for key in ["tags", "testonly", "visibility"] if key in kwargs}
        weft_proto(name + "_proto", protos, deps, import_dir, **common)
        deps = deps + [name + "_proto"]
    native.cc_library(
        name = name,
        copts = ["-std=c++20"] + copts,
        deps = deps + [_API],
        **dict(kwargs, alwayslink = True, linkstatic = True)
    )

def weft_subgraph(name, graph, register_as, deps = [], **kwargs):
    """A library that offers a .pbtxt file to other graphs as a node.

    Args:
      name: the library.
      graph: the file.
      register_as: what those nodes give as their `calculator`.
      deps: the calculators and subgraphs of your own that it uses.
      **kwargs: common attributes, such as `visibility`.
    """
    native.genrule(
        name = name + ".embed",
        srcs = [graph],
        outs = [name + ".embedded.cc"],
        cmd = r"""{
          echo '#include "weft/framework/subgraph.h"'
          echo 'static constexpr char kText[] = ""'
          od -An -v -tx1 '$<' | sed 's/ /\\x/g; s/.*/"&"/'
          echo '; WEFT_INTERNAL_AT_STARTUP(weft::RegisterSubgraph('
          echo '    "%s", std::string(kText, sizeof kText - 1), "$(rootpath %s)"));'
        } > '$@'""" % (register_as, graph),
        **kwargs
    )
    weft_calculator(name, srcs = [name + ".embed"], deps = deps, **kwargs)

def weft_plugin(name, deps, **kwargs):
    """A shared library for `weft --plugin` and weft::LoadPlugin. It has no copy of Weft in it.

    Args:
      name: the file, such as "libmine.so".
      deps: its calculators and subgraphs.
      **kwargs: common attributes, such as `visibility`.
    """
    without_weft(name = name + ".contents", deps = deps, **kwargs)
    native.cc_binary(
        name = name,
        deps = [name + ".contents"],
        linkopts = ["-Wl,--as-needed"],
        linkshared = True,
        **kwargs
    )
