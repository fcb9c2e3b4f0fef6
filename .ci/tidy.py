#!/usr/bin/env python3
"""tidy.py CACHE: runs clang-tidy on all the C++ that Bazel would compile.

Most of a file's time goes on its headers, so the files of a folder are checked as one text, and its
tests as another. They are joined rather than included, since several checks look only at the main
file. The generated headers must have been built. CACHE remembers the texts that passed, by their
content and that of their headers.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CONFIG = ROOT / ".clang-tidy"
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={CONFIG}"]
# In its deep mode the analyzer takes minutes over one file of tests, and hours over the tree.
SHALLOW = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"]
FEWER_PAGE_FAULTS = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"}

# The flags that Weft's own rules give, as opposed to those of GCC's toolchain.
OWN_FLAG = re.compile(
    r" (-iquote |-isystem |-I|-D(?!_|NDEBUG)|-std=c..20|-m|-Wall|-Wextra|-Wno-mi)(\S*)"
)
# Programs and weak symbols define what other files do, and Highway's files include themselves.
STANDS_ALONE = re.compile(r"^int main\(|gnu::weak|foreach_target\.h", re.MULTILINE)


@dataclass
class Unit:
    """Files that are checked together."""

    sources: list[str] = field(default_factory=list)
    flags: dict[str, None] = field(default_factory=dict)  # An ordered set.

    def arguments(self) -> list[str]:
        return [word for flag in self.flags for word in flag.split()]

    def lines(self) -> list[tuple[str, str]]:
        """Each line and its place, less the includes that an earlier file has made."""
        joined: list[tuple[str, str]] = []
        for source in self.sources:
            included = {line for line, _ in joined if line.startswith("#include ")}
            for number, line in enumerate((ROOT / source).read_text().splitlines(), 1):
                if line in included:
                    included.remove(line)  # A second one in this file is a finding.
                else:
                    joined.append((line, f"{source}:{number}"))
        return joined


def units() -> list[Unit]:
    query = ["--output=jsonproto", "--noinclude_artifacts", 'mnemonic("CppCompile", //...)']
    found = subprocess.check_output([ROOT / "dev", "aquery", "--noshow_progress", *query])
    commands = [action["arguments"] for action in json.loads(found)["actions"]]
    by_source = {command[command.index("-c") + 1]: " ".join(command) for command in commands}
    by_name: dict[tuple[str, bool], Unit] = defaultdict(Unit)
    for source, command in sorted(by_source.items()):
        if source.startswith("bazel-out/") or not source.endswith(".cc"):
            continue
        alone = source.endswith("_android.cc") or STANDS_ALONE.search((ROOT / source).read_text())
        unit = by_name[source if alone else os.path.dirname(source), source.endswith("_test.cc")]
        unit.sources.append(source)
        unit.flags |= dict.fromkeys(map("".join, OWN_FLAG.findall(command)))
    return sorted(by_name.values(), key=lambda unit: -len(unit.sources))


@functools.cache
def digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def findings(unit: Unit, version: bytes, passes: Path) -> str:
    lines = unit.lines()
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as joined:
        print(*[line for line, _ in lines], sep="\n", file=joined, flush=True)
        rule = subprocess.check_output(["g++", "-M", "-MT", "", *unit.arguments(), joined.name])
        read = [str(CONFIG), __file__, *re.findall(r"[^\s:\\]+", rule.decode())]
        passed = passes / hashlib.sha256(version + b"".join(map(digest, read))).hexdigest()
        if passed.exists():
            return ""
        result = subprocess.run(
            [*TIDY, joined.name, "--", *unit.arguments(), *SHALLOW],
            env=os.environ | FEWER_PAGE_FAULTS,
            capture_output=True,
            text=True,
        )
    if result.returncode == 0:
        passed.touch()
        return ""
    place = re.compile(re.escape(joined.name) + r":(\d+)")
    report = place.sub(lambda found: lines[int(found[1]) - 1][1], result.stdout or result.stderr)
    return f"In {' '.join(unit.sources)}, which are checked as one file:\n{report}"


def main(cache: str) -> str | None:
    passes = Path(cache).resolve()
    passes.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY[0], "--version"])
    checked = units()
    os.chdir(ROOT / f"bazel-{ROOT.name}")  # The flags' paths start there.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = 0
        for report in filter(None, pool.map(lambda unit: findings(unit, version, passes), checked)):
            print(report, flush=True)
            failures += 1
    return f"clang-tidy found faults in {failures} of {len(checked)} texts" if failures else None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
