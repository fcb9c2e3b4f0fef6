"""Makes small models from seeds, and has compare_models check them against the CPU engines.

A test that is run with `--write FOLDER` only writes a model of each case there, for the fuzzer.
"""

import abc
import functools
import os
import subprocess
import sys
import tempfile
import unittest
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

PROGRAM = "models/tests/compare_models"
MODELS_PER_CASE = int(os.environ.get("WEFT_MODELS_PER_CASE", "12"))
TOLERANCE = 2e-5

T = TypeVar("T")
Maker = Callable[..., Any]  # Fills a Case, and gives its output or a list of them.


class Case(abc.ABC):
    """One model that is being made, and the random choices for it."""

    SUFFIX: str

    def __init__(self, seed: int | list[int]) -> None:
        self.random = np.random.default_rng(seed)
        self.shapes: list[tuple[int, ...]] = []  # Of the inputs.
        self.counts: dict[str, int] = {}  # Of some kinds of operation, once it is simplified.

    @abc.abstractmethod
    def serialize(self, outputs: list[Any]) -> bytes: ...

    def integer(self, least: int, most: int) -> int:
        return int(self.random.integers(least, most + 1))

    def real(self, least: float, most: float) -> float:
        return float(self.random.uniform(least, most))

    def flip(self) -> bool:
        return self.integer(0, 1) == 1

    def pick(self, *choices: T) -> T:
        return choices[self.integer(0, len(choices) - 1)]

    def shape(self, rank: int | None = None, most: int = 5) -> list[int]:
        return [self.integer(1, most) for _ in range(self.integer(1, 4) if rank is None else rank)]

    def broadcastable(self, shape: list[int], least_rank: int = 1) -> list[int]:
        first = self.integer(0, len(shape) - least_rank)
        return [self.pick(1, extent, extent) for extent in shape[first:]]

    def order(self, rank: int) -> list[int]:
        return [int(axis) for axis in self.random.permutation(rank)]

    def axis(self, rank: int) -> int:
        return self.integer(-rank, rank - 1)

    def axes(self, rank: int) -> list[int]:
        return [axis - self.pick(0, rank) for axis in self.order(rank)[: self.integer(1, rank)]]

    def weights(self, *shape: int) -> npt.NDArray[np.float32]:
        return np.array(self.random.uniform(-1, 1, shape), np.float32)


class Cases:
    """The makers of one format's models. Its decorators register them."""

    def __init__(self, kind: type[Case]) -> None:
        self.kind = kind
        self.makers: dict[str, tuple[Maker, str]] = {}

    def add(self, make: Maker) -> Maker:
        return self.refused("")(make)

    def refused(self, error: str) -> Callable[[Maker], Maker]:
        """The reader must give an error that matches."""

        def register(make: Maker) -> Maker:
            self.makers[make.__name__] = make, error
            return make

        return register

    def each(self, words: str) -> Callable[[Maker], Maker]:
        """The maker also takes one of the words, as `name`."""

        def register(make: Maker) -> Maker:
            for word in words.split():
                self.makers[f"{make.__name__}_{word}"] = functools.partial(make, name=word), ""
            return make

        return register

    def write(self, folder: Path, count: int) -> Iterator[tuple[Path, Case, str]]:
        """Gives each file, its Case, and the error to expect."""
        for name, (make, error) in self.makers.items():
            for i in range(1 if error else count):
                case = self.kind([zlib.crc32(name.encode()), i])
                made = make(case)
                path = folder / f"{name}_{i}{case.SUFFIX}"
                path.write_bytes(case.serialize(made if isinstance(made, list) else [made]))
                yield path, case, error

    def main(self) -> None:
        if sys.argv[1:2] != ["--write"]:
            unittest.main()
        Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
        list(self.write(Path(sys.argv[2]), 1))


class ReaderTestCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def compare(self, *arguments: str | Path) -> list[list[str]]:
        """The columns after the first, of each line."""
        run = subprocess.run([PROGRAM, *arguments], stdout=subprocess.PIPE, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stdout[-200:])
        return [line.split("\t")[1:] for line in run.stdout.splitlines()]

    def check(self, cases: Cases) -> None:
        models = list(cases.write(self.folder, MODELS_PER_CASE))
        arguments: list[str | Path] = []
        for path, case, _ in models:
            shapes = ",".join("x".join(map(str, shape)) for shape in case.shapes)
            arguments += [f"--shapes={shapes}", path]
        for (path, case, error), columns in zip(models, self.compare(*arguments), strict=True):
            with self.subTest(path.name):
                self.assertEqual(columns[0], "refused" if error else "ok", columns[1])
                if error:
                    self.assertRegex(columns[1], error)
                    continue
                self.assertLess(float(columns[1]), TOLERANCE)
                found = dict(item.split("=") for item in columns[2].split())
                counts = {name: int(found.get(name, 0)) for name in case.counts}
                self.assertEqual(counts, case.counts, columns[2])
