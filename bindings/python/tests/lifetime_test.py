"""Signals, forks, the exit and the garbage collector. A crash or a hang is a failure."""

import gc
import os
import subprocess
import sys
import textwrap
import threading
import time
import unittest
import weakref

import numpy as np
import weft

PRELUDE = """
import os, signal, threading, time
import numpy as np
import weft

def graph_of(calculator="PassThroughCalculator"):
    ports = 'input_stream: "in" output_stream: "out"'
    return weft.Graph.from_text(f'{ports} node {{ calculator: "{calculator}" {ports} }}')

class Sleep(weft.Calculator):
    def process(self, seconds):
        time.sleep(seconds)
        return seconds

CACHE = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
FACES = CACHE + "/weft/models/mediapipe/modules/face_detection/face_detection_short_range.tflite"
PIXELS = np.zeros((400, 400, 3), np.uint8)
"""
shared = {}
exec(PRELUDE, shared)
graph_of, FACES, PIXELS = shared["graph_of"], shared["FACES"], shared["PIXELS"]


class OwnProcessTest(unittest.TestCase):
    def output_of(self, script):
        command = [sys.executable, "-B", "-Wignore", "-c", PRELUDE + textwrap.dedent(script)]
        ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
        complaints = [line for line in ended.stderr.splitlines() if "XNNPACK delegate" not in line]
        self.assertEqual((ended.returncode, complaints), (0, []))
        return ended.stdout.split()

    def test_a_signal_handler_that_uses_a_busy_task_gets_an_error(self):
        script = """
            task = weft.Task(FACES, mode="video")
            signal.signal(signal.SIGALRM, lambda *_: task.reset())
            signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
            try:
                while True:
                    task.run(PIXELS)
            except weft.Error as error:
                signal.setitimer(signal.ITIMER_REAL, 0)
                assert "signal handler" in str(error), error
            print(len(task.run(PIXELS, 10**9).detections))
            """
        self.assertEqual(self.output_of(script), ["0"])

    def test_ctrl_c_interrupts_each_wait_and_the_run_goes_on(self):
        script = """
            signal.signal(signal.SIGINT, signal.default_int_handler)
            gate = threading.Event()

            class Gate(weft.Calculator):
                def process(self, value):
                    gate.wait()
                    return value

            def fill():
                while True:
                    graph.send({"in": 1})

            graph = graph_of("Gate")
            poller = graph.poll("out")
            graph.send({"in": 0})
            process = lambda: graph.process({"in": 1})
            for wait in process, graph.wait, poller.get, fill, graph.finish:
                try:
                    threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
                    wait()
                except KeyboardInterrupt:
                    print("interrupted")
            gate.set()
            print(poller.get()[0])"""
        self.assertEqual(self.output_of(script), ["interrupted"] * 5 + ["0"])

    def test_python_exits_with_graphs_and_tasks_at_work(self):
        script = """
            def spin(call):
                try:
                    while True:
                        call()
                except weft.Error:
                    pass

            idle, busy, watched = graph_of(), graph_of("Sleep"), graph_of()
            idle.process({"in": weft.Tensor(PIXELS)})
            watched.observe("out", lambda value, timestamp: time.sleep(0.001))
            poller = watched.poll("out")
            task = weft.Task(FACES)
            live = weft.Task(FACES, mode="live", callback=lambda *answer: time.sleep(0.001))
            for call in [
                lambda: busy.process({"in": 0.001}),
                lambda: watched.send({"in": PIXELS}),
                poller.get,
                lambda: task.run(PIXELS),
                lambda: live.run(PIXELS),
                lambda: graph_of().process({"in": 1}),
            ]:
                threading.Thread(target=spin, args=[call], daemon=True).start()
            time.sleep(0.2)"""
        self.assertEqual(self.output_of(script), [])

    def test_python_exits_although_a_calculator_never_returns(self):
        script = """
            graph = graph_of("Sleep")
            graph.send({"in": 1000})
            time.sleep(0.05)"""
        self.assertEqual(self.output_of(script), [])

    def test_a_forked_child_cannot_use_its_parents_graph_but_can_make_its_own(self):
        script = """
            graph, task, mosaic = graph_of(), weft.Task(FACES), weft.Graph("mosaic", gpu="gl")
            poller = graph.poll("out")
            kept = graph.process({"in": PIXELS + 7})["out"]
            task.run(PIXELS)
            made = mosaic.process({"in": PIXELS})["out"]
            if os.fork() == 0:
                for use in [
                    lambda: graph.process({"in": 1}),
                    poller.get,
                    lambda: task.run(PIXELS),
                    lambda: weft.Graph("mosaic", gpu="gl"),
                ]:
                    try:
                        use()
                    except weft.Error as error:
                        print("forked" in str(error))
                graph.close()
                del graph, poller, task, mosaic, made
                print(kept.numpy().max(), graph_of().process({"in": 8})["out"])
                print(weft.Task(FACES).run(PIXELS).detections)
                print(weft.Graph("mosaic").process({"in": PIXELS})["out"].shape[0])
                raise SystemExit
            print(os.wait()[1], graph.process({"in": 9})["out"])"""
        self.assertEqual(self.output_of(script), ["True"] * 4 + ["7", "8", "[]", "456", "0", "9"])

    def test_a_spawned_worker_sends_back_results_and_errors(self):
        script = """
            import multiprocessing

            graph = graph_of()
            graph.process({"in": 1})
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.apply(weft.Tensor, [[1, 2]]).shape)
                work = "__import__('weft').Task(file).run(pixels)"
                print(pool.apply(eval, [work, {"file": FACES, "pixels": PIXELS}]).detections)
                try:
                    pool.apply(weft.Task, ["gone.task"])
                except FileNotFoundError as error:
                    print(error.code)"""
        self.assertEqual(self.output_of(script), ["(2,)", "[]", "NOT_FOUND"])


def threads():
    return len(os.listdir("/proc/self/task"))


def resident_megabytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


class CollectionTest(unittest.TestCase):
    def setUp(self):
        self.threads = threads()

    def tearDown(self):
        deadline = time.monotonic() + 20
        while threads() > self.threads and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertLessEqual(threads(), self.threads)

    def test_an_object_whose_method_is_its_own_callback_is_collected(self):
        class Owner:
            def __init__(self):
                self.graph = graph_of()
                self.graph.observe("out", self.on_answer)
                self.graph.process({"in": 1})
                self.task = weft.Task(FACES, mode="live", callback=self.on_answer)

            def on_answer(self, *answer):
                pass

        alive = weakref.ref(Owner())
        gc.collect()
        self.assertIsNone(alive())

    def test_a_callback_may_drop_or_close_its_own_graph_or_task(self):
        def make_graph(callback):
            graph = graph_of()
            graph.observe("out", callback)
            graph.send({"in": 1})
            return graph

        def make_task(callback):
            task = weft.Task(FACES, mode="live", callback=callback)
            task.run(PIXELS)
            return task

        def check(make, end):
            owned, may_go, has_gone = [], threading.Event(), threading.Event()

            def callback(*answer):
                may_go.wait()
                end(owned.pop())
                gc.collect()
                has_gone.set()

            owned.append(make(callback))
            alive = weakref.ref(owned[0])
            may_go.set()
            self.assertTrue(has_gone.wait(20))
            self.assertIsNone(alive())

        for make in make_graph, make_task:
            check(make, lambda owner: None)
            check(make, lambda owner: owner.close())

    def test_another_thread_runs_while_a_graph_waits_and_may_close_it(self):
        graph = graph_of()
        poller = graph.poll("out")
        threading.Timer(0.05, graph.close).start()
        self.assertIsNone(poller.get(timeout=20))

    def test_arrays_are_let_go(self):
        with graph_of() as graph, weft.Task(FACES) as task:
            for use in (
                lambda array: graph.process({"in": array}),
                lambda array: graph.process({"in": weft.Tensor(array)}),
                lambda array: graph.process({"in": {"inside": array}}),
                lambda array: graph.send({"in": array}),
                task.run,
            ):
                array = PIXELS.copy()
                alive = weakref.ref(array)
                use(array)
                del array
                graph.wait()
                self.assertIsNone(alive())

    def test_calls_leak_neither_objects_nor_memory(self):
        points = weft.Message("mediapipe.LandmarkList", landmark=[{"x": 1}] * 5)

        def work(graph):
            for _ in range(1500):
                graph.process({"in": [points]})["out"][0].landmark[0].x += 1
                np.asarray(graph.process({"in": PIXELS[:100]})["out"])
                self.assertRaises(weft.Error, graph.process, {"in": 1}, 0)
            gc.collect()
            return sys.getallocatedblocks(), resident_megabytes()

        for calculator in "PassThroughCalculator", "Same":
            with graph_of(calculator) as graph:
                blocks, megabytes = np.negative(work(graph)) + work(graph)
            self.assertLess(blocks, 300)
            self.assertLess(megabytes, 20)


class Same(weft.Calculator):
    def process(self, value):
        return value


if __name__ == "__main__":
    unittest.main()
