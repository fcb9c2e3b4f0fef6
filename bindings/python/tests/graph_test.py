"""weft.Graph, and calculators written in Python."""

import collections
import fractions
import http
import itertools
import os
import pickle
import shutil
import tempfile
import threading
import time
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import weft
from model_files import flat, ints
from scenes import FINGERTIPS, WRIST, drawn_hand, photo


def one_node(calculator, inputs=("in",), outputs=("out",), more="", **arguments):
    def ports(kind, names):
        return "".join(f'{kind}_stream: "{name}" ' for name in names)

    both = ports("input", inputs) + ports("output", outputs)
    node = f'node {{ name: "n" calculator: "{calculator}" {both} {more} }}'
    return weft.Graph.from_text(both + node, **arguments)


def pass_through(**arguments):
    return one_node("PassThroughCalculator", **arguments)


def thresholding(**arguments):
    return one_node("ThresholdingCalculator", ["FLOAT:in"], ["FLAG:out"], **arguments)


def mosaic_of(pixels):
    return np.pad(pixels[::2, ::2], [(128, 128), (192, 192), (0, 0)], "reflect")


DELAY = """
    input_stream: "in" output_stream: "out"
    node {
      calculator: "PreviousLoopbackCalculator"
      input_stream: ["MAIN:in", "LOOP:again"]
      input_stream_info { tag_index: "LOOP" back_edge: true }
      output_stream: "PREV_LOOP:out"
    }
    node { calculator: "PassThroughCalculator" input_stream: "in" output_stream: "again" }"""


class Sleep(weft.Calculator):
    def process(self, seconds):
        time.sleep(seconds)
        return seconds


class ProcessTest(unittest.TestCase):
    def test_the_mosaic_is_right_on_every_back_end(self):
        pixels = np.array(photo("astronaut"))
        for gpu in "none", "gl", "cl":
            with self.subTest(gpu), weft.Graph("mosaic", gpu=gpu) as graph:
                self.assertEqual((graph.inputs, graph.outputs), (("in",), ("out",)))
                frame = pixels.copy()
                out = graph.process({"in": frame})["out"]
                frame[:] = 0
                np.testing.assert_array_equal(out, mosaic_of(pixels))

    def test_a_hand_is_tracked_and_a_reset_forgets_it(self):
        hand = np.array(drawn_hand())
        with weft.Graph("hand_tracking", gpu="none", side_packets={"num_hands": 1}) as graph:
            first, second = (graph.process({"in": hand})["landmarks"] for _ in range(2))
            points = np.asarray(first[0])
            np.testing.assert_allclose(points[::4, :2], [WRIST, *FINGERTIPS], atol=0.06)
            self.assertNotEqual(second, first)
            graph.reset()
            self.assertEqual(graph.process({"in": hand}, 0)["landmarks"], first)
            self.assertFalse(graph.process({"in": hand * 0})["landmarks"])

    def test_a_reset_keeps_neither_a_models_state_nor_a_replaced_model(self):
        def write(path, *operators):
            tensors = [{0: ints(1)}, {0: ints(1)}, {0: ints(), 1: 13}][: len(operators) + 1]
            codes = [{0: min(code, 127), 3: code} for code, *_ in operators]
            nodes = [
                {0: i, 1: ints(*inputs), 2: ints(*outputs), **more}
                for i, (_, inputs, outputs, more) in enumerate(operators)
            ]
            graph = {0: tensors, 1: ints(0), 2: ints(1), 3: nodes}
            path.write_bytes(flat({0: 3, 1: codes, 2: [graph], 4: [{}]}, b"TFL3"))

        def result(value):
            return np.asarray(graph.process({"in": np.float32([value])})["out"])[0]

        add, multiply, variable, read, assign = 0, 18, 142, 143, 144
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "m.tflite")
            ports, options = (["TENSOR:in"], ["TENSOR:out"]), {"n.model_path": path}
            graph = one_node("InferenceCalculator", *ports, options=options, gpu="none")
            self.addCleanup(graph.close)
            for operator, expected in (add, 6), (multiply, 9):
                write(path, (operator, [0, 0], [1], {}))
                self.assertEqual(result(3), expected)
                graph.reset()
            handle = variable, [], [2], {3: 111, 4: {0: "", 1: "last"}}
            write(path, handle, (read, [2], [1], {}), (assign, [2, 0], [], {}))
            result(5)
            self.assertEqual(result(7), 5)
            graph.reset()
            self.assertNotEqual(result(9), 7)

    def test_values_come_back_as_they_went_in(self):
        rect = weft.Message("mediapipe.Rect", x_center=1, y_center=2, width=3, height=4)
        values = [True, -3, 2**40, 2**63, 2**70, 0.1, "zoë", b"abc", b"\xff", rect, [rect, rect]]
        values += [[], [1, 2], [0.1], [1, 0.1], ["a"], [True], (1, 2), [[0.1]], {"a": 1}, None]
        values += [
            fractions.Fraction(1, 3),
            collections.UserDict(a=1),
            collections.deque([1]),
            range(2),
        ]
        values += [bytearray(1), Path("a"), http.HTTPStatus.OK, np.array(["a"]), np.array([1j])]
        with pass_through() as graph:
            for value in values:
                self.assertEqual(repr(graph.process({"in": value})["out"]), repr(value))

    def test_a_value_becomes_the_type_that_its_stream_takes(self):
        with thresholding(options={"n.threshold": 1.5}) as graph:
            values = 1, 2, 1.75, np.float32(1.25), np.int64(2)
            flags = [graph.process({"in": value})["out"] for value in values]
            self.assertEqual(flags, [False, True, True, False, True])
        with one_node("ImagePropertiesCalculator", ["IMAGE:in"], ["SIZE:out"]) as graph:
            for picture in np.zeros((4, 6), np.uint8), photo("astronaut").resize((6, 4)):
                self.assertEqual(graph.process({"in": picture})["out"], (6, 4))

    def test_a_bad_input_is_refused_and_the_run_goes_on(self):
        with thresholding() as graph:
            graph.process({"in": 1}, 100)
            for inputs, timestamp, text in [
                ({"in": "1"}, None, '"in": expected float, but got str'),
                ({"in": np.ones(1)}, None, "expected float"),
                ({"inn": 1}, None, "no input 'inn'"),
                ({"in": 1}, 100, "out of order"),
                ({"in": 1}, 2**63, "outside the range"),
            ]:
                with self.assertRaisesRegex(ValueError, text) as caught:
                    graph.process(inputs, timestamp)
                self.assertEqual(caught.exception.code, "INVALID_ARGUMENT")
            self.assertTrue(graph.process({"in": 1})["out"])

    def test_an_array_passes_through_without_a_copy(self):
        pixels = np.zeros((720, 1280, 3), np.uint8)
        with pass_through() as graph:
            for array in pixels, pixels[10:20, 30:40], pixels:
                out = np.asarray(graph.process({"in": array})["out"])
                self.assertEqual(out.__array_interface__["data"][0], array.ctypes.data)
                self.assertEqual(out.strides, array.strides)

    def test_an_array_may_be_changed_while_the_graph_still_has_it(self):
        class Remember(weft.Calculator):
            last = None

            def process(self, tensor):
                last, self.last = self.last, np.asarray(tensor)
                return last

        for graph in weft.Graph.from_text(DELAY), one_node("Remember"):
            with graph:
                array, earlier = np.zeros((4, 4), np.uint8), []
                for value in 1, 2, 3:
                    array[:] = value
                    earlier.append(graph.process({"in": array})["out"])
                self.assertIsNone(earlier[0])
                self.assertEqual([np.asarray(one).max() for one in earlier[1:]], [1, 2])

    def test_a_slow_graph_gives_its_outputs_and_a_timeout_names_it(self):
        with one_node("Sleep") as graph:
            self.assertEqual(graph.process({"in": 0.15}), {"out": 0.15})
            with self.assertRaisesRegex(TimeoutError, '"n"'):
                graph.process({"in": 0.3}, timeout=0.01)
            self.assertEqual(graph.process({"in": 0.0}), {"out": 0.0})

    def test_process_waits_for_room_in_a_graph_that_is_full(self):
        with one_node("Sleep", threads=1) as graph:
            for seconds in 0.2, 0.0, 0.0:
                graph.send({"in": seconds})
            self.assertEqual(graph.process({"in": 0.001}), {"out": 0.001})

    def test_threads_share_a_graph(self):
        answers = {}
        with pass_through() as graph:

            def work(start):
                for value in range(start, start + 200):
                    answers[value] = graph.process({"in": value})["out"]

            threads = [threading.Thread(target=work, args=[200 * i]) for i in range(4)]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        self.assertEqual(answers, {value: value for value in range(800)})


class StreamingTest(unittest.TestCase):
    def test_observers_and_pollers_get_copies_of_every_packet(self):
        seen, array = [], np.zeros(3, np.int32)
        with pass_through() as graph:
            graph.observe("out", lambda value, at: seen.append((np.asarray(value)[0], at)))
            every, latest = graph.poll("out"), graph.poll("out", keep=1)
            for value in range(50):
                array[:] = value
                graph.send({"in": array})
        expected = [(value, 33_333 * value) for value in range(50)]
        self.assertEqual(seen, expected)
        self.assertEqual([(np.asarray(value)[0], at) for value, at in every], expected)
        self.assertEqual([at for _, at in latest], [expected[-1][1]])

    def test_a_reset_loses_no_packet_and_ends_the_stream(self):
        with pass_through() as graph:
            poller = graph.poll("out")
            for run in [1, 2], [3]:
                for value in run:
                    graph.send({"in": value})
                graph.reset()
            self.assertEqual([value for value, _ in poller], [1, 2, 3])
            graph.send({"in": 4})
            self.assertEqual(poller.get(10), (4, 0))

    def test_a_timeout_covers_the_wait_for_another_thread(self):
        entered, done = threading.Event(), threading.Event()

        class WaitsUntilDone(weft.Calculator):
            def process(self, value):
                entered.set()
                return done.wait(20)

        with one_node("WaitsUntilDone") as graph:
            other = threading.Thread(target=graph.process, args=[{"in": 1}])
            other.start()
            entered.wait()
            with self.assertRaisesRegex(TimeoutError, "another thread"):
                graph.process({"in": 2}, timeout=0.01)
            done.set()
            other.join()

    def test_none_settles_a_stream(self):
        with one_node("PassThroughCalculator", ["a", "b"], ["c", "d"]) as graph:
            poller = graph.poll("c")
            graph.send({"a": 1}, 5)
            self.assertRaisesRegex(TimeoutError, '"b"', poller.get, 0.02)
            graph.send({"b": None}, 5)
            self.assertEqual(poller.get(), (1, 5))
            self.assertRaisesRegex(weft.Error, "before the graph's first input", graph.poll, "d")

    def test_frames_are_dropped_only_on_request(self):
        text = """input_stream: "in" output_stream: "out"
            node {
              calculator: "FlowLimiterCalculator" output_stream: "taken"
              input_stream: ["in", "FINISHED:out"]
              input_stream_info { tag_index: "FINISHED" back_edge: true }
            }
            node { calculator: "Sleep" input_stream: "taken" output_stream: "out" }"""
        for drop_frames in False, True:
            with weft.Graph.from_text(text, drop_frames=drop_frames, threads=2) as graph:
                poller = graph.poll("out")
                for _ in range(10):
                    graph.send({"in": 0.02})
            self.assertEqual(len(list(poller)) < 10, drop_frames)

    def test_a_callback_may_feed_its_graph_but_not_wait_for_it(self):
        with pass_through() as graph:
            poller = graph.poll("out")

            def count_down(value, timestamp):
                self.assertRaisesRegex(weft.Error, "own", graph.process, {"in": 0})
                self.assertRaisesRegex(weft.Error, "own", graph.wait)
                if value:
                    graph.send({"in": value - 1})

            graph.observe("out", count_down)
            graph.send({"in": 3})
            graph.wait()
        self.assertEqual([value for value, _ in poller], [3, 2, 1, 0])

    def test_an_error_that_nobody_has_seen_is_raised_by_close(self):
        graph = pass_through()
        graph.observe("out", lambda value, timestamp: 1 / value)
        graph.send({"in": 0})
        with self.assertRaisesRegex(weft.Error, "ZeroDivisionError") as caught:
            graph.close()
        self.assertIsInstance(caught.exception.__cause__, ZeroDivisionError)
        graph.close()
        self.assertRaisesRegex(ValueError, "has been closed", graph.send, {"in": 1})

    def test_an_option_changes_from_the_next_input(self):
        with thresholding() as graph:
            self.assertTrue(graph.process({"in": 1})["out"])
            graph.set_option("n.threshold", 2)
            self.assertFalse(graph.process({"in": 1})["out"])
            self.assertRaisesRegex(ValueError, "threshold", graph.set_option, "n.treshold", 2)


class SetUpTest(unittest.TestCase):
    def test_errors_are_pythons_own_too(self):
        for make, kind, text in [
            (lambda: weft.Graph("mosiac"), FileNotFoundError, "ready graphs are .*mosaic"),
            (lambda: weft.Graph("no/such.pbtxt"), FileNotFoundError, "no/such.pbtxt"),
            (lambda: one_node("PassThruCalculator"), ValueError, "PassThroughCalculator"),
            (lambda: weft.Graph.from_text("nod {}"), ValueError, "<text>:1"),
            (lambda: pass_through(gpu="metal"), ValueError, "metal"),
            (lambda: pass_through(threads=0), ValueError, "threads"),
            (lambda: pass_through(side_packets={"a": 1}), ValueError, 'no side packet "a"'),
            (lambda: thresholding(options={"threshold": 1}), ValueError, "node.field"),
            (lambda: thresholding(options={"m.threshold": 1}), ValueError, 'no node "m"'),
            (lambda: pass_through(resource_root="no/such"), FileNotFoundError, "no/such"),
        ]:
            with self.subTest(text), self.assertRaisesRegex(kind, text) as caught:
                make()
            again = pickle.loads(pickle.dumps(caught.exception))
            self.assertIsInstance(again, weft.Error)
            self.assertEqual((type(again), again.code), (type(caught.exception), again.code))

    def test_subgraphs_are_found_on_the_graph_path(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "one_behind.pbtxt").write_text(DELAY)
            with one_node("OneBehind", graph_path=Path(folder)) as graph:
                self.assertEqual([graph.process({"in": i})["out"] for i in (7, 8)], [None, 7])

    def test_missing_models_are_fetched_once(self):
        models = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "weft/models")
        with tempfile.TemporaryDirectory() as cache:
            Path(cache, "weft").mkdir()
            Path(cache, "weft/engines").symlink_to(models.parent / "engines")
            with (
                mock.patch.dict(os.environ, XDG_CACHE_HOME=cache),
                mock.patch("weft._fetch.ensure_models") as fetch,
            ):
                with self.assertRaises(FileNotFoundError):
                    weft.Graph("face_detection", gpu="none").start()
                self.assertEqual(fetch.call_count, 1)
                fetch.side_effect = lambda: Path(cache, "weft/models").symlink_to(models)
                with weft.Graph("face_detection", gpu="none") as graph:
                    self.assertEqual(len(graph.process({"in": photo("astronaut")})["faces"]), 1)

    def test_statistics_and_the_drawing_name_the_nodes(self):
        with pass_through(stats=True) as graph:
            for value in range(3):
                graph.process({"in": value})
            self.assertEqual([(n["name"], n["calls"]) for n in graph.stats()["nodes"]], [("n", 3)])
            self.assertIn("PassThrough", graph.to_dot())
            if shutil.which("dot"):
                self.assertIn("<svg", graph._repr_svg_())
            with mock.patch.dict(os.environ, PATH=""):
                self.assertIsNone(graph._repr_svg_())
        self.assertRaisesRegex(weft.Error, "stats=True", pass_through().stats)


class CalculatorTest(unittest.TestCase):
    def test_ports_are_arguments_and_results(self):
        calls = []

        class Divide(weft.Calculator):
            def __init__(self, scale):
                self.scale = scale

            def process(self, value, by):
                calls.append(self.timestamp)
                if by is None:
                    return None
                return dict(zip(["quotient", "rest"], divmod(value * self.scale, by), strict=True))

            def close(self):
                calls.append("closed")

        ports = ["a", "BY:b"], ["REST:r", "QUOTIENT:q"], 'input_side_packet: "SCALE:scale"'
        with one_node("Divide", *ports, side_packets={"scale": 10}) as graph:
            self.assertEqual(graph.process({"a": 2, "b": 3}, 5), {"q": 6, "r": 2})
            self.assertEqual(graph.process({"a": 2}, 6), {"q": None, "r": None})
            self.assertEqual(graph.side_packet("scale"), 10)
        self.assertEqual(calls, [5, 6, "closed"])

    def test_results_become_the_types_that_built_in_nodes_take(self):
        class Brightness(weft.Calculator):
            def process(self, picture):
                return np.asarray(picture).mean(), []

        text = """input_stream: "in" output_stream: ["bright", "rects"]
            node { calculator: "Brightness" input_stream: "in" output_stream: ["mean", "none"] }
            node {
              calculator: "ThresholdingCalculator"
              input_stream: "FLOAT:mean" output_stream: "FLAG:bright"
            }
            node {
              calculator: "ConcatenateDetectionVectorCalculator"
              input_stream: "none" output_stream: "rects"
            }"""
        with weft.Graph.from_text(text) as graph:
            self.assertEqual(graph.process({"in": np.ones(3)}), {"bright": True, "rects": []})

    def test_an_exception_ends_the_run_and_a_reset_starts_another(self):
        class Counter(weft.Calculator, name="Reciprocal"):
            def __init__(self):
                self.count = itertools.count(1)

            def process(self, value):
                return next(self.count) / value

        with one_node("Reciprocal") as graph:
            self.assertEqual(graph.process({"in": 4})["out"], 0.25)
            for _ in range(2):
                with self.assertRaisesRegex(weft.Error, '"n".*ZeroDivisionError') as caught:
                    graph.process({"in": 0})
                self.assertIsInstance(caught.exception.__cause__, ZeroDivisionError)
            graph.reset()
            self.assertEqual(graph.process({"in": 2})["out"], 0.5)

    def test_a_class_may_be_defined_again_but_not_hide_a_built_in(self):
        for answer in 1, 2:
            type("Constant", (weft.Calculator,), {"process": lambda self, value, a=answer: a})
            with one_node("Constant") as graph:
                self.assertEqual(graph.process({"in": 0})["out"], answer)
        with self.assertRaisesRegex(ValueError, "built-in"):
            type("GateCalculator", (weft.Calculator,), {})


if __name__ == "__main__":
    unittest.main()
