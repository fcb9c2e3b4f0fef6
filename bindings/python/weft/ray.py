"""Runs a graph or a task over pictures and videos, as a stage of Ray Data.

    ray.init(address="auto")
    rows = weft.ray.run(lambda: weft.Graph("hand_tracking"), paths, outputs=["landmarks"])
    rows.write_parquet("/data/hands")

It needs `pip install "weft-vision[ray]"`.
"""

import contextlib
import importlib
import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np

from weft import _columns
from weft._columns import array_type, message_type
from weft._errors import ArgumentError, StateError
from weft._frames import Pixels, read_frames
from weft._graph import Graph, Path
from weft._message import Message
from weft._task import Task
from weft._tensor import Tensor

__all__ = ["Stage", "array_type", "message_type", "run"]

Row = dict[str, Any]

_MAX_FILE_RESULTS = 2**30

# Ray's own default has no limit, so a file that crashes its actor would be tried for ever. A
# small limit will not do, since Ray goes on using up retries until it notices that a node is lost.
_RETRIES = 30


def run(
    make: Callable[[], Graph | Task],
    files: Any,
    *,
    outputs: Iterable[str] | Mapping[str, Any],
    actors: int | None = None,
    max_result_bytes: int = _MAX_FILE_RESULTS,
    **actor_options: Any,
) -> Any:
    """Gives a lazy ray.data.Dataset, with a row for each frame and one for each bad file.

    The columns are `path`, `frame`, `timestamp_us`, `error` and the outputs.

    Args:
        make: Called in each actor, to make a graph with one input, or a task.
        files: A list of paths that every node can read, or a Dataset with the column `path`. Its
            column `bytes`, if it has one, holds the files' contents. Its other columns are kept.
        outputs: The names of the streams to keep, or a dictionary from those to Arrow types. The
            streams of the tasks and the ready graphs need no type.
        actors: How many actors to start. By default Ray adds actors while there is work for them.
        max_result_bytes: A file whose results are larger gives an error row.
        actor_options: Those of `ray.remote`, such as `num_cpus=4` or `num_gpus=0.25`.
    """
    _check_arguments(make, outputs)
    ray = sys.modules.get("ray")
    if ray is None or not ray.is_initialized():
        raise StateError("weft.ray starts no cluster: call ray.init first")
    data: Any = importlib.import_module("ray.data")
    schema = _columns.schema_for(outputs)
    if not isinstance(files, data.Dataset):
        files = data.from_items([{"path": path} for path in _absolute(files)])
    return files.map_batches(
        _Actor,
        fn_constructor_args=(make, schema, max_result_bytes),
        compute=data.ActorPoolStrategy(size=actors),
        batch_size=1,
        batch_format="pyarrow",
        udf_modifying_row_count=True,
        **{"num_cpus": 1, "max_task_retries": _RETRIES, **actor_options},
    )


class Stage:
    """What one actor does. It needs no Ray, so it also serves to try a job in one process.

    The arguments are those of `run`. One thread at a time may use it.
    """

    def __init__(
        self,
        make: Callable[[], Graph | Task],
        *,
        outputs: Iterable[str],
        max_result_bytes: int = _MAX_FILE_RESULTS,
    ) -> None:
        _check_arguments(make, outputs)
        self._make = make
        self._outputs = list(outputs)
        self._max_result_bytes = max_result_bytes
        self._runner: Graph | Task | None = None
        self._prepare()

    def rows(self, path: Path, contents: bytes | None = None) -> list[Row]:
        """Gives a row for every frame of the file, in order, or else one row with the error.

        The outputs are messages, NumPy arrays and plain values. A mistake that is not the file's,
        such as a missing model, raises an exception.
        """
        runner = self._prepare()
        name = os.fsdecode(path)
        try:
            with _open(name) if contents is None else io.BytesIO(contents) as file:
                try:
                    return self._run(runner, name, file)
                finally:
                    if isinstance(runner, Graph) or runner._mode == "video":
                        runner.reset()
        except (ImportError, _UnknownOutputError):
            raise
        except Exception as error:  # Decoders raise many kinds.
            cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
            return [_row(name, None, None, cause) | dict.fromkeys(self._outputs)]

    def close(self) -> None:
        """Frees the graph or the task."""
        runner, self._runner = self._runner, None
        if runner is not None:
            runner.close()

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _prepare(self) -> Graph | Task:
        runner = self._runner or self._make()
        if isinstance(runner, Graph):
            if len(runner.inputs) != 1:
                raise ArgumentError(f"the graph must have one input, not {list(runner.inputs)}")
            self._check_outputs(runner.outputs)
            runner.start()
        elif not isinstance(runner, Task):
            raise TypeError(f"make must return a weft.Graph or a weft.Task, not {runner!r}")
        elif runner._mode == "live":
            raise ArgumentError('a live task drops frames; use mode="video"')
        self._runner = runner
        return runner

    def _run(self, runner: Graph | Task, path: str, file: BinaryIO) -> list[Row]:
        process = _processor(runner)
        rows: list[Row] = []
        size = 0
        with contextlib.closing(read_frames(file)) as frames:
            for time, pixels in frames:
                results = process(pixels, time)
                self._check_outputs(results)
                values = {name: _kept(results[name]) for name in self._outputs}
                size += _size(list(values.values()))
                if size > self._max_result_bytes:
                    raise ValueError(
                        f"at frame {len(rows)}, the results are larger than "
                        f"max_result_bytes={self._max_result_bytes}"
                    )
                rows.append(_row(path, len(rows), time, None) | values)
        return rows

    def _check_outputs(self, names: Iterable[str]) -> None:
        for name in self._outputs:
            if name not in names:
                raise _UnknownOutputError(f"there is no output {name!r}; there are {list(names)}")


class _UnknownOutputError(ArgumentError):
    """A task names its outputs only with its first results, but this is no fault of that file."""


class _Actor:
    """Takes Arrow tables of files, and yields a table for each file."""

    def __init__(self, make: Callable[[], Graph | Task], schema: Any, max_bytes: int) -> None:
        outputs = [name for name in schema.names if name not in _columns.FIXED]
        self._stage = Stage(make, outputs=outputs, max_result_bytes=max_bytes)
        self._schema = schema

    def __call__(self, files: Any) -> Iterator[Any]:
        if "path" not in files.column_names:
            raise ArgumentError(f"the dataset needs a column 'path', but has {files.column_names}")
        others = files.select(
            [name for name in files.column_names if name not in ("path", "bytes")]
        )
        for index, file in enumerate(files.to_pylist()):
            rows = self._stage.rows(file["path"] or "", file.get("bytes"))
            yield _columns.table_of(rows, self._schema, others.slice(index, 1))


def _check_arguments(make: object, outputs: object) -> None:
    if not callable(make):
        raise TypeError(f"make must be a function such as `lambda: weft.Graph(...)`, not {make!r}")
    if isinstance(outputs, str):
        raise TypeError(f"outputs must be a list of names, such as [{outputs!r}]")


def _absolute(paths: Iterable[Path]) -> list[str]:
    """An actor has a working directory of its own."""
    if isinstance(paths, str | bytes | os.PathLike):
        raise TypeError(f"files must be a list of paths or a Dataset, not the one path {paths!r}")
    names = [os.path.abspath(os.fsdecode(path)) for path in paths]
    if not names:
        raise ArgumentError("the list of files is empty")
    return names


def _open(path: str) -> BinaryIO:
    if not stat.S_ISREG(os.stat(path).st_mode):  # Opening a pipe could wait for ever.
        raise ValueError("it is not a regular file")
    return open(path, "rb")


def _processor(runner: Graph | Task) -> Callable[[Pixels, int], Mapping[str, Any]]:
    """A function of the pixels and the time in microseconds, for the frames of one file."""
    if isinstance(runner, Graph):
        return lambda pixels, time: runner.process({runner.inputs[0]: pixels}, time)
    last_ms = -1

    def process(pixels: Pixels, time: int) -> Any:
        nonlocal last_ms
        last_ms = max(time // 1000, last_ms + 1)
        return runner.run(pixels, last_ms if runner._mode == "video" else None)

    return process


def _row(path: str, frame: int | None, time: int | None, error: str | None) -> Row:
    return dict(zip(_columns.FIXED, (path, frame, time, error), strict=True))


def _kept(value: Any) -> Any:
    """Copies tensors, so that their memory goes back to the graph or the GPU."""
    if isinstance(value, list | tuple):
        return [_kept(item) for item in value]
    return np.array(value) if isinstance(value, Tensor) else value


def _size(value: Any) -> int:
    if isinstance(value, list):
        return sum(map(_size, value))
    if isinstance(value, Message):
        return len(value.SerializeToString())
    return value.nbytes if isinstance(value, np.ndarray) else sys.getsizeof(value)
