"""Builds the wheel for pip and uv, which call the public functions here in the checkout's root.

Bazel builds the extension. auditwheel then adds the shared libraries that it needs, under names of
their own, and chooses the oldest manylinux tag that they allow.
"""

import importlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGE = Path("bindings/python/weft")
EXTENSION = Path("bazel-bin/bindings/python/_native.abi3.so")
FONT = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
# auditwheel leaves these to the system.
NOT_BUNDLED = re.compile(r"lib(c|dl|gcc_s|m|pthread|rt|stdc\+\+|z)\.so")
# FFmpeg may be under the GPL, and GL's libraries belong with the machine's driver.
FORBIDDEN = re.compile(r"lib(av|sw|EGL|GL|OpenCL)")

WHEEL = f"""\
Wheel-Version: 1.0
Generator: weft_backend
Root-Is-Purelib: false
Tag: cp310-abi3-linux_{os.uname().machine}
"""


def _copy(file: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, folder / file.name)


def _add_extension(package: Path) -> None:
    is_fresh_clone = not Path("bazel-bin").exists()
    subprocess.check_call(["./dev", "extension"])
    subprocess.check_call(["strip", "--strip-unneeded", EXTENSION, "-o", package / EXTENSION.name])
    if is_fresh_clone:  # pip deletes its clone, which would leave Bazel's server and files behind.
        subprocess.check_call(["tools/bazel", "clean", "--expunge"])


def _add_files(package: Path) -> None:
    # A checkout may hold copies of the extension and the ready graphs, for running in place.
    def left_out(folder: str, names: list[str]) -> list[str]:
        return ["__pycache__", *([EXTENSION.name, "graphs"] if Path(folder) == PACKAGE else [])]

    shutil.copytree(PACKAGE, package, ignore=left_out)
    for graph in Path("graphs").glob("*.pbtxt"):
        _copy(graph, package / "graphs")
    if FONT.exists():
        _copy(FONT, package / "fonts")


def _bundled_libraries(extension: Path) -> list[Path]:
    listing = subprocess.check_output(["ldd", extension], text=True)
    found = map(Path, re.findall(r"=> (/.*) \(", listing))
    libraries = [library for library in found if not NOT_BUNDLED.match(library.name)]
    if unwanted := [library.name for library in libraries if FORBIDDEN.match(library.name)]:
        sys.exit(f"the extension must not link {', '.join(unwanted)}")
    return libraries


def _add_licences(bundled: list[Path], folder: Path) -> None:
    """Each file's terms are those of the Debian package that it came from."""
    _copy(Path("LICENSE"), folder)
    _copy(Path("NOTICE"), folder)
    for file in bundled:
        owner = ""
        if shutil.which("dpkg-query"):
            # dpkg knows a file under /lib or under /usr/lib, but not under both.
            pattern = "*" + str(file.resolve()).removeprefix("/usr")
            query = subprocess.run(["dpkg-query", "-S", pattern], capture_output=True, text=True)
            owner = query.stdout.partition(":")[0]
        terms = Path("/usr/share/doc", owner, "copyright")
        if terms.exists():
            shutil.copyfile(terms, folder / f"{owner}.txt")
        else:
            print(f"warning: add the licence of {file} before you share the wheel", file=sys.stderr)


def prepare_metadata_for_build_wheel(directory: str, config_settings: object = None) -> str:
    """Writes the .dist-info folder in `directory`, and returns its name."""
    # These two exist only in the build's own environment.
    toml, standard = map(importlib.import_module, ["tomli", "pyproject_metadata"])
    project = toml.loads(Path("pyproject.toml").read_text("utf-8"))
    [version] = re.findall(r'^VERSION = "(.*)"', Path("framework/version.bzl").read_text(), re.M)
    project["project"].update(version=version, dynamic=[])
    info = Path(directory, f"weft_vision-{version}.dist-info")
    info.mkdir()
    metadata = standard.StandardMetadata.from_pyproject(project)
    (info / "METADATA").write_bytes(bytes(metadata.as_rfc822()))
    (info / "WHEEL").write_text(WHEEL)
    return info.name


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """Writes the wheel in `wheel_directory`, and returns its name."""
    with tempfile.TemporaryDirectory() as work:
        tree, repaired = Path(work, "tree"), Path(work, "repaired")
        package = tree / "weft"
        _add_files(package)
        _add_extension(package)
        info = tree / prepare_metadata_for_build_wheel(str(tree))
        _add_licences([FONT, *_bundled_libraries(package / EXTENSION.name)], info / "licenses")
        subprocess.check_call([sys.executable, "-m", "wheel", "pack", tree, "--dest-dir", work])
        [plain] = Path(work).glob("*.whl")
        subprocess.check_call([sys.executable, "-m", "auditwheel", "repair", plain, "-w", repaired])
        [wheel] = repaired.iterdir()
        _copy(wheel, Path(wheel_directory))
        return wheel.name


class UnsupportedOperation(Exception):
    """Tells a frontend to build the wheel straight from the checkout."""


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("Weft's source is its git repository. Build a wheel from that.")
