exports_files([
    ".clang-tidy",
    "README.md",
])

# The layers, lowest first. A package is visible to its own layer and those after it.
LAYERS = [
    "framework",
    "formats",
    "gpu",
    "media",
    "calculators",
    "graphs",
    "compat",
    "bindings",
    "tools",
    "examples",
    "sdk",
    "benchmarks",
    "docs",
]

[package_group(
    name = "from_" + layer,
    packages = ["//%s/..." % user for user in LAYERS[index:]],
) for index, layer in enumerate(LAYERS)]
