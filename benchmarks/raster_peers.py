#!/usr/bin/env python3
"""Runs raster_benchmark, and times its cases in NumPy and MNN, or on a GPU in PyTorch.

Every figure is a share of a plain copy of the output's bytes, made by the same library (NumPy's,
for MNN), from the medians of nine interleaved runs. Writes them as JSON for raster_chart.py.
"""

import argparse
import importlib
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Job = Callable[[], float]  # Returns the seconds that its timed part took.

ORDERS = {
    "nchw_to_nhwc": (0, 2, 3, 1),
    "nhwc_to_nchw": (0, 3, 1, 2),
    "hwc_to_float_chw": (0, 3, 1, 2),
    "transpose": (1, 0),
    "space_to_depth": (0, 1, 3, 2, 4, 5),
}
SCALE = np.array([0.0171, 0.0175, 0.0174], np.float32)
BIAS = np.array([-2.118, -2.036, -1.804], np.float32)


@dataclass
class Case:
    """One of raster_cases.cc."""

    op: str
    dtype: str
    shape: tuple[int, ...]
    crop: tuple[int, int]

    def inputs(self) -> list[Any]:
        random = np.random.default_rng(1)
        count = 4 if self.op == "concat_channels" else 1
        return [
            random.integers(0, 255, self.shape, np.uint8).astype(self.dtype) for _ in range(count)
        ]

    def blocks(self) -> list[int]:
        n, h, w, c = self.shape
        return [n, h // 2, 2, w // 2, 2, c]

    def window(self) -> tuple[slice, ...]:
        pairs = zip(self.shape[1:3], self.crop, strict=True)
        return slice(None), *(slice((all - kept) // 2, (all + kept) // 2) for all, kept in pairs)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def share_of_copy(job: Job, copy: Job) -> float:
    runs = [(job(), copy()) for _ in range(10)][1:]
    return statistics.median(c for _, c in runs) / statistics.median(j for j, _ in runs)


def in_numpy(case: Case, inputs: list[Any], out: Any = None) -> Any:
    x = inputs[0]
    if case.op == "concat_channels":
        return np.concatenate(inputs, -1, out=out)
    if case.op == "pad":
        return np.pad(x, [(0, 0), (16, 16), (16, 16), (0, 0)])
    if case.op == "crop":
        view = x[case.window()]
    else:
        view = (x.reshape(case.blocks()) if case.op == "space_to_depth" else x).transpose(
            ORDERS[case.op]
        )
    out = np.empty(view.shape, np.float32) if out is None else out
    np.copyto(out, view)
    if case.op == "hwc_to_float_chw":
        out *= SCALE[:, None, None]
        out += BIAS[:, None, None]
    return out


def in_mnn(case: Case, inputs: list[Any], expected: Any) -> Job:
    expr = importlib.import_module("MNN.expr")
    expr.set_thread_number(1)
    expr.lazy_eval(True)
    dtype = expr.uint8 if case.dtype == "uint8" else expr.float
    holders = [expr.placeholder(list(case.shape), expr.NCHW, dtype) for _ in inputs]
    x = holders[0]
    if case.op == "concat_channels":
        y = expr.concat(holders, 3)
    elif case.op == "pad":
        y = expr.pad(x, expr.const([0, 0, 16, 16, 16, 16, 0, 0], [4, 2], expr.NCHW, expr.int))
    elif case.op == "crop":
        starts = [0, *(part.start for part in case.window()[1:]), 0]
        y = expr.slice(x, starts, [case.shape[0], *case.crop, case.shape[3]])
    else:
        if case.op == "space_to_depth":
            x = expr.reshape(x, case.blocks())
        if case.op == "hwc_to_float_chw":
            x = expr.cast(x, expr.float) * expr.const(SCALE, [3]) + expr.const(BIAS, [3])
        y = expr.transpose(x, list(ORDERS[case.op]))

    def job() -> float:
        for holder, values in zip(holders, inputs, strict=True):
            holder.write(values)
        return seconds_of(lambda: y.ptr)  # Computes it, and copies nothing out.

    job()
    np.testing.assert_allclose(y.read(), expected, atol=1e-5)
    return job


def cpu_peers(case: Case) -> dict[str, float]:
    inputs = case.inputs()
    out = in_numpy(case, inputs)
    source, target = out.copy(), out.copy()

    def copy() -> float:
        return seconds_of(lambda: np.copyto(target, source))

    return {
        "NumPy": share_of_copy(lambda: seconds_of(lambda: in_numpy(case, inputs, out)), copy),
        "MNN": share_of_copy(in_mnn(case, inputs, source), copy),
    }


def gpu_peers(case: Case) -> dict[str, float]:
    torch = importlib.import_module("torch")
    count = 4 if case.op == "concat_channels" else 1
    dtype = getattr(torch, case.dtype)
    inputs = [torch.randint(255, case.shape, device="cuda").to(dtype) for _ in range(count)]
    x = inputs[0].reshape(case.blocks()) if case.op == "space_to_depth" else inputs[0]
    works: dict[str, Callable[[], Any]] = {
        "concat_channels": lambda: torch.cat(inputs, -1),
        "pad": lambda: torch.nn.functional.pad(x, (0, 0, 16, 16, 16, 16)),
        "crop": lambda: x[case.window()].contiguous(),
        "flip_w": lambda: x.flip(2),
    }
    work = works.get(case.op, lambda: x.permute(ORDERS[case.op]).contiguous())
    source, target = work(), work()

    def twenty(queue: Callable[[], Any]) -> Job:
        def run() -> None:
            for _ in range(20):
                queue()
            torch.cuda.synchronize()

        return lambda: seconds_of(run)

    return {"PyTorch": share_of_copy(twenty(work), twenty(lambda: target.copy_(source)))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", help="the raster_benchmark program")
    parser.add_argument("where", choices=["cpu", "gpu"])
    parser.add_argument("result", type=Path)
    args = parser.parse_args()
    on_cpu = args.where == "cpu"
    flags = [f"--benchmark_filter=^({'cpu' if on_cpu else 'gl|cl'})/", "--benchmark_format=json"]
    shares: dict[str, dict[str, float]] = {}
    for run in json.loads(subprocess.check_output([args.benchmark, *flags]))["benchmarks"]:
        back_end, op, dtype, shape = run["name"].split("/")[:4]
        row = shares.setdefault(f"{op} {dtype} {shape}", {})
        row[{"cpu": "Weft", "gl": "Weft GL", "cl": "Weft OpenCL"}[back_end]] = run["of_copy"]
    for name, row in shares.items():
        op, dtype, shape = name.split()
        crop = (720, 1280) if on_cpu else (900, 1600)
        case = Case(op, dtype, tuple(map(int, shape.split("x"))), crop)
        row.update(cpu_peers(case) if on_cpu else gpu_peers(case))
    args.result.write_text(json.dumps(shares, indent=1))


if __name__ == "__main__":
    main()
