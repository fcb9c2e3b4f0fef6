"""An ordinary MediaPipe and OpenCV script, for video_speed.py to time.

    video_peer.py hand_tracking|face_mesh INPUT OUTPUT [ENCODER_FLAG...]

It draws landmarks on a video, and prints how many subjects it drew. OpenCV's wheel has no H.264
encoder, so the frames go through a pipe to the ffmpeg program.
"""

import importlib
import subprocess
import sys
from typing import Any

cv2: Any = importlib.import_module("cv2")
solutions: Any = importlib.import_module("mediapipe").solutions


def main(case: str, source: str, target: str, *encoder_flags: str) -> None:
    if case == "hand_tracking":
        tracker = solutions.hands.Hands(max_num_hands=2, model_complexity=1)
        field, lines = "multi_hand_landmarks", solutions.hands.HAND_CONNECTIONS
    else:
        mesh = solutions.face_mesh
        tracker = mesh.FaceMesh(max_num_faces=1, refine_landmarks=True)
        field, lines = "multi_face_landmarks", mesh.FACEMESH_CONTOURS | mesh.FACEMESH_IRISES
    dot = solutions.drawing_utils.DrawingSpec((255, 255, 255), thickness=-1, circle_radius=2)
    line = solutions.drawing_utils.DrawingSpec((128, 255, 0))

    video = cv2.VideoCapture(source)
    size = f"{video.get(cv2.CAP_PROP_FRAME_WIDTH):.0f}x{video.get(cv2.CAP_PROP_FRAME_HEIGHT):.0f}"
    raw = f"-f rawvideo -pix_fmt bgr24 -s {size} -r {video.get(cv2.CAP_PROP_FPS)} -i -".split()
    command = ["ffmpeg", "-v", "error", "-y", *raw, *encoder_flags, target]
    subjects = 0
    with tracker, subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin is not None
        while (frame := video.read()[1]) is not None:
            rgb = cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)
            rgb.flags.writeable = False  # So that MediaPipe does not copy it.
            for landmarks in getattr(tracker.process(rgb), field) or []:
                solutions.drawing_utils.draw_landmarks(frame, landmarks, lines, dot, line)
                subjects += 1
            encoder.stdin.write(frame.data)
    print(subjects)
    sys.exit(encoder.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
