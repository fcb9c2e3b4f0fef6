#!/usr/bin/python3
"""Downloads the inference engines and MediaPipe's models from their makers' wheels on PyPI.

They go to weft/engines and weft/models in $XDG_CACHE_HOME or ~/.cache, where Weft looks for them.
What is there already is not downloaded again. The package index is the one that pip or uv is
configured to use.
"""

# This file is also the script weft-fetch, so it imports only the standard library.

import argparse
import base64
import configparser
import contextlib
import fcntl
import hashlib
import html.parser
import http.client
import netrc
import os
import re
import ssl
import sys
import tempfile
import urllib.request
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit


class FetchError(RuntimeError):
    """An engine or the models could not be downloaded or stored."""


class Wheel(NamedTuple):
    """Files to take from a wheel. The checksums are those of its builds for CPython 3.11."""

    requirement: str
    sha256: list[str]
    files: dict[str, str]  # From a pattern for names in the wheel, to a path in the cache.
    machine: str = os.uname().machine

    @property
    def project(self) -> str:
        return self.requirement.partition("==")[0]

    def is_at(self, url: str) -> bool:
        stem = re.escape(self.requirement.replace("-", "_").replace("==", "-"))
        tags = rf"py3-none-any|cp311-cp311-manylinux\S*_{self.machine}"
        return bool(re.search(rf"/{stem}-({tags})\.whl$", unquote(urlsplit(url).path)))

    def receipt(self, cache: Path) -> Path:
        """It lies with the files, so that a copy of their folder is complete."""
        folder = next(iter(self.files.values())).partition("/")[0]
        return cache / folder / f".{self.project}"


WHEELS = {
    "litert": Wheel(
        "ai-edge-litert==2.2.0",
        [
            "0171f556fffa335281acd7d468de999fd4de32f6bf1a5f14e680676591cef764",  # x86_64
            "808da1d1b3f93f05ce27444bf3d3bed8be928d2779483b5065df226e01c599d5",  # aarch64
        ],
        {r"ai_edge_litert/libLiteRt\.so": "engines/libLiteRt.so"},
    ),
    "onnxruntime": Wheel(
        "onnxruntime==1.32.0",
        [
            "5a34fc4dfeb5a7b4a74c95dcba1e773d722abda720b474edf1b0c419dc6d163d",  # x86_64
            "2303372a85299b6757b0e11e1cbf13e410ddf7e10c37f4b37e99d1c90e7daf7c",  # aarch64
        ],
        {r"onnxruntime/capi/libonnxruntime\.so\..*": "engines/libonnxruntime.so"},
    ),
    "models": Wheel(
        "mediapipe==0.10.21",
        ["05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"],
        {
            r"mediapipe/modules/.*\.(tflite|txt)": r"models/\g<0>",
            r".*\.dist-info/LICENSE": "models/mediapipe/LICENSE",
        },
        machine="x86_64",  # Models suit any.
    ),
}


def _config_files(name: str) -> list[Path]:
    """The system's files of that name and then the user's, which overrules them."""
    system = (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":")
    user = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return [Path(folder, name) for folder in [*system, "/etc", user]]


def _pip_settings() -> dict[str, str]:
    *system, user = _config_files("pip/pip.conf")
    older = [Path("/etc/pip.conf"), Path(os.path.expanduser("~/.pip/pip.conf"))]
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    parser = configparser.RawConfigParser(strict=False)
    if chosen != os.devnull:
        parser.read([*system, *older, user, Path(sys.prefix, "pip.conf"), chosen], "utf-8-sig")
    sections = [parser[name] for name in ("global", "install", "download") if name in parser]
    variables = {name[4:]: value for name, value in os.environ.items() if name.startswith("PIP_")}
    return {
        name.lower().replace("_", "-"): value
        for settings in [*sections, variables]
        for name, value in settings.items()
        if value
    }


def _uv_indexes() -> tuple[str, list[str]]:
    """The index that takes PyPI's place, if any, and the further ones."""
    default, others = "", []
    if sys.version_info >= (3, 11):
        import tomllib

        for file in filter(os.path.isfile, _config_files("uv/uv.toml")):
            settings = tomllib.loads(file.read_text("utf-8-sig"))
            default = settings.get("index-url", default)
            for index in settings.get("index", []):
                if index.get("default"):
                    default = index["url"]
                elif not index.get("explicit"):
                    others.append(index["url"])
    for variable in "UV_INDEX", "UV_EXTRA_INDEX_URL":
        others += [re.sub(r"^[\w-]+=", "", url) for url in os.environ.get(variable, "").split()]
    return os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL") or default, others


class _Links(html.parser.HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.targets: list[str] = []
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.targets += [value for name, value in attrs if name == "href" and value]


class _Indexes:
    """The places that the user gets packages from. Checksums make their order immaterial."""

    def __init__(self) -> None:
        self._pip = _pip_settings()
        self._logins: dict[str, str] = {}  # By host and port.

    def pages(self, project: str) -> list[str]:
        """The URLs that may list the project's files. They hold no passwords."""
        pages = self._pip.get("find-links", "").split()
        if self._pip.get("no-index", "").lower() not in ("1", "on", "true", "yes"):
            uv_default, others = _uv_indexes()
            chosen = [url for url in (self._pip.get("index-url"), uv_default) if url]
            others += self._pip.get("extra-index-url", "").split()
            indexes = [*(chosen or ["https://pypi.org/simple"]), *others]
            pages += [f"{index.rstrip('/')}/{project}/" for index in indexes]
        return list(dict.fromkeys(map(self._without_login, pages)))

    def links(self, page: str) -> list[str]:
        folder = Path(unquote(urlsplit(page).path))
        if page.startswith("file:") and folder.is_dir():
            if not (folder / "index.html").exists():
                return [file.as_uri() for file in folder.iterdir()]
            page = (folder / "index.html").as_uri()
        with self.open(page) as response:
            targets = _Links(response.read().decode(errors="replace")).targets
            return [self._without_login(urljoin(response.url, target)) for target in targets]

    def open(self, url: str) -> http.client.HTTPResponse:
        parts = urlsplit(url)
        request = urllib.request.Request(url, headers={"Accept": "text/html, */*;q=0.1"})
        if login := self._logins.get(parts.netloc) or _netrc_login(parts.hostname or ""):
            token = base64.b64encode(login.encode()).decode()
            request.add_unredirected_header("Authorization", f"Basic {token}")
        tls = ssl.create_default_context()
        if "cert" in self._pip:
            tls.load_verify_locations(self._pip["cert"])
        if "client-cert" in self._pip:
            tls.load_cert_chain(self._pip["client-cert"])
        proxy = self._pip.get("proxy")
        opener = urllib.request.build_opener(
            urllib.request.HTTPSHandler(context=tls),
            urllib.request.ProxyHandler({"http": proxy, "https": proxy} if proxy else None),
        )
        seconds = self._pip.get("timeout") or self._pip.get("default-timeout") or 15
        response: http.client.HTTPResponse = opener.open(request, timeout=float(seconds))
        return response

    def _without_login(self, location: str) -> str:
        parts = urlsplit(location)
        if not parts.scheme:
            return Path(location).expanduser().absolute().as_uri()
        login, _, host = parts.netloc.rpartition("@")
        if login:
            self._logins[host] = unquote(login if ":" in login else f"{login}:")
        return parts._replace(netloc=host).geturl()


def _netrc_login(host: str) -> str:
    with contextlib.suppress(OSError, netrc.NetrcParseError):
        if entry := netrc.netrc(os.environ.get("NETRC")).authenticators(host):
            return f"{entry[0]}:{entry[2]}"
    return ""


def _with_progress(response: http.client.HTTPResponse, name: str) -> Iterator[bytes]:
    """The body, in pieces. A terminal or a notebook gets a bar, and a log gets one line."""
    total = int(response.headers.get("Content-Length") or 0)
    is_watched = sys.stderr is not None and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    label = f"weft: downloading {name}"
    print(label, end="" if is_watched else "\n", file=sys.stderr, flush=True)
    done = 0
    try:
        while piece := response.read(1 << 18):
            yield piece
            done += len(piece)
            if is_watched:
                bar = f" [{'#' * (20 * done // total):20}]" if total else ""
                print(f"\r{label}{bar} {done / 1e6:.1f} MB", end="", file=sys.stderr, flush=True)
    finally:
        if is_watched:
            print(file=sys.stderr)
    if done < total:
        raise OSError("the download was cut short")


def _download(wheel: Wheel, file: IO[bytes]) -> None:
    indexes = _Indexes()
    failures = []
    for page in indexes.pages(wheel.project):
        try:
            url = next(filter(wheel.is_at, indexes.links(page)), None)
            if url is None:
                raise OSError(f"it has no such wheel for Linux on {wheel.machine}")
            file.seek(0)
            file.truncate()
            digest = hashlib.sha256()
            with indexes.open(url) as response:
                for piece in _with_progress(response, wheel.requirement):
                    digest.update(piece)
                    file.write(piece)
            if digest.hexdigest() not in wheel.sha256:
                raise OSError(f"its wheel has the wrong checksum, {digest.hexdigest()}")
            return
        except (OSError, http.client.HTTPException) as error:
            failures.append(f"\n  {page}: {error}")
    raise FetchError(
        f"cannot download {wheel.requirement}, which Weft needs once.{''.join(failures)}\n"
        "Check the network and pip's settings. For a machine with no network, run weft-fetch or "
        f"`python -m weft fetch` on another, and copy its cache folder to {default_cache()}."
    )


def _is_fetched(wheel: Wheel, cache: Path) -> bool:
    try:
        requirement, *paths = wheel.receipt(cache).read_text().split("\n")
    except OSError:
        return False
    return requirement == wheel.requirement and all((cache / path).exists() for path in paths)


def _unpack(wheel: Wheel, file: IO[bytes], cache: Path) -> None:
    # By renaming, so that a program that has the old file open keeps all of it.
    def place(path: Path, contents: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_name(f"{path.name}.unfinished")
        unfinished.write_bytes(contents)
        unfinished.replace(path)

    placed = []
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            for pattern, target in wheel.files.items():
                if match := re.fullmatch(pattern, name):
                    placed.append(match.expand(target))
                    place(cache / placed[-1], archive.read(name))
    place(wheel.receipt(cache), "\n".join([wheel.requirement, *placed]).encode())


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    with open(path, "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # Closing would leave it to a child forked meanwhile.


def _ensure(wheel: Wheel, cache: Path) -> None:
    if _is_fetched(wheel, cache):
        return
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with _locked(cache / f".{wheel.project}.lock"):
            if not _is_fetched(wheel, cache):  # Whoever had the lock may have fetched it.
                with tempfile.TemporaryFile(dir=cache) as file:
                    _download(wheel, file)
                    _unpack(wheel, file, cache)
    except (OSError, ValueError, configparser.Error) as error:
        raise FetchError(f"cannot fetch {wheel.requirement} into {cache}: {error}") from error


def default_cache() -> Path:
    """The folder in which Weft looks for engines and models."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft"


def fetch(what: str | Wheel | None = None, cache: str | os.PathLike[str] | None = None) -> None:
    """Downloads engines and models now, instead of when a graph or a task first needs them.

    Any number of threads and processes may call this at once. Only one of them downloads.

    Args:
        what: "litert", "onnxruntime" or "models". By default, all three.
        cache: The folder to fill. By default, the one in which Weft looks.

    Raises:
        RuntimeError: A download failed, or the folder cannot be written.
    """
    if isinstance(what, str):
        if what not in WHEELS:
            raise ValueError(f"cannot fetch {what!r}; the choices are {', '.join(WHEELS)}")
        what = WHEELS[what]
    for wheel in [what] if what else WHEELS.values():
        _ensure(wheel, Path(cache or default_cache()))


def ensure_engine(name: str) -> None:
    """Fetches "litert" or "onnxruntime", unless the user has chosen other builds of the engines."""
    if not os.environ.get("WEFT_ENGINE_DIR"):
        fetch(name)


def ensure_models() -> None:
    """Fetches the models of the ready graphs."""
    fetch("models")


def main(arguments: list[str] | None = None, program: str = "weft-fetch") -> None:
    """The command line."""
    parser = argparse.ArgumentParser(prog=program, description=__doc__)
    parser.add_argument("what", nargs="*", help=f"any of {', '.join(WHEELS)}; by default, all")
    try:
        for name in parser.parse_args(arguments).what or WHEELS:
            fetch(name)
    except ValueError as error:
        parser.error(str(error))
    except FetchError as error:
        sys.exit(f"weft: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
