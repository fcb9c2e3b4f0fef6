"""Runs a task in a process of its own, by Weft or by MediaPipe, which aborts on some inputs.

The program time_task and the script tasks_mediapipe.py take the same requests, and give their
results in the same form.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from time_graph import ENGINES


@dataclass(frozen=True)
class Task:
    """Opens a task, in place of the one before."""

    task: str  # Such as "hand_landmarker".
    model: str
    options: dict[str, bool | int | float] = field(default_factory=dict)  # By MediaPipe's names.
    is_video: bool = False
    gpu: str = "none"  # For MediaPipe, any other is its GPU delegate.


@dataclass(frozen=True)
class Frame:
    """Runs the task. It gives "ms", until all results are on the host, and "results"."""

    file: str  # Of raw RGB. It is read before the clock starts.
    width: int
    height: int
    timestamp_ms: int = 0
    rotation: int = 0
    region: Sequence[float] | None = None  # Left, top, right and bottom.
    mask_stem: str = ""  # Masks are written to raw files whose names start like this.


# By the name of Weft's stream, a list of these:
#   a message    as protobuf's JSON has it. One that stands for a missing part is left out.
#   numbers      for an embedding or a matrix.
#   a mask       as its "type", "shape", "file", and the value at its "middle".
Results = dict[str, list[Any]]


class WorkerError(Exception):
    """It refused a request, or its process ended."""


class Worker:
    """Its process starts at the first request, and again after a crash."""

    def __init__(self, name: str, command: Sequence[str | Path]) -> None:
        self.name, self.command = name, command
        self.scratch = tempfile.TemporaryDirectory()
        self.log = Path(self.scratch.name, "log")
        self.process: Any = None

    @classmethod
    def of_weft(cls, programs: Path) -> Self:
        return cls("Weft", [programs / "time_task"])

    @classmethod
    def of_mediapipe(cls) -> Self:
        script = Path(__file__).with_name("tasks_mediapipe.py")
        return cls("MediaPipe", [sys.executable, "-B", script])

    def ask(self, request: Task | Frame) -> dict[str, Any]:
        if self.process is None:
            with self.log.open("w") as log:
                self.process = subprocess.Popen(
                    self.command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=os.environ | {"WEFT_ENGINE_DIR": ENGINES},
                    text=True,
                )
        with suppress(BrokenPipeError):
            print(json.dumps(asdict(request)), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        answer: dict[str, Any] = json.loads(line) if line else {"error": self.last_words()}
        if "error" in answer:
            raise WorkerError(f"{self.name}: {answer['error']}")
        return answer

    def last_words(self) -> str:
        status = self.process.wait()
        self.close()
        lines = self.log.read_text(errors="replace").splitlines()
        # A stack trace follows the line that says why.
        reasons = [line for line in lines if line.strip() and not line.startswith((" ", "***"))]
        return f"ended with status {status}: {''.join(reasons[-1:])}"

    def close(self) -> None:
        if self.process is not None:
            self.process.communicate()
            self.process = None
