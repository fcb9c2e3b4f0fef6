"""Gives jobs to the program time_graph, and makes the frames that they run on."""

import importlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weft"
ENGINES = os.environ.get("WEFT_ENGINE_DIR") or str(CACHE / "engines")
FRAME_SHAPE = (720, 1280, 3)

# A tensor: its "type" as NumPy names it, its "dims", and the "file" with its bytes.
Stored = dict[str, Any]

# What a job gives, or only its "error". Job's comments name the further figures.
#   device, open_ms  The GPU's name, and the time to open it
#   first_ms         From loading the graph to its first result
#   missed           The packets for which the first of the results had none
#   least, most      The subjects that it had in one packet, or its values if it is a number
#   warnings         The graph's
Figures = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """A lossless run of a graph whose input is "in"."""

    graph: str
    results: Sequence[str]  # The streams that are observed, and read on the host.
    gpu: str = "none"
    graph_path: Sequence[str] = ()
    resource_root: str = str(CACHE / "models")

    frame: str = ""  # A file of 720p RGB. Each packet is a new copy, made before the clock starts,
    pinned: bool = False  # in ordinary memory or in the GPU's pinned memory.
    inputs: list[Stored] = field(default_factory=list)  # Else tensors, which are on the GPU.

    # Packets to time one at a time. Gives the medians results_ms, until the last result is on the
    # host, and idle_ms, until the feeding thread sees that the graph is idle; and the means
    # processor_ms and dispatches.
    count: int = 0
    pause_ms: float = 0  # Before each of those.
    less_models: Sequence[str] = ()  # Gives outside_ms: idle_ms less these models' time on the CPU.
    # Packets to feed without waiting. Gives flooded_ms for each, and the resident memory after a
    # tenth and after all: early_mib and late_mib.
    flood: int = 0
    copies: int = 1  # Of the graph, which are all flooded at once.
    save: str = ""  # Gives outputs: the last tensors, in files whose names start like this.
    trace: str = ""  # A file to write.


@dataclass(frozen=True)
class Describe:
    """Gives a model's inputs, as tensors without files, and its output_count."""

    describe: str


def run(
    program: Path | str, jobs: Sequence[Job | Describe], env: Mapping[str, str] | None = None
) -> Iterator[Figures]:
    """One process does them all, unless it crashes."""
    environment = os.environ | {"WEFT_ENGINE_DIR": ENGINES} | dict(env or {})
    while jobs:
        with tempfile.TemporaryFile("w+") as lines, tempfile.TemporaryFile("w+") as log:
            lines.writelines(json.dumps(asdict(job)) + "\n" for job in jobs)
            lines.seek(0)
            with subprocess.Popen(
                [program], stdin=lines, stdout=subprocess.PIPE, stderr=log, env=environment
            ) as process:
                for line in process.stdout or ():
                    jobs = jobs[1:]
                    yield json.loads(line)
            if jobs:
                jobs = jobs[1:]
                log.seek(0)
                yield {"error": f"ended with status {process.returncode}: {log.read()[-500:]}"}


def frame_file(name: str, folder: Path) -> Path:
    """A "portrait", "one_hand" or "whole_body". Pillow is needed only if the folder lacks it."""
    file = folder / f"{name}.rgb"
    if not file.exists():
        scenes = importlib.import_module("scenes")
        if name == "portrait":
            frame = scenes.portrait()
        else:
            frame = scenes.pillow.new("RGB", (1280, 720), scenes.BACKDROP)
            if name == "one_hand":
                frame.paste(scenes.drawn_hand(), (400, 208))
            else:
                frame.paste(scenes.drawn_person_with_hands().resize((720, 720)), (280, 0))
        file.write_bytes(frame.tobytes())
    return file


def pixels_in(frame: Path) -> npt.NDArray[np.uint8]:
    return np.fromfile(frame, np.uint8).reshape(FRAME_SHAPE)
