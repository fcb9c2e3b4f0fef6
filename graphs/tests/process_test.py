"""What CalculatorGraph::Process returns from the ready graphs."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from PIL import Image


class ProcessTest(unittest.TestCase):
    def test_every_result_comes_back_and_no_frame_is_dropped(self):
        person = Image.open("graphs/photos/astronaut.png").convert("RGB").tobytes()
        frames = (person * 3 + bytes(len(person)) * 2) * 3
        for graph, always, with_person in [
            ("face_detection", {"faces"}, set()),
            ("face_blur", {"faces"}, set()),
            ("background_replace", set(), set()),
            ("background_blur", {"coverage", "mask"}, set()),
            ("edge_detection", {"strength"}, set()),
            ("face_mesh", set(), {"landmarks"}),
            ("pose_tracking", set(), {"landmarks", "world_landmarks", "poses", "world_poses"}),
            ("hand_tracking", set(), set()),
        ]:
            with self.subTest(graph):
                command = ["graphs/tests/process_frames", f"graphs/{graph}.pbtxt"]
                lines = subprocess.check_output(command, input=frames).decode().splitlines()
                nobody = {"out", *always}
                expected = ([nobody | with_person] * 3 + [nobody] * 2) * 3
                self.assertEqual([set(line.split()) for line in lines], expected)

    def test_a_frame_ends_without_its_picture_if_that_is_taken_off_the_outputs(self):
        person = Image.open("graphs/photos/astronaut.png").convert("RGB").tobytes()
        text = Path("graphs/face_mesh.pbtxt").read_text().replace('output_stream: "out"\n', "", 1)
        with tempfile.NamedTemporaryFile("w", suffix=".pbtxt") as graph:
            print(text, file=graph, flush=True)
            frames = (person * 3 + bytes(len(person))) * 2
            lines = subprocess.check_output(
                ["graphs/tests/process_frames", graph.name], input=frames
            )
        self.assertEqual(lines.decode().splitlines(), (["landmarks "] * 3 + [""]) * 2)


if __name__ == "__main__":
    unittest.main()
