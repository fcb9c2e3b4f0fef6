"""Graphs."""

import contextlib
import operator
import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from weft import _native, _options, _process
from weft._calculator import Node
from weft._errors import ArgumentError, Error, StateError, make_error

T = TypeVar("T")
Path = str | os.PathLike[str]

_READY_GRAPHS = os.path.join(os.path.dirname(__file__), "graphs")
_FRAME_MICROSECONDS = 33_333
_MOST_MICROSECONDS = 2**62
_MOST_THREADS = 4096


class _Text(str):
    """A graph itself, where a path is expected."""


class _Listener:
    """The Python code that a graph's threads call."""

    def __init__(self) -> None:
        self.observers: list[Callable[[Any, int], object]] = []
        self.nodes: dict[int, Node] = {}
        self.threads: set[int] = set()  # Those that are in such code now.
        self.failure: BaseException | None = None

    def _run(self, function: Callable[..., T], *arguments: Any) -> T:
        thread = threading.get_ident()
        self.threads.add(thread)
        try:
            return function(*arguments)
        finally:
            self.threads.discard(thread)

    def observe(self, index: int, value: Any, timestamp: int) -> None:
        self._run(self.observers[index], value, timestamp)

    def open(self, node: int, *description: Any) -> None:
        self.nodes[node] = self._run(Node, *description)

    def process(self, node: int, timestamp: int, values: list[Any]) -> list[Any]:
        return self._run(self.nodes[node].process, timestamp, values)

    def close(self, node: int) -> None:
        self._run(self.nodes.pop(node).calculator.close)

    def fail(self, exception: BaseException) -> str:
        if self.failure is None:
            self.failure = exception
        return f"{type(exception).__name__}: {exception}"


class Graph(_process.Resource):
    """A graph of calculators. Any thread may use it, and none holds the GIL while it waits.

    Call `process` to get the outputs for one set of inputs. Or stream: `observe` or `poll` the
    streams of interest, `send` the inputs, and `finish`. Timestamps are in microseconds, and
    timeouts are in seconds. A node that fails ends the run, and `reset` starts another.

    Args:
        graph: A .pbtxt or .binarypb file, or the name of a ready graph, such as "hand_tracking".
        side_packets: Values by name, which are constant for the graph's life.
        options: Values by "node.field", which replace those in the file.
        gpu: "auto", "gl", "cl" or "none".
        device: The index of a GPU.
        threads: How many threads run the nodes. By default there is one for each core.
        graph_path: Files and folders in which to find subgraphs.
        resource_root: A folder in which to find models and other files.
        stats: Whether to time the nodes, for the method `stats`.
        drop_frames: Whether flow limiters drop frames to keep up with `send`, as for a camera.
    """

    inputs: tuple[str, ...]
    """The names of the input streams."""

    outputs: tuple[str, ...]
    """The names of the output streams."""

    def __init__(
        self,
        graph: Path,
        *,
        side_packets: Mapping[str, Any] | None = None,
        options: Mapping[str, Any] | None = None,
        gpu: str = "auto",
        device: int | None = None,
        threads: int | None = None,
        graph_path: Path | Iterable[Path] = (),
        resource_root: Path | None = None,
        stats: bool = False,
        drop_frames: bool = False,
    ) -> None:
        if threads is not None and not 1 <= operator.index(threads) <= _MOST_THREADS:
            raise ArgumentError(f"threads must be from 1 to {_MOST_THREADS}, not {threads}")
        settings = _options.flattened(options or {})
        for name in settings:
            _split_option(name)
        if isinstance(graph_path, str | os.PathLike):
            graph_path = [graph_path]
        self._name = "<text>" if isinstance(graph, _Text) else _find(os.fsdecode(graph))
        self._listener = _Listener()
        arguments = (
            self._listener,
            os.fsencode(self._name),
            graph if isinstance(graph, _Text) else None,
            dict(side_packets or {}),
            [f"{name}={text}" for name, text in settings.items()],
            [os.fsencode(path) for path in graph_path],
            os.fsencode(resource_root or ""),
            _process.gpu_choice(gpu, device),
            threads or 0,
            not drop_frames,
            bool(stats),
            os.fsencode(os.path.dirname(__file__)),  # The wheel has a font there.
        )
        handle, inputs, outputs = _process.fetching(lambda: _native.make_graph(*arguments))
        super().__init__(handle)
        self.inputs, self.outputs = tuple(inputs), tuple(outputs)
        self._has_stats = stats
        self._turn = threading.RLock()  # Keeps the callers' timestamps in order.
        self._pollers: weakref.WeakSet[Poller] = weakref.WeakSet()
        self._is_started = False
        self._was_reset = False
        self._last_error = ""  # That the caller has seen.
        self._next_timestamp = 0

    @classmethod
    def from_text(cls, text: str, **arguments: Any) -> "Graph":
        """Makes a graph from protobuf's text format. It takes the constructor's other arguments."""
        return cls(_Text(text), **arguments)

    def process(
        self,
        inputs: Mapping[str, Any],
        timestamp: int | None = None,
        *,
        timeout: float | None = None,
    ) -> dict[str, Any]:
        """Sends the inputs, and gives each output's value at their timestamp, or else None.

        Inputs that are left out have no packet at this timestamp. By default, timestamps are 33,333
        microseconds apart. You may change the arrays as soon as the call returns, but an output
        that is simply one of them is a view of it.
        """
        self._refuse_own_callbacks("process")
        with self._in_turn(timeout) as left:
            self.start()
            return self._call(_native.process, inputs, self._stamp(inputs, timestamp), left)

    def send(
        self,
        inputs: Mapping[str, Any],
        timestamp: int | None = None,
        *,
        timeout: float | None = None,
    ) -> int:
        """Sends copies of the inputs, and gives their timestamp. It waits if the graph is full.

        Streams that are left out stay as they are. None says that a stream has no packet so far.
        """
        self._usable()
        with (
            contextlib.nullcontext(timeout)
            if self._is_in_callback()
            else self._in_turn(timeout) as left
        ):
            self.start()
            timestamp = self._stamp(inputs, timestamp)
            self._call(_native.send, inputs, timestamp, left)
            return timestamp

    @contextlib.contextmanager
    def _in_turn(self, timeout: float | None) -> Iterator[float | None]:
        """Waits for other threads' inputs, and gives what is left of the timeout."""
        if not self._turn.acquire(blocking=False):
            start = time.monotonic()
            seconds = -1 if timeout is None else min(max(timeout, 0), threading.TIMEOUT_MAX)
            if not self._turn.acquire(timeout=seconds):
                raise make_error(
                    "DEADLINE_EXCEEDED", "timed out waiting for another thread's input"
                )
            if timeout is not None:
                timeout = max(timeout - (time.monotonic() - start), 0)
        try:
            yield timeout
        finally:
            self._turn.release()

    def observe(self, stream: str, callback: Callable[[Any, int], object]) -> None:
        """Calls `callback(value, timestamp)` for each packet of any stream, on the graph's threads.

        Call it before the first input. An exception in the callback ends the run.
        """
        self._check_not_started("observe")
        if not callable(callback):
            raise TypeError(f"the callback must be callable, and {callback!r} is not")
        self._call(_native.observe, stream, len(self._listener.observers))
        self._listener.observers.append(callback)

    def poll(self, stream: str, *, keep: int | None = None) -> "Poller":
        """Queues the packets of any stream, or only the latest `keep`. Call it before any input."""
        self._check_not_started("poll")
        if keep is not None and not 1 <= operator.index(keep) < 2**31:
            raise ArgumentError(f"a poller cannot keep {keep} packets")
        poller = Poller(self, self._call(_native.add_poller, stream, keep), keep)
        self._pollers.add(poller)
        return poller

    def start(self) -> None:
        """Opens the nodes and loads the models. Otherwise the first input does so."""
        self._usable()
        if self._is_started or self._is_in_callback():
            return
        with self._turn:
            if not self._is_started:
                _process.fetching(self._start)

    def _start(self) -> None:
        self._listener.failure = None
        self._call(_native.start)
        try:
            self._call(_native.wait_until_idle, None)
        except Error:
            with contextlib.suppress(Error):
                self._call(_native.finish, None)
            raise
        except BaseException:
            self._is_started = True  # The nodes go on opening.
            raise
        self._is_started = True
        _process.note_gpu(self._call(_native.uses_gpu))

    def wait(self, timeout: float | None = None) -> None:
        """Waits until the graph has done all that it can with the inputs so far."""
        self.start()
        self._call(_native.wait_until_idle, timeout)

    def finish(self, timeout: float | None = None) -> None:
        """Closes the inputs, and waits until the run has ended."""
        self.start()
        self._call(_native.finish, timeout)

    def reset(self) -> None:
        """Finishes the run. The next input starts a new one, with no state and new timestamps.

        The models stay loaded.
        """
        self._refuse_own_callbacks("reset")
        with self._turn:
            try:
                self._finish_quietly()
            except Error:
                self._forget_run()
                raise
            self._forget_run()

    def _forget_run(self) -> None:
        if self._is_started:
            for poller in self._pollers:
                poller._keep_unread()
            self._was_reset = True
        self._is_started = False
        self._last_error = ""
        self._next_timestamp = 0

    def close(self) -> None:
        """Finishes the run, and frees the graph. Raises any error that no other call has raised."""
        try:
            if not self._refusal and not self._is_in_callback():
                self._finish_quietly()
        except Error:
            self._release()
            raise
        self._release()

    def _finish_quietly(self) -> None:
        seen = self._last_error
        try:
            if self._is_started:
                self._call(_native.finish, None)
        except Error as error:
            if not (seen and seen in str(error)) and not self._refusal:
                raise

    def _release(self, timeout: float | None = None) -> None:
        if not self._refusal:
            with contextlib.suppress(StateError):  # Another thread may be closing it too.
                _native.cancel(self._handle)
        super()._release(timeout)

    def set_option(self, name: str, value: Any, timestamp: int | None = None) -> None:
        """Changes the option "node.field" for the rest of the run, from the next input by default.

        Only some options can change. The reference says which.
        """
        node, field = _split_option(name)
        self.start()
        start = self._next_timestamp - _FRAME_MICROSECONDS + 1 if timestamp is None else timestamp
        self._call(_native.set_option, node, field, _options.as_text(value), _checked(start))

    def side_packet(self, name: str) -> Any:
        """The value of a side packet. Some nodes set theirs only as the run finishes."""
        self.start()
        return self._call(_native.side_packet, name)

    def stats(self) -> dict[str, Any]:
        """The nodes' times, the models' engines and the GPU's transfers, as in a stats file."""
        import json

        if not self._has_stats:
            raise StateError("only a graph that was made with stats=True has statistics")
        return dict(json.loads(self._call(_native.stats)))

    def to_dot(self) -> str:
        """A drawing in Graphviz's language. With stats=True, it shows the nodes' times."""
        return self._call(_native.draw, False)

    def to_svg(self) -> str:
        """The same drawing as a picture. It needs Graphviz's program `dot`."""
        return self._call(_native.draw, True)

    def _repr_svg_(self) -> str | None:
        with contextlib.suppress(Error):  # The notebook then shows the text.
            return self.to_svg()
        return None

    def __repr__(self) -> str:
        return f"<weft.Graph {self._name}: {', '.join(self.inputs)} -> {', '.join(self.outputs)}>"

    def __enter__(self) -> "Graph":
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        elif issubclass(kind, Exception):
            self._release()
        else:
            with contextlib.suppress(TimeoutError):  # Ctrl-C must not wait for a slow node.
                self._release(timeout=1)

    def _call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return function(self._usable(), *arguments)
        except Error as error:
            self._explain(error)
            raise

    def _explain(self, error: Error) -> None:
        """Links an error to the exception in Python code that it comes from."""
        cause = self._listener.failure
        if error.code != "DEADLINE_EXCEEDED" and str(error) not in self._last_error:
            self._last_error = str(error)
        if cause is not None and error.code == "UNKNOWN":
            if not isinstance(cause, Exception):
                self._listener.failure = None
                raise cause from None
            error.__cause__ = cause

    def _stamp(self, inputs: Mapping[str, Any], timestamp: int | None) -> int:
        if not isinstance(inputs, Mapping):
            raise TypeError(f"the inputs must be a dictionary, with keys from {list(self.inputs)}")
        for name in inputs:
            if name not in self.inputs:
                raise ArgumentError(f"the graph has no input {name!r}; it has {list(self.inputs)}")
        timestamp = self._next_timestamp if timestamp is None else _checked(timestamp)
        self._next_timestamp = max(self._next_timestamp, timestamp + _FRAME_MICROSECONDS)
        return timestamp

    def _is_in_callback(self) -> bool:
        return threading.get_ident() in self._listener.threads

    def _refuse_own_callbacks(self, method: str) -> None:
        self._usable()
        if self._is_in_callback():
            raise StateError(f"a graph's own calculators and callbacks cannot call {method}")

    def _check_not_started(self, method: str) -> None:
        if self._is_started:
            raise StateError(f"call {method} before the graph's first input, or after reset")


class Poller(_process.Resource):
    """The packets of one stream, from `Graph.poll`, each as a value and its timestamp.

    Iterating over it waits for each packet, and ends with the stream.
    """

    def __init__(self, graph: Graph, handle: object, keep: int | None) -> None:
        super().__init__(handle)
        self._graph = graph
        self._unread: deque[tuple[Any, int]] = deque(maxlen=keep)  # From earlier runs.

    def _keep_unread(self) -> None:
        """The next run will empty the queue. The graph itself raises any error of this one."""
        with contextlib.suppress(Error):
            while packet := _native.next_packet(self._usable(), 0):
                self._unread.append(packet)

    def get(self, timeout: float | None = None) -> tuple[Any, int] | None:
        """Waits for the next packet. Gives None once the stream has ended."""
        handle = self._usable()
        with contextlib.suppress(IndexError):
            return self._unread.popleft()
        if self._graph._was_reset and not self._graph._is_started:
            return None
        if not self._graph._refusal:
            self._graph.start()
        try:
            return _native.next_packet(handle, timeout)
        except Error as error:
            self._graph._explain(error)
            raise

    def __iter__(self) -> Iterator[tuple[Any, int]]:
        while (packet := self.get()) is not None:
            yield packet


def _find(graph: str) -> str:
    """A file in the working directory comes before a ready graph of that name."""
    if os.path.dirname(graph) or os.path.isfile(graph):
        return graph
    ready = os.path.join(_READY_GRAPHS, graph.removesuffix(".pbtxt") + ".pbtxt")
    if os.path.isfile(ready):
        return ready
    files = os.listdir(_READY_GRAPHS) if os.path.isdir(_READY_GRAPHS) else []
    names = ", ".join(sorted(file[: -len(".pbtxt")] for file in files if file.endswith(".pbtxt")))
    raise make_error(
        "NOT_FOUND", f"{graph[:200]}: No such file or directory. The ready graphs are {names}"
    )


def _split_option(name: str) -> tuple[str, str]:
    node, _, field = name.partition(".")
    if not node or not field or "=" in name:
        raise ArgumentError(f'an option is named "node.field", not {name!r}')
    return node, field


def _checked(timestamp: int) -> int:
    if abs(operator.index(timestamp)) > _MOST_MICROSECONDS:
        raise ArgumentError(f"{timestamp} is outside the range of timestamps")
    return operator.index(timestamp)
