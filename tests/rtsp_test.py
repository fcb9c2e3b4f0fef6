"""`weft run` on an RTSP camera of the test's own, which sends H.264 within its TCP connection."""

import base64
import contextlib
import itertools
import os
import re
import signal
import socket
import socketserver
import struct
import threading
import time
import unittest
from pathlib import Path

from weft_testing import COPY, WeftTestCase, decode, ffmpeg, timing

RATE = 25
LOGIN = "Basic " + base64.b64encode(b"me:s3cret").decode()


def h264_frames():
    """Each is a list of NAL units, which are all small enough for one packet."""
    codec = "-c:v", "libx264", "-pix_fmt", "yuv420p", "-bf", 0, "-x264-params", "aud=1"
    data = ffmpeg("-f", "lavfi", "-i", "testsrc=s=96x64:d=1", *codec, "-f", "h264", "-")
    frames = []
    for unit in re.split(b"\0?\0\0\1", data)[1:]:
        if unit[0] & 31 == 9:  # The delimiter before a frame.
            frames.append([])
        else:
            frames[-1].append(unit)
    return frames


class Camera(socketserver.StreamRequestHandler):
    """It sends a frame for each of `server.times`, and then closes the connection."""

    def handle(self):
        with contextlib.suppress(OSError):
            while request := self.rfile.readline().decode():
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                self.answer(request.split()[0], dict(line.split(": ", 1) for line in lines))
                if request.startswith("PLAY"):
                    return self.play()

    def answer(self, method, headers):
        status, more, body = "200 OK", "Session: 1", ""
        if headers.get("Authorization") != LOGIN:
            status, more = "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"'
        elif method == "DESCRIBE":
            body = f"v=0\ns=Camera\nc=IN IP4 127.0.0.1\na=range:npt=0-{self.server.duration}\n"
            body += "m=video 0 RTP/AVP 96\na=rtpmap:96 H264/90000\na=fmtp:96 packetization-mode=1\n"
        elif method == "SETUP":
            more += f"\r\nTransport: {headers['Transport']}"
        head = (
            f"RTSP/1.0 {status}\r\nCSeq: {headers['CSeq']}\r\n{more}\r\nContent-Length: {len(body)}"
        )
        self.wfile.write(f"{head}\r\n\r\n{body}".encode())

    def play(self):
        numbers = itertools.count()
        for seconds, frame in zip(self.server.times, itertools.cycle(self.server.frames)):
            for unit in frame:
                kind, ticks = 96 | (unit is frame[-1]) << 7, round(seconds * 90000) + 1000
                packet = struct.pack(">BBHII", 0x80, kind, next(numbers), ticks, 1) + unit
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
            time.sleep(0.5 / RATE)
        self.request.shutdown(socket.SHUT_WR)
        self.rfile.read()


def steady(seconds, start=0):
    return [start + i / RATE for i in range(seconds * RATE)]


class RtspTest(WeftTestCase):
    def serve(self, times, duration=""):
        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Camera)
        server.daemon_threads = True
        server.frames, server.times, server.duration = h264_frames(), times, duration
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"rtsp://me:s3cret@127.0.0.1:{server.server_address[1]}/camera.mp4"

    def record(self, url, output="out.mkv", status=1):
        result = self.weft("run", COPY, "--input", url, "--output", output, status=status)
        self.assertNotIn("s3cret", result.stdout + result.stderr)
        return result.stderr

    def test_a_camera_that_drops_leaves_a_recording_without_the_jumps_of_its_clock(self):
        self.assertIn("connection was lost", self.record(self.serve(steady(2) + steady(2, 3600))))
        self.assertLess(timing("out.mkv")[0][-1], 5)
        self.assertEqual(decode("out.mkv").shape[1:], (64, 96, 3))

    def test_a_film_is_read_whole_and_must_last_as_long_as_it_says(self):
        self.assertIn("lost after 1 of 60 s", self.record(self.serve(steady(2), duration=60)))
        self.assertFalse(list(Path().glob("out*")))
        self.record(self.serve(steady(2), duration=2), status=0)
        self.assertEqual(len(decode("out.mkv")), 2 * RATE)

    def test_no_mistake_shows_the_password(self):
        url = self.serve([])
        self.assertIn("PERMISSION_DENIED", self.record(url.replace("me:", "you:")))
        self.assertIn("name a file", self.record(url, "folder/"))
        for typo in url.replace("//", "/"), url.removeprefix("rtsp://"):
            self.assertIn("NOT_FOUND", self.record(typo))

    def start_recording(self, *outputs):
        flags = "--input", self.serve(steady(600)), "--output=out.mkv", "--output=out_%d.png"
        process = self.start(COPY, *flags, *outputs)
        while not list(Path().glob("weft-recording-*/out_3.png")):
            self.assertIsNone(process.poll())
            time.sleep(0.01)
        return process

    def test_a_signal_that_comes_twice_as_from_timeout_loses_nothing(self):
        process = self.start_recording()
        for _ in range(3):
            process.send_signal(signal.SIGTERM)
            time.sleep(0.002)
        self.assertEqual(process.wait(), 0)
        self.assertGreaterEqual(len(decode("out.mkv")), 3)

    def test_a_recording_outlives_the_failure_of_another_output(self):
        os.symlink("/dev/stdout", "pipe.mkv")
        process = self.start_recording("--output=pipe.mkv")
        process.stdout.close()
        self.assertEqual(process.wait(), 1)
        self.assertGreaterEqual(len(decode("out.partial.mkv")), 3)


if __name__ == "__main__":
    unittest.main()
