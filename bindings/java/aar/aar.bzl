"""The Android archive. docs/android.md shows it in use."""

load("//third_party/cross:repositories.bzl", "ANDROID_TRIPLES")
load(":link_kit.bzl", "LinkKitInfo", "android_link_kit", "link_kit")

# No Android device loads libraries from a folder of this name.
_HOST_ONLY = "host-only"

_LINK_FLAGS = [
    "-fuse-ld=lld",  # The NDK's linker, also for the host: GNU ld has no --start-lib.
    "-Wl,-soname,libweft_jni.so",
    "-Wl,--no-undefined",
    "-Wl,--as-needed",
    "-Wl,--gc-sections",
    "-Wl,--icf=safe",
    "-Wl,-z,max-page-size=16384",
]

def _run(ctx, mnemonic, executable, arguments, inputs, output):
    ctx.actions.run(
        executable = executable,
        arguments = [arguments],
        inputs = inputs,
        outputs = [output],
        mnemonic = mnemonic,
        use_default_shell_env = True,
    )
    return output

def _declare(ctx, path):
    return ctx.actions.declare_file("%s.parts/%s" % (ctx.label.name, path))

def _inventory(ctx):
    inventory = _declare(ctx, "inventory.txt")
    if not ctx.files.graphs:
        ctx.actions.write(inventory, "")
        return inventory
    program = ctx.files.emulator + [ctx.executable.lister]
    arguments = ctx.actions.args().add_all(program[1:] + [inventory] + ctx.files.graphs)
    return _run(ctx, "AarInventory", program[0], arguments, program + ctx.files.graphs, inventory)

def _choose(ctx, abi, kit, inventory):
    chosen = _declare(ctx, abi + "/calculators.params")
    arguments = ctx.actions.args().add("--inventory", inventory).add("--output", chosen)
    for pair in kit.calculators:
        arguments.add_all("--file", pair)
    return _run(ctx, "AarChoose", ctx.file._choose, arguments, [inventory], chosen)

def _link(ctx, abi, kit, chosen):
    library = _declare(ctx, abi + "/libweft_jni.so")
    arguments = ctx.actions.args().add_all(kit.flags + _LINK_FLAGS).add("-o", library)
    arguments.add(ctx.file._exports, format = "-Wl,--version-script=%s")
    arguments.add_all(kit.whole).add(chosen, format = "@%s")
    arguments.add_all(["-Wl,--start-lib"] + kit.if_needed + ["-Wl,--end-lib"] + kit.archives + kit.library_flags)
    inputs = kit.whole + kit.if_needed + kit.archives + [chosen, ctx.file._exports]
    return _run(ctx, "AarLink", kit.linker, arguments, inputs, library)

def _strip(ctx, abi, kit, library):
    stripped = _declare(ctx, abi + "/stripped.so")
    arguments = ctx.actions.args().add("--strip-all", library).add("-o", stripped)
    return _run(ctx, "AarStrip", kit.strip, arguments, [library], stripped)

def _aar_impl(ctx):
    inventory = _inventory(ctx)
    arguments = ctx.actions.args().add("--inventory", inventory).add("--output", ctx.outputs.out)
    arguments.add_all(["--tasks"] if ctx.attr.tasks else [])
    inputs, unstripped = [inventory], []
    for target, abi in ctx.attr.kits.items():
        kit = target[LinkKitInfo]
        unstripped.append(_link(ctx, abi, kit, _choose(ctx, abi, kit, inventory)))
        inputs.append(_strip(ctx, abi, kit, unstripped[-1]))
        arguments.add_all("--library", [abi, inputs[-1]])

    files = [("classes.jar", ctx.file._classes)] + [(file.basename, file) for file in ctx.files._metadata]
    files += [("assets/" + file.basename, file) for file in ctx.files.graphs + ctx.files.assets]
    files += [("licenses/weft/" + file.basename, file) for file in ctx.files._own_notices]
    files += [("licenses/" + file.basename, file) for file in ctx.files._notices + ctx.files.notices]
    for pair in files:
        arguments.add_all("--file", pair)
    resources = ctx.files.resources + ctx.files._font
    arguments.add_all(resources, before_each = "--resource").add_all(ctx.files.engines, before_each = "--engine")
    inputs += [file for _, file in files] + resources + ctx.files.engines
    _run(ctx, "AarPack", ctx.file._pack, arguments, inputs, ctx.outputs.out)
    return [OutputGroupInfo(unstripped = depset(unstripped))]

_aar = rule(_aar_impl, attrs = {
    "assets": attr.label_list(allow_files = True),
    "emulator": attr.label_list(allow_files = True),
    "engines": attr.label_list(allow_files = True),
    "graphs": attr.label_list(allow_files = [".pbtxt", ".binarypb"]),
    "kits": attr.label_keyed_string_dict(providers = [LinkKitInfo], allow_empty = False),
    "notices": attr.label_list(allow_files = True),
    "out": attr.output(),
    "resources": attr.label_list(allow_files = True),
    "tasks": attr.bool(),
    # Not in Bazel's own configuration for tools, where all of Weft would be compiled once more.
    "lister": attr.label(executable = True, cfg = "target"),
    "_choose": attr.label(default = "//bindings/java/aar:choose.py", allow_single_file = True),
    "_classes": attr.label(default = "//bindings/java:weft", allow_single_file = True),
    "_exports": attr.label(default = "//bindings/java:jni/exports.lds", allow_single_file = True),
    "_font": attr.label(default = "@weft_font//:files"),
    "_metadata": attr.label(default = "//bindings/java/aar:metadata"),
    "_notices": attr.label(default = "@weft_notices//:files"),
    "_own_notices": attr.label_list(default = ["//:LICENSE", "//:NOTICE"], allow_files = True),
    "_pack": attr.label(default = "//bindings/java/aar:pack.py", allow_single_file = True),
})

def weft_aar(name, graphs = [], deps = [], resources = [], engines = [], notices = [], abis = ANDROID_TRIPLES.keys(), tasks = False, assets = [], **kwargs):
    """NAME.aar: the Java API, with the calculators that some graphs use, or with the tasks.

    Args:
      name: the target. Its output group `unstripped` has the libraries with their symbols.
      graphs: .pbtxt or .binarypb files. They become assets, by their file names.
      deps: your own calculators and subgraphs. They are linked whole.
      resources: models and other files. One becomes an asset if a graph names the end of its path.
      engines: the .aar files of LiteRT and ONNX Runtime. A library is taken if a graph needs it.
      notices: licence files to pack beside those of Weft's libraries.
      abis: some of "arm64-v8a" and "x86_64". Or "host-only", to try the archive with no NDK.
      tasks: whether to have the tasks. They bring every built-in calculator, and need LiteRT.
      assets: files that become assets, by their file names, such as the tasks' files.
      **kwargs: common attributes, such as `visibility`.
    """
    if not graphs and not tasks:
        fail("weft_aar: give it `graphs`, or `tasks = True`")
    part = {"tags": ["manual"], "testonly": kwargs.get("testonly", False), "visibility": ["//visibility:private"]}
    if graphs:
        native.cc_binary(name = name + ".inventory", deps = deps + [Label("//bindings/java/aar:inventory")], **part)

    # A task writes its graph in the app, from its file and options, so its calculators are unknown here.
    for_tasks = [Label("//bindings/java:jni_with_tasks")] if tasks else []
    link_kit(name = name + "." + _HOST_ONLY, deps = deps + for_tasks, all_calculators = tasks, **part)
    for abi in abis:
        if abi in ANDROID_TRIPLES:
            android_link_kit(name = name + "." + abi, abi = abi, kit = name + "." + _HOST_ONLY, **part)
        elif abi != _HOST_ONLY:
            fail("weft_aar: there is no ABI %r; there are %s" % (abi, ANDROID_TRIPLES.keys() + [_HOST_ONLY]))
    _aar(
        name = name,
        out = name + ".aar",
        graphs = graphs,
        tasks = tasks,
        assets = assets,
        resources = resources,
        engines = engines,
        notices = notices,
        kits = {name + "." + abi: abi for abi in abis},
        lister = name + ".inventory" if graphs else None,
        emulator = select({
            str(Label("//third_party/cross")): [Label("//third_party/cross:emulate.sh")],
            "//conditions:default": [],
        }),
        **kwargs
    )
