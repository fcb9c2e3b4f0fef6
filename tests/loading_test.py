"""From files and flags to a graph: --graph-path, --plugin, --set, and the faults in all of them."""

import unittest
from pathlib import Path

import numpy as np
from weft_testing import COPY, COPY_TEXT, PLUGIN, WeftTestCase, read_events, write_events


def one_node(calculator: str, extra: str = "", tag: str = "") -> str:
    return f"""input_stream: "in" output_stream: "out"
node {{ name: "n" calculator: "{calculator}" input_stream: "{tag}in" output_stream: "{tag}out"
  {extra} }}
"""


def raster(ops: str) -> str:
    options = f"node_options {{ [type.googleapis.com/weft.RasterCalculatorOptions] {{ {ops} }} }}"
    return one_node("RasterCalculator", options)


def save(path: str, text: str) -> None:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


class GraphPathTest(WeftTestCase):
    def offer(self, path: str, declared_type: str = "") -> None:
        save(path, f'type: "{declared_type}"\n' * bool(declared_type) + COPY_TEXT)

    def chosen(self, *paths: str) -> str:
        """The file that serves as MyPart."""
        flags = [f"--graph-path={path}" for path in paths]
        return self.weft("describe", "MyPart", *flags).stdout.split(", in ")[1].split(".\n")[0]

    def test_a_type_beats_a_file_name_and_then_the_earlier_path_wins(self):
        self.offer("a/deep/my_part.pbtxt")
        self.offer("b/my_part.PBTXT")
        self.offer("c/other.pbtxt", "MyPart")
        self.offer("d/my_part.pbtxt", "Another")
        self.assertEqual(self.chosen("a", "b"), "a/deep/my_part.pbtxt")
        self.assertEqual(self.chosen("d", "b/my_part.PBTXT", "a"), "b/my_part.PBTXT")
        self.assertEqual(self.chosen("a", "b", "c"), "c/other.pbtxt")

    def test_of_two_files_with_one_type_that_named_after_it_wins(self):
        for name in "a/another.pbtxt", "a/my_part.pbtxt", "a/my_part_image.pbtxt":
            self.offer(name, "MyPart")
        self.assertEqual(self.chosen("a"), "a/my_part.pbtxt")
        self.assertEqual(self.chosen("a/another.pbtxt", "a"), "a/another.pbtxt")

    def test_and_failing_that_the_one_for_the_graphs_back_end(self):
        for back_end in "cpu", "gpu":
            part = one_node("PassThroughCalculator").replace('"n"', f'"on_{back_end}"')
            save(f"parts/part_{back_end}.pbtxt", 'type: "MyPart"' + part)
        for top, back_end in ("live.pbtxt", "cpu"), ("live_gpu.pbtxt", "gpu"):
            save(top, one_node("MyPart"))
            self.weft("draw", top, "--graph-path=parts", "-o", "top.dot")
            self.assertIn(f"on_{back_end}", Path("top.dot").read_text())

    def test_only_files_in_use_need_be_valid_or_unique(self):
        save("top.pbtxt", one_node("MyPart"))
        self.offer("my_part.pbtxt")
        save("broken.pbtxt", "node { {")
        save("junk.binarypb", "junk")
        self.offer("twin_1.pbtxt", "Twin")
        self.offer("twin_2.pbtxt", "Twin")
        self.assertEqual(self.weft("check", "top.pbtxt", "--graph-path=.").stderr, "")
        for name, error in [
            ("Twin", "top.pbtxt:2: .*twin_1.pbtxt and .*twin_2.pbtxt"),
            ("Broken", "broken.pbtxt:1: "),
            ("MyPrat", 'did you mean "MyPart"'),
        ]:
            save("top.pbtxt", one_node(name))
            self.assert_fails(f"[A-Z_]+: .*{error}", "top.pbtxt", "--graph-path=.")

    def test_a_graph_is_not_offered_to_itself(self):
        save("app/my_part.pbtxt", one_node("MyPart"))
        self.offer("lib/my_part.pbtxt")
        self.weft("check", "app/my_part.pbtxt", "--graph-path=.")

    def test_every_subcommand_refuses_what_is_missing(self):
        commands = f"run {COPY}", f"check {COPY}", f"draw {COPY} -o a.dot", "describe", "devices"
        for command in commands:
            for flag in "--graph-path", "--resource-root", "--plugin":
                error = self.weft(*command.split(), flag, "gone", status=1).stderr
                self.assertRegex(error, "^weft: NOT_FOUND: .*gone")


GATE_OPTIONS = "mediapipe.GateCalculatorOptions"


class SetTest(WeftTestCase):
    def setUp(self):
        super().setUp()
        self.array = np.arange(6, dtype=np.float32).reshape(2, 3)
        np.save("in.npy", self.array)
        write_events("in.jsonl", [{"t": 0, "string": "a"}])

    def run_with(self, graph: str, extension: str, settings: tuple[str, ...]) -> None:
        save("g.pbtxt", graph)
        save("data/tail.txt", "z")
        files = [f"--input=in.{extension}", f"--output=out.{extension}", "--resource-root=data"]
        flags = [f"--set={setting}" for setting in settings]
        self.weft("run", "g.pbtxt", *files, *flags, "--graph-path=.", "--plugin", PLUGIN)

    def assert_array(self, expected: object, graph: str, *settings: str) -> None:
        self.run_with(graph, "npy", settings)
        np.testing.assert_array_equal(np.load("out.npy"), expected)

    def assert_strings(self, expected: list[str], graph: str, *settings: str) -> None:
        self.run_with(graph, "jsonl", settings)
        self.assertEqual([event["string"] for event in read_events("out.jsonl")], expected)

    def test_nested_repeated_and_enum_fields(self):
        a, flip = self.array, raster("op { flip { axes: 0 } }")
        self.assert_array(a[:, ::-1], flip, "n.op[0].flip.axes=1")
        self.assert_array(a[:, ::-1], flip, "n.op.flip.axes[0]=1")
        self.assert_array(a[::-1, ::-1], flip, "n.op.flip.axes[1]=1")
        self.assert_array(a[::-1, ::-1], flip, "n.op.flip.axes=0,1")
        self.assert_array(a.T, flip, "n.op=[{transpose {}}]")
        self.assert_array(a.T, flip, "n.op[0].transpose={}")
        pad = "n.op[1].pad.pads=[0, 1, 0, 0]", "n.op[1].pad.mode=REFLECT", "n.op[1].pad.mode=EDGE"
        self.assert_array(np.pad(a[::-1], [(0, 0), (1, 0)], "edge"), flip, *pad)

    def test_either_spelling_or_none(self):
        extension = f"options {{ [{GATE_OPTIONS}.ext] {{ allow: false }} }}"
        any_message = f"node_options {{ [type.googleapis.com/{GATE_OPTIONS}] {{ allow: false }} }}"
        for options in "", extension, any_message, extension + any_message:
            gate = one_node("GateCalculator", options)
            self.assert_strings([], gate)
            self.assert_strings(["a"], gate, "n.allow=true")

    def test_a_plugins_options_and_resources(self):
        graph = one_node("RepeatCalculator", tag="TEXT:")
        self.assert_strings(["a-a"], graph)
        self.assert_strings(['a="é a="é a'], graph, "n.times=3", 'n.separator=="é ')
        self.assert_strings(["a\ta"], graph, r'n.separator="\t"')
        self.assert_strings(["a-a-x-y-z"], graph, "n.tail=x,y", "n.tail_file=tail.txt")
        self.assert_strings(["a"], graph, "n.[acme.RepeatCalculatorOptions].times=1")

    def test_subgraphs_and_the_nodes_in_them(self):
        declared = f"[type.googleapis.com/{GATE_OPTIONS}] {{}}"
        reads = f'option_value: "allow:options/allow" node_options {{ {declared} }}'
        save("door.pbtxt", f"graph_options {{ {declared} }}" + one_node("GateCalculator", reads))
        save("porch.pbtxt", one_node("Door"))
        house = one_node("Porch")
        self.assert_strings([], house)
        self.assert_strings(["a"], house, "n__n.allow=true")
        self.assert_strings(["a"], house, "n__n__n.allow=true")
        self.assert_strings([], house, "n__n__n.allow=false", "n__n.allow=true")

    def test_the_last_parts_of_a_name_will_do_where_only_one_name_ends_so(self):
        save(
            "door.pbtxt",
            """input_stream: "in" output_stream: "out"
            node { name: "a.lock" calculator: "GateCalculator"
                   input_stream: "in" output_stream: "hall" }
            node { calculator: "MergeCalculator" input_stream: "hall" output_stream: "out" }""",
        )
        one = one_node("Door")
        self.assert_strings(["a"], one, "a.lock.allow=true")
        self.assert_strings([], one, "a.lock.allow=true", "n__a.lock.allow=false")
        self.assert_strings(["a"], one, "n__a.lock.allow=false", "a.lock.allow=true")

        save("porch.pbtxt", one)
        two = (
            one + 'node { name: "m" calculator: "Porch" input_stream: "in" output_stream: "yard" }'
        )
        self.assert_strings(["a"], two, "n__a.lock.allow=true")  # A whole name, and another's end.
        run = "g.pbtxt", "--graph-path=.", "--input=in.jsonl"
        save("g.pbtxt", two)
        for flag, error in [
            ("--set=a.lock.allow=true", '"a.lock" is ambiguous; .* n__a.lock, m__n__a.lock$'),
            ("--output=hall=h.jsonl", '"hall" is ambiguous; .* n__hall, m__n__hall$'),
            ("--set=lock.allow=true", 'there is no node "lock"'),
            ("--output=all=h.jsonl", 'has no stream "all"'),
        ]:
            self.assert_fails(f"[A-Z_]+: .*{error}", *run, flag)
        save("g.pbtxt", one)
        self.weft("run", *run, "--set=a.lock.allow=true", "--output=hall=h.jsonl")
        self.assertEqual(len(read_events("h.jsonl")), 1)

    def test_mistakes(self):
        save("g.pbtxt", raster("op { flip { axes: 0 } } op { pad { pads: [0, 0, 0, 0] } }"))
        for setting, error in [
            ("other.op=[]", 'there is no node "other"; the graph has n'),
            ("n.op[0].flip.axis=1", 'has no field "axis"; did you mean "axes"'),
            ("n.op[1].pad.mode=edge", 'has no value "edge"; did you mean "EDGE"'),
            ("n.op[1].pad.mode=WRAP", "it has CONSTANT, EDGE, REFLECT"),
            ("n.op[1].pad.mode=EDG", '"mode" .*"EDGE".*it has CONSTANT, EDGE, REFLECT'),
            ("n.op[1].pad={mode: EDG}", '"mode" .*"EDGE".*it has CONSTANT, EDGE, REFLECT'),
            ("n.op[1]={pda {}}", 'no field named "pda"; did you mean "pad"'),
            ("n.[RasterCalculatorOptions].op=[]", 'did you mean "weft.RasterCalculatorOptions"'),
            ("n.op[1].pad.value=lots", 'cannot read "lots" as'),
            ("n.op[1].pad.value=1 mode: EDGE", "cannot read"),
            ("n.op[0].flip.axes[0]=[1, 2]", "cannot read"),
            ("n.op.flip.axes=1", "op is a list of 2; choose one"),
            ("n.op[3].flip.axes=1", "the list has 2"),
            ("n.op[-1].flip.axes=1", "the list has 2"),
            ("n.output[0].layout=DENSE", "output is not a list"),
            ("n.output.tile_x.y=1", "tile_x has no fields"),
            ("n.[no.Such].x=1", 'there is no message "no.Such"'),
        ]:
            self.assert_fails(f"[A-Z_]+: g.pbtxt.*--set .*{error}", "g.pbtxt", "--set", setting)
        self.assert_fails(
            ".*g.pbtxt:2: .*need `layout: TILED`", "g.pbtxt", "--set=n.output.tile_x=2"
        )
        self.assert_fails(".*has no known options", COPY, "--set=PassThroughCalculator.x=1")


MANY_FAULTS = """input_strem: "in"
node { calculator: "GaetCalculator" input_stream: "in" output_stream: "a" }
node { calculator: "PassThroughCalculator" input_stream: "a" output_strem: "b" }
node { calculator: "PassThroughCalculator" input_stream: "b" output_stream: c }
node { calculator: "PassThroughCalculator" input_stream: "c" output_stream: "lower:d" }
node { calculator: "Copy" input_stream: "d" output_stream: "NO_SUCH:e" }
node { calculator: "Nothing" input_stream: "e" output_stream: "f" }
node { calculator: "MergeCalculator" input_stream: ["f", "ghost"] output_stream: "g" }
node { calculator: "PacketPresenceCalculator" input_stream: "PACKET:g" output_stream: "PRESENCE:h" }
node { calculator: "CopyToGPUCalculator" input_stream: "h" output_stream: "i" }
node { calculator: "MergeCalculator" input_stream: "j" output_stream: "j" }
node { calculator: "MergeCalculator" input_stream: "k" output_stream: "k" }
node { calculator: "PacketThinnerCalculator" input_stream: "in" output_stream: "l"
       options { [mediapipe.PacketThinnerCalculatorOptions.ext] { period: "long" } } }
"""


class CheckTest(WeftTestCase):
    def test_each_fault_has_one_line_and_sets_off_no_other(self):
        save("bad.pbtxt", MANY_FAULTS)
        expected = [
            'INVALID_ARGUMENT: bad.pbtxt:1: .*did you mean "input_stream"',
            'NOT_FOUND: bad.pbtxt:2: .*did you mean "GateCalculator"',
            'INVALID_ARGUMENT: bad.pbtxt:3: .*did you mean "output_stream"',
            "INVALID_ARGUMENT: bad.pbtxt:4: Expected string",
            'INVALID_ARGUMENT: bad.pbtxt:5: .*"lower:d"',
            'INVALID_ARGUMENT: bad.pbtxt:6: .*Copy has no output stream "NO_SUCH"',
            'NOT_FOUND: bad.pbtxt:7: .*"Nothing"',
            'INVALID_ARGUMENT: bad.pbtxt:8: .*"ghost"',
            "INVALID_ARGUMENT: bad.pbtxt:10: .*carries bool",
            "INVALID_ARGUMENT: bad.pbtxt:11: .*cycle",
            "INVALID_ARGUMENT: bad.pbtxt:12: .*cycle",
            "INVALID_ARGUMENT: bad.pbtxt:14: Expected integer",
        ]
        for command in "check", "run":
            error = self.weft(command, "bad.pbtxt", "--graph-path", COPY, status=1).stderr
            self.assertRegex(error, "^" + "".join(f"weft: {line}.*\n" for line in expected) + "$")

    def test_misspelt_options_get_the_nearest_name_on_their_own_line(self):
        ops = "\nop { pad { mode: EDG\n} }\nop { flipp {} }"
        wrong_type = "node { calculator: 'GateCalculator' options { [GateCalculatorOptions] {} } }"
        save("bad.pbtxt", raster(ops) + wrong_type)
        lines = self.weft("check", "bad.pbtxt", status=1).stderr.splitlines()
        self.assertEqual(len(lines), 3, lines)
        self.assertRegex(lines[0], ':4: .*"mode" .*mean "EDGE".*it has CONSTANT, EDGE, REFLECT')
        self.assertRegex(lines[1], ':6: .*did you mean "flip"')
        self.assertRegex(lines[2], f':7: .*did you mean "{GATE_OPTIONS}.ext"')

    def test_an_unknown_name_says_where_more_come_from(self):
        for name, ending in [
            ("MyPart", "--graph-path .* --plugin"),
            ("FooCalculator", "--graph-path .* --plugin"),
            ("CopyToGpuCalculator", 'did you mean "CopyToGPUCalculator"\\?'),
            ("HandTracker", 'did you mean "HandTrackerModule"\\? If not, .*--graph-path .*'),
        ]:
            save("bad.pbtxt", one_node(name))
            self.assert_fails(f'NOT_FOUND: .*subgraph "{name}"; [^;]*{ending}$', "bad.pbtxt")

    def test_a_fault_that_many_nodes_inherit_is_given_once(self):
        handler = 'input_stream_handler { input_stream_handler: "Immediate" }'
        second = 'node { calculator: "MergeCalculator" input_stream: "in" output_stream: "b" }'
        save("bad.pbtxt", COPY_TEXT + second + handler)
        error = self.weft("check", "bad.pbtxt", status=1).stderr
        self.assertRegex(error, '^weft: NOT_FOUND: .*"ImmediateInputStreamHandler"\\?\n$')

    def test_the_list_has_an_end(self):
        save("bad.pbtxt", "node { calculator: 'Nothing' }\n" * 2000)
        lines = self.weft("check", "bad.pbtxt", status=1).stderr.splitlines()
        self.assertEqual(len(lines), 501)
        self.assertIn("there are more faults than these 500", lines[-1])


if __name__ == "__main__":
    unittest.main()
