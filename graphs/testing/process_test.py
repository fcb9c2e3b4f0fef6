"""What CalculatorGraph::Process returns from the ready graphs."""

import subprocess
import unittest

from PIL import Image


class ProcessTest(unittest.TestCase):
    def test_every_result_comes_back_and_no_frame_is_dropped(self):
        person = Image.open("graphs/photos/astronaut.png").convert("RGB").tobytes()
        frames = (person * 3 + bytes(len(person)) * 2) * 3
        for graph, always, with_person in [
            ("face_detection", {"faces"}, set()),
            ("background_blur", {"coverage"}, set()),
            ("edge_detection", {"strength"}, set()),
            ("face_mesh", set(), {"landmarks"}),
            ("pose_tracking", set(), {"landmarks", "world_landmarks"}),
            ("hand_tracking", set(), set()),
        ]:
            with self.subTest(graph):
                command = ["graphs/testing/process_frames", f"graphs/{graph}.pbtxt"]
                lines = subprocess.check_output(command, input=frames).decode().splitlines()
                nobody = {"out", *always}
                expected = ([nobody | with_person] * 3 + [nobody] * 2) * 3
                self.assertEqual([set(line.split()) for line in lines], expected)


if __name__ == "__main__":
    unittest.main()
