"""Times models and the ready graphs on the GPU and the CPU. Run it by `./dev models [PART...]`.

models   The models through a graph, beside MediaPipe's GL delegate
errors   Their error against the CPU engine, and their time
frames   The ready graphs' latency from a 720p frame on the host
first    Each model's first result in a new process, with the caches empty and then filled
memory   The ready graphs' resident memory over 10,000 frames
raster   One tiny Raster
threads  The models on the CPU, by the number of threads
flooded  The ready graphs' frames a second, when frames are fed without waiting

The exit status is 1 if a job fails, a subject is lost, or an error is above 0.001.
"""

import argparse
import json
import math
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import mediapipe_delegate
import numpy as np
import numpy.typing as npt
import time_graph
from time_graph import Describe, Figures, Job, Stored

PARTS = ["models", "errors", "frames", "first", "memory", "raster", "threads", "flooded"]
CORES = len(os.sched_getaffinity(0))
MOST_ERROR = 0.001
SOAK_FRAMES = 10_000

MODELS = [
    "face_detection/face_detection_short_range",
    "face_landmark/face_landmark",
    "selfie_segmentation/selfie_segmentation",
    "palm_detection/palm_detection_full",
    "hand_landmark/hand_landmark_full",
    "pose_detection/pose_detection",
    "pose_landmark/pose_landmark_full",
]


@dataclass(frozen=True)
class ReadyGraph:
    frame: str
    results: list[str]
    least: float = 1  # What the first result must be or count, in every frame.
    most: float = 1


GRAPHS = {
    "face_detection": ReadyGraph("portrait", ["faces"]),
    "background_blur": ReadyGraph("portrait", ["coverage", "mask"], least=0.1, most=0.9),
    "face_mesh": ReadyGraph("portrait", ["landmarks"]),
    "hand_tracking": ReadyGraph("one_hand", ["landmarks", "world_landmarks", "handedness"]),
    "pose_tracking": ReadyGraph("portrait", ["landmarks", "world_landmarks"]),
}


@dataclass(frozen=True)
class Model:
    file: Path
    inputs: list[Stored]
    output_count: int


def random_input(dims: list[int]) -> npt.NDArray[Any]:
    return np.random.default_rng(0).random(dims)


def photograph_input(dims: list[int], frame: Path) -> npt.NDArray[Any]:
    """The middle of the frame, from 0 to 1, with its channels on whichever axis has three."""
    square = time_graph.pixels_in(frame)[:, 200:920] / 255
    planar = len(dims) == 4 and dims[1] == 3 != dims[3]
    sides = dims[2:] if planar else dims[1:3] if len(dims) == 4 else [720, 720]
    rows, columns = (np.arange(side) * 720 // side for side in sides)
    picture = square[rows][:, columns]
    return np.resize(picture.transpose(2, 0, 1) if planar else picture, dims)


def elements_of(tensor: Stored) -> npt.NDArray[np.float64]:
    return np.fromfile(tensor["file"], tensor["type"]).astype(np.float64).reshape(tensor["dims"])


def error_of(figures: Figures, on_cpu: Figures) -> float:
    """The worst output's max|x - cpu| / max(1, max|cpu|). A NaN on either side is infinite."""
    if "outputs" not in figures or "outputs" not in on_cpu:
        return math.inf
    ours, theirs = (list(map(elements_of, each["outputs"])) for each in (figures, on_cpu))
    if [x.shape for x in ours] != [cpu.shape for cpu in theirs]:
        return math.inf
    errors = [
        np.abs(x - cpu).max(initial=0) / np.abs(cpu).max(initial=1)
        for x, cpu in zip(ours, theirs, strict=True)
    ]
    return float(np.nan_to_num(np.max(errors), nan=math.inf, posinf=math.inf))


def print_row(name: str, *cells: str | float, digits: int = 3) -> None:
    texts = (cell if isinstance(cell, str) else f"{cell:.{digits}f}" for cell in cells)
    print(f"{name[:34]:34}", *(f"{text:>12}" for text in texts), flush=True)


def figure(figures: Figures, name: str) -> float:
    return float(figures.get(name, math.nan))


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.program: Path = options.programs / "time_graph"
        self.apis = [gpu for gpu in options.gpu if gpu != "none"]
        self.failed = False
        self.said: set[str] = set()

    # --- Jobs.

    def new_file(self) -> Path:
        descriptor, name = tempfile.mkstemp(dir=self.scratch)
        os.close(descriptor)
        return Path(name)

    def frame_file(self, name: str) -> Path:
        return time_graph.frame_file(name, self.options.frames or self.scratch)

    def chosen(self, name: str) -> bool:
        return not self.options.only or any(word in name for word in self.options.only)

    def chosen_models(self) -> Iterator[Model]:
        modules = self.options.resource_root / "mediapipe/modules"
        files = self.options.files or [modules / f"{name}.tflite" for name in MODELS]
        files = [file.resolve() for file in files if self.chosen(file.stem)]
        for file, form in zip(files, self.run([Describe(str(f)) for f in files]), strict=True):
            if "error" not in form:
                yield Model(file, form["inputs"], form["output_count"])

    def chosen_graphs(self) -> list[str]:
        return list(filter(self.chosen, GRAPHS))

    def model_job(self, model: Model, gpu: str, photograph: bool = False, threads: int = -1) -> Job:
        inputs = []
        for slot in model.inputs:
            dims = [d if d >= 0 else 1 if i == 0 else 256 for i, d in enumerate(slot["dims"])]
            values = (
                photograph_input(dims, self.frame_file("portrait"))
                if photograph
                else random_input(dims)
            )
            if not slot["type"].startswith("float"):
                values = values * 127
            inputs.append({"type": slot["type"], "dims": dims, "file": str(self.new_file())})
            values.astype(slot["type"]).tofile(inputs[-1]["file"])
        graph = self.new_file()
        graph.write_text(f"""input_stream: "in" output_stream: "out" node {{
            name: "model" calculator: "InferenceCalculator"
            input_stream: "TENSORS:in" output_stream: "TENSORS:out"
            options {{ [mediapipe.InferenceCalculatorOptions.ext] {{
                model_path: "{model.file}" cpu_num_thread: {threads}
                delegate {{ {"xnnpack" if gpu == "none" else "gpu"} {{}} }}
            }} }}
        }}""")
        return Job(str(graph), ["out"], gpu, inputs=inputs, save=f"{graph}.output")

    def graph_job(self, name: str, gpu: str) -> Job:
        return Job(
            str(self.options.graphs / f"{name}.pbtxt"),
            GRAPHS[name].results,
            gpu,
            resource_root=str(self.options.resource_root),
            frame=str(self.frame_file(GRAPHS[name].frame)),
            pinned=self.options.pinned,
        )

    def timed(self, job: Job, count: int) -> Job:
        return replace(job, count=self.options.count or count, pause_ms=self.options.pause)

    # --- Running them.

    def say_once(self, text: str) -> None:
        if text not in self.said:
            self.said.add(text)
            print(f"  ({text})", flush=True)

    def fail(self, text: str) -> None:
        self.failed = True
        self.say_once(f"FAILED: {text}")

    def check(self, job: Job | Describe, figures: Figures) -> None:
        if "error" in figures:
            self.fail(figures["error"])
        elif isinstance(job, Job):
            if job.gpu != "none":
                self.say_once(f"{job.gpu} is {figures['device']}")
            for warning in figures["warnings"]:
                self.say_once(f"{job.gpu}: {warning}")
            name = Path(job.graph).stem
            wanted = GRAPHS.get(name, ReadyGraph("", []))
            missed, least, most = figures["missed"], figures["least"], figures["most"]
            if missed > 0 or least < wanted.least or most > wanted.most:
                self.fail(
                    f"{name} on {job.gpu} missed {missed} frames, and found {least} to {most}"
                )

    def run(self, jobs: Sequence[Job | Describe], **env: str) -> Iterator[Figures]:
        for job, figures in zip(jobs, time_graph.run(self.program, jobs, env), strict=True):
            self.check(job, figures)
            yield figures

    def run_one(self, job: Job, **env: str) -> Figures:
        (figures,) = self.run([job], **env)
        return figures

    def run_apart(self, jobs: Sequence[Job]) -> list[Figures]:
        """Side by side, and each in its own process. The times mean nothing."""
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(self.run_one, jobs))

    def run_rows(self, rows: Sequence[Sequence[Job]]) -> Iterator[list[Figures]]:
        """Times the jobs in turn, once their programs have been compiled side by side."""
        jobs = [job for row in rows for job in row]
        if CORES > 2:
            distinct = {(job.graph, job.gpu): job for job in jobs if job.gpu != "none"}
            self.run_apart([replace(job, count=0, flood=0) for job in distinct.values()])
        results = self.run(jobs)
        for row in rows:
            yield [next(results) for _ in row]
        next(results, None)  # Lets the process end.

    def write_traces(self, jobs: dict[str, Job]) -> None:
        if folder := self.options.trace:
            folder.mkdir(parents=True, exist_ok=True)
            traces = {f"{folder}/{name}.json": job for name, job in jobs.items()}
            list(self.run([replace(self.timed(job, 5), trace=f) for f, job in traces.items()]))

    def time_peer(self, models: Sequence[Model]) -> list[float]:
        if not mediapipe_delegate.is_installed():
            self.say_once("MediaPipe is not installed")
            return [math.nan] * len(models)

        def time_all(processes: int, count: int) -> list[float]:
            context = multiprocessing.get_context("spawn")
            with ProcessPoolExecutor(processes, context, mediapipe_delegate.silence) as pool:
                runs = []
                for model in models:
                    _, height, width, _ = model.inputs[0]["dims"]
                    form = (str(model.file), height, width, model.output_count, count)
                    runs.append(pool.submit(mediapipe_delegate.median_ms, *form))
                for error in filter(None, (run.exception() for run in runs)):
                    self.fail(f"MediaPipe: {error}")
                return [math.nan if run.exception() else run.result() for run in runs]

        if CORES > 2:
            time_all(CORES, 1)  # Fills the driver's cache.
        return time_all(1, self.options.count or 200)

    # --- The parts.

    def models(self) -> None:
        models = list(self.chosen_models())
        peer = self.time_peer(models)
        rows = [[self.timed(self.model_job(m, api), 500) for api in self.apis] for m in models]
        columns = [name for api in self.apis for name in (api, "speed-up", "dispatches")]
        print_row("Median ms", "MediaPipe", *columns)
        ratios = []
        for model, peer_ms, row in zip(models, peer, self.run_rows(rows), strict=True):
            ratios.append([peer_ms / figure(each, "idle_ms") for each in row])
            cells = [
                (figure(each, "idle_ms"), f"{ratio:.2f}", f"{figure(each, 'dispatches'):.0f}")
                for each, ratio in zip(row, ratios[-1], strict=True)
            ]
            print_row(model.file.stem, peer_ms, *(cell for three in cells for cell in three))
        for name, of in ("Geometric mean", statistics.geometric_mean), ("Least", min):
            summary = [("", f"{of(column):.2f}", "") for column in zip(*ratios, strict=True)]
            print_row(name, "", *(cell for three in summary for cell in three))
        self.write_traces(
            {f"{m.file.stem}.{api}": self.model_job(m, api) for m in models for api in self.apis}
        )

    def errors(self) -> None:
        models, gpus = list(self.chosen_models()), ["none", *self.apis]
        rows = [
            [
                job
                for gpu in gpus
                for job in (
                    self.timed(self.model_job(model, gpu), 10 if gpu == "none" else 100),
                    self.model_job(model, gpu, photograph=True),
                )
            ]
            for model in models
        ]
        columns = [f"{api} {name}" for api in self.apis for name in ("ms", "random", "photo")]
        print_row("Time and error", "CPU ms", *columns)
        for model, row in zip(models, self.run_rows(rows), strict=True):
            cells: list[str | float] = [figure(row[0], "idle_ms")]
            for api, random, photograph in zip(self.apis, row[2::2], row[3::2], strict=True):
                errors = error_of(random, row[0]), error_of(photograph, row[1])
                cells += [figure(random, "idle_ms"), *(f"{error:.1e}" for error in errors)]
                if max(errors) > MOST_ERROR:
                    self.fail(f"{model.file.stem} on {api} is not within {MOST_ERROR} of the CPU")
                if random.get("dispatches") == 0:
                    self.say_once(f"{model.file.stem} did not run on {api}")
            print_row(model.file.stem, *cells)

    def frames(self) -> None:
        names, gpus = self.chosen_graphs(), self.options.gpu
        rows = [
            [
                self.timed(replace(job, results=results), 30 if job.gpu == "none" else 100)
                for job in (self.graph_job(name, gpu) for gpu in gpus)
                for results in (job.results, [*job.results, "out"])
            ]
            for name in names
        ]
        print_row("Median ms", *(f"{gpu} {what}" for gpu in gpus for what in ("results", "+ out")))
        for name, row in zip(names, self.run_rows(rows), strict=True):
            print_row(name, *(figure(each, "results_ms") for each in row))
        self.write_traces({f"{n}.{gpu}": self.graph_job(n, gpu) for n in names for gpu in gpus})

    def first(self) -> None:
        def cold_and_warm(job: Job) -> list[float]:
            folder = tempfile.mkdtemp(dir=self.scratch)
            caches = ["XDG_CACHE_HOME", "__GL_SHADER_DISK_CACHE_PATH", "CUDA_CACHE_PATH"]
            cold, warm = (self.run_one(job, **dict.fromkeys(caches, folder)) for _ in range(2))
            return [figure(cold, "first_ms"), figure(warm, "first_ms"), figure(warm, "open_ms")]

        models = list(self.chosen_models())
        jobs = [self.model_job(model, api) for model in models for api in self.apis]
        columns = [f"{api} {name}" for api in self.apis for name in ("cold", "warm", "opening")]
        print_row("First result, ms", *columns)
        with ThreadPoolExecutor(self.options.at_once) as pool:
            times = pool.map(cold_and_warm, jobs)
            for model in models:
                print_row(model.file.stem, *(ms for _ in self.apis for ms in next(times)), digits=0)

    def memory(self) -> None:
        names, gpus = self.chosen_graphs(), self.options.gpu
        count = self.options.count or SOAK_FRAMES
        jobs = [replace(self.graph_job(name, gpu), flood=count) for name in names for gpu in gpus]
        results = iter(self.run_apart(jobs))
        print_row("MiB after frame", *(f"{gpu} {n}" for gpu in gpus for n in (count // 10, count)))
        for name in names:
            row = [next(results) for _ in gpus]
            sizes = (figure(each, when) for each in row for when in ("early_mib", "late_mib"))
            print_row(name, *sizes, digits=1)

    def raster(self) -> None:
        cases = f"--benchmark_filter=extra/({'|'.join(self.apis)})/.*/1x8x8x4"
        command = [self.options.programs / "raster_benchmark", cases, "--benchmark_format=json"]
        print_row("A tiny Raster", "µs")
        for case in json.loads(subprocess.check_output(command))["benchmarks"]:
            print_row(case["name"].split("/")[1], case["real_time"], digits=1)

    def threads(self) -> None:
        counts = [*self.options.threads, -1]
        print_row("Median ms, by threads", *map(str, counts[:-1]), "default")
        for model in self.chosen_models():
            jobs = [self.model_job(model, "none", threads=count) for count in counts]
            # The default remembers how many runs have overlapped, so each has its own process.
            row = [self.run_one(replace(self.timed(job, 30), flood=20 * CORES)) for job in jobs]
            print_row(model.file.stem, *(figure(each, "idle_ms") for each in row))
            print_row("  the processors' time", *(figure(each, "processor_ms") for each in row))
            print_row("  flooded, for each", *(figure(each, "flooded_ms") for each in row))
            print_row("  difference", *(f"{error_of(each, row[0]):.1e}" for each in row))

    def flooded(self) -> None:
        names, gpus = self.chosen_graphs(), self.options.gpu
        size = {"flood": self.options.count or 200, "copies": self.options.copies}
        print_row("Frames a second", *(what for gpu in gpus for what in (gpu, "MiB")))
        for name in names:
            cells = []
            for gpu in gpus:
                figures = self.run_one(replace(self.graph_job(name, gpu), **size))
                cells += [1e3 / figure(figures, "flooded_ms"), figure(figures, "late_mib")]
            print_row(name, *cells, digits=0)


def parse_options() -> argparse.Namespace:
    root = Path(__file__).resolve().parent.parent
    parser = argparse.ArgumentParser(
        "./dev models", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", default=PARTS[:6], help="by default, the first six")
    add("--gpu", nargs="+", choices=["gl", "cl", "none"], default=["gl", "cl", "none"])
    add("--files", nargs="+", type=Path, help=".tflite and .onnx files, for the usual seven models")
    add("--only", nargs="+", metavar="WORD", help="the models and graphs with one in their name")
    add("--count", type=int, help="the packets to time or to flood with")
    add("--pause", type=float, default=0, metavar="MS", help="wait before each timed packet")
    add("--pinned", action="store_true", help="make the frames in the GPU's pinned memory")
    add("--trace", type=Path, metavar="FOLDER", help="for models and frames, trace a few packets")
    add("--at-once", type=int, default=1, metavar="N", help="for first, the processes at a time")
    add("--threads", nargs="+", type=int, default=[1, 2, 4, 8], help="for threads, the counts")
    add("--copies", type=int, default=1, metavar="N", help="for flooded, the graphs in a process")
    add("--programs", type=Path, default=root / "bazel-bin/benchmarks", metavar="FOLDER")
    add("--graphs", type=Path, default=root / "graphs", metavar="FOLDER")
    add("--resource-root", type=Path, default=time_graph.CACHE / "models", metavar="FOLDER")
    add("--frames", type=Path, metavar="FOLDER", help="keep the frames there, and reuse them")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"{', '.join(unknown)} is none of the parts: {', '.join(PARTS)}")
    return options


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for part in options.parts:
            getattr(bench, part)()
            print()
    sys.exit(bench.failed)


if __name__ == "__main__":
    main()
