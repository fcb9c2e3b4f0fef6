#!/usr/bin/env python3
"""Runs recorded graph cases through `weft run`, with 1, 2 and 8 threads.

A case is one line of JSON: `name`, `graph`, `inputs` and `outputs` (events by stream) and `status`.
An invalid graph must instead make the command exit 1, with a message that contains `mentions`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

THREADS = (1, 2, 8)
TIMEOUT_SECONDS = 60

Json = dict[str, Any]


def read_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_case(case: Json, folder: Path) -> list[str]:
    """Writes the graph and its inputs, and returns the arguments that name them."""
    (folder / "graph.pbtxt").write_text(case["graph"])
    arguments = ["graph.pbtxt"]
    for stream, events in case["inputs"].items():
        (folder / f"in_{stream}.jsonl").write_text("".join(json.dumps(e) + "\n" for e in events))
        arguments += ["--input", f"{stream}=in_{stream}.jsonl"]
    for stream in case["outputs"]:
        arguments += ["--output", f"{stream}=out_{stream}.jsonl"]
    return arguments


def judge(case: Json, result: subprocess.CompletedProcess[str], folder: Path) -> str | None:
    """Returns what is wrong with a run, if anything is."""
    outcome = f"exit {result.returncode}: {result.stderr.strip()}"
    if case["status"] != "OK":
        if result.returncode == 1 and case["mentions"] in result.stderr:
            return None
        return f"expected exit 1 and {case['mentions']!r} ({case['why']}), got {outcome}"
    if result.returncode != 0:
        return outcome
    for stream, expected in case["outputs"].items():
        actual = read_lines(folder / f"out_{stream}.jsonl")
        if actual != expected:
            return f"stream {stream}\n  expected {expected}\n  got      {actual}"
    return None


def run_case(weft: Path, case: Json) -> str | None:
    """Returns the case's first failure, if it has one."""
    for threads in THREADS:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            command = [str(weft), "run", *write_case(case, folder), "--threads", str(threads)]
            try:
                result = subprocess.run(
                    command, cwd=folder, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
                )
                fault = judge(case, result, folder)
            except subprocess.TimeoutExpired:
                fault = f"no end after {TIMEOUT_SECONDS} s"
        if fault is not None:
            return f"{case['name']} with --threads {threads}: {fault}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("weft", type=Path, help="the weft command")
    parser.add_argument("cases", type=Path, help="graphs.jsonl")
    arguments = parser.parse_args()
    weft = arguments.weft.resolve()
    cases = read_lines(arguments.cases)

    with ThreadPoolExecutor(max_workers=2) as pool:
        failures = list(filter(None, pool.map(lambda case: run_case(weft, case), cases)))
    for failure in failures:
        print(failure)
    print(f"{len(cases) - len(failures)} passed, {len(failures)} failed")
    return 1 if failures or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
