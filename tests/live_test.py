"""`weft run` on streams from a server of the test's own, and on standard input and output.

examples/video/demo_test.py has the camera and the window.
"""

import base64
import http.server
import io
import json
import os
import re
import signal
import ssl
import subprocess
import threading
import time
import unittest
from pathlib import Path

from PIL import Image
from weft_testing import (
    COPY,
    CORNERS,
    SHORT_VIDEO,
    WeftTestCase,
    decode,
    distance,
    ffmpeg,
    sound,
    timing,
)


def broadcast(seconds=2, rate=25):
    """MPEG-TS with sound."""
    sources = "-f", "lavfi", "-i", f"testsrc=s=96x64:r={rate}", "-f", "lavfi", "-i", "sine"
    codecs = "-c:v", "libx264", "-pix_fmt", "yuv420p", "-g", 10, "-c:a", "aac"
    return ffmpeg(*sources, "-t", seconds, *codecs, "-f", "mpegts", "-")


def counts(summary):
    return tuple(map(int, re.search(r"Frames: (\d+) read, (\d+) dropped", summary).groups()))


class StreamTest(WeftTestCase):
    def serve(self, respond, tls=None):
        """Gives the URL, with a password. `respond` takes the request's handler."""
        self.is_over, self.requests = threading.Event(), []

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_GET(handler):  # noqa: N802, N805
                self.requests.append(handler.path)
                handler.close_connection = True
                login = base64.b64encode(b"me:s3cret").decode()
                if handler.headers["Authorization"] == f"Basic {login}":
                    respond(handler)
                else:
                    reply(handler, 401, {"WWW-Authenticate": "Basic realm=a", "Content-Length": 0})

            def log_message(self, *arguments):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.handle_error = lambda *arguments: None
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for cleanup in server.server_close, server.shutdown, self.is_over.set:
            self.addCleanup(cleanup)
        start = "https://me:s3cret@localhost" if tls else "http://me:s3cret@127.0.0.1"
        return f"{start}:{server.server_port}/a?key=s3cret"

    def weft(self, *arguments, **options):
        result = super().weft(*arguments, **options)
        self.assertNotIn("s3cret", result.stdout + result.stderr)
        return result

    def record(self, url, status=0, **options):
        return self.weft("run", COPY, "--input", url, "--output=out.mp4", status=status, **options)

    def test_a_file_on_a_server_gives_what_the_local_file_does(self):
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "-movflags", "faststart", "in.mp4")
        data = Path("in.mp4").read_bytes()
        self.assertNotIn("dropped", self.record(self.serve(whole(data))).stdout)
        self.copy("in.mp4", "local.mp4")
        self.assert_same(decode("out.mp4"), decode("local.mp4"))
        self.assertEqual((timing("out.mp4"), sound("out.mp4")), (timing("in.mp4"), sound("in.mp4")))
        cut = self.serve(whole(data[: len(data) // 2], len(data)))
        self.assert_fails(
            "(UNAVAILABLE|DATA_LOSS): http://127", COPY, "--input", cut, "--output=out.mp4"
        )

    def test_an_index_that_cannot_be_reached_in_time_is_not_called_damage(self):
        ffmpeg("-f", "lavfi", "-i", "testsrc=d=2", "-qp", "0", "-g", "1", "in.mp4")
        url, cause = self.serve(whole(Path("in.mp4").read_bytes())), ".*index comes after.*"
        self.assert_fails(cause + "download it", COPY, "--input", url, "--output=out.mp4")
        cut = self.serve(whole(Path("in.mp4").read_bytes()[:50000]))
        self.assert_fails(".*cut short", COPY, "--input", cut, "--output=out.mp4")
        cat = self.enterContext(subprocess.Popen(["cat", "in.mp4"], stdout=subprocess.PIPE))
        self.assert_fails(cause + "a pipe", COPY, "--input=-", "--output=out.mp4", stdin=cat.stdout)

    def test_frames_are_dropped_and_counted_while_the_output_is_held_up(self):
        os.mkfifo("out_1.npy")
        has_sent = threading.Event()

        def respond(handler):
            chunks(broadcast(), ends=True)(handler)
            handler.rfile.read()
            has_sent.set()

        process = self.start(COPY, "--input", self.serve(respond), "--output=out_%d.npy", text=True)
        has_sent.wait(2)
        Path("out_1.npy").read_bytes()
        read, dropped = counts(process.communicate()[0])
        self.assertEqual((process.returncode, read), (0, 50))
        self.assertGreater(dropped, 0)
        self.assertEqual(len(list(Path().glob("out_*"))), read - dropped)

    def test_the_frames_that_pile_up_while_it_starts_are_all_recorded(self):
        result = self.record(self.serve(chunks(broadcast(), ends=True)))
        self.assertEqual((counts(result.stdout), len(decode("out.mp4"))), ((50, 0), 50))
        self.assertCountEqual(os.listdir(), [COPY, "out.mp4"])
        Path("in.ts").write_bytes(broadcast())
        self.copy("in.ts", "local.mp4")
        self.assertEqual(timing("out.mp4")[0], timing("local.mp4")[0])
        self.assertEqual(sound("out.mp4"), sound("local.mp4"))

    def test_the_frames_that_pile_up_in_a_pause_are_all_recorded(self):
        data = broadcast(4)

        def respond(handler):
            middle = len(data) // 2
            chunks(data[:middle])(handler)
            self.is_over.wait(2)
            handler.wfile.write(b"%x\r\n%s\r\n0\r\n\r\n" % (len(data) - middle, data[middle:]))

        self.assertEqual(counts(self.record(self.serve(respond)).stdout), (100, 0))

    def test_a_recording_is_kept_if_another_output_fails_at_the_end(self):
        Path("g.pbtxt").write_text(
            'input_stream: "in" node { calculator: "GateCalculator" input_stream: "in" '
            'output_stream: "none" }'
        )
        url = self.serve(chunks(broadcast(), ends=True))
        outputs = "--output=none=none.mp4", "--output=in=all.mp4"
        result = self.weft("run", "g.pbtxt", "--input", url, *outputs, status=1)
        self.assertIn("no frame to write", result.stderr)
        self.assertGreater(len(decode("all.partial.mp4")), 0)

    def test_a_recording_plays_after_the_command_is_killed(self):
        def respond(handler):
            chunks(broadcast(12, rate=2))(handler)
            self.is_over.wait()

        def frames_in(name):
            count = (
                "-count_frames",
                "-select_streams",
                "v",
                "-show_entries",
                "stream=nb_read_frames",
            )
            probes = (
                subprocess.run(["ffprobe", *count, "-of", "csv=p=0", path], capture_output=True)
                for path in Path().glob(f"weft-recording-*/{name}")
            )
            return sum(int(n) for probe in probes for n in re.findall(rb"\d+", probe.stdout))

        for name in "out.mp4", "out.mkv":
            with self.subTest(name):
                process = self.start(COPY, "--input", self.serve(respond), "--output", name)
                while frames_in(name) < 14:
                    self.assertIsNone(process.poll())
                process.kill()
                self.assertEqual(process.wait(), -signal.SIGKILL)
                self.assertGreaterEqual(frames_in(name), 14)

    def test_a_stream_that_drops_or_stalls_leaves_a_playable_recording(self):
        data = broadcast()

        def stall(handler):
            chunks(data)(handler)
            self.is_over.wait()

        for respond, error in (chunks(data), "connection was lost"), (stall, "stalled"):
            with self.subTest(error):
                result = self.record(self.serve(respond), status=1)
                self.assertRegex(
                    result.stderr, rf"UNAVAILABLE: http://127.0.0.1:\d+/...: .*{error}"
                )
                read, dropped = counts(result.stdout)
                self.assertEqual(len(decode("out.mp4")), read - dropped)
                os.remove("out.mp4")

    def test_a_signal_ends_a_series_of_jpeg_pictures_normally(self):
        jpeg = io.BytesIO()
        Image.fromarray(CORNERS).save(jpeg, "JPEG")
        part = b"--f\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"

        def respond(handler):
            reply(handler, 200, {"Content-Type": "multipart/x-mixed-replace;boundary=f"})
            while not self.is_over.wait(0.01):
                handler.wfile.write(part % (jpeg.tell(), jpeg.getvalue()))

        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start(COPY, "--input", self.serve(respond), "--output=out_%d.png")
            while not list(Path().glob("weft-recording-*/out_3.png")):
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            process.send_signal(number)
            self.assertEqual(process.wait(), 0)
            self.assertLess(distance(self.read("out_3.png"), CORNERS), 4)
            os.remove("out_3.png")

    def test_a_certificate_must_be_trusted(self):
        name = "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"
        key = "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"
        subprocess.run(
            ["openssl", "req", "-x509", *key, *name, "-out", "cert.pem"],
            check=True,
            capture_output=True,
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain("cert.pem", "key.pem")
        url = self.serve(whole(broadcast(1)), tls)
        self.assertIn("certificate", self.record(url, status=1).stderr)
        self.assertEqual(self.requests, [])
        self.record(url, env=os.environ | {"SSL_CERT_FILE": "cert.pem"})
        self.assertEqual(len(decode("out.mp4")), 25)

    def test_only_the_command_line_names_a_url(self):
        url = self.serve(whole(b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n"))
        self.assertIn("not a video", self.record(url, status=1).stderr)
        self.assertEqual(set(self.requests), {"/a?key=s3cret"})
        self.requests.clear()
        Path("g.pbtxt").write_text(
            'node { calculator: "OpenCvVideoDecoderCalculator" output_stream: "VIDEO:out" '
            'input_side_packet: "INPUT_FILE_PATH:path" }'
        )
        self.weft("run", "g.pbtxt", f"--side=path={url}", status=1)
        self.assertEqual(self.requests, [])

    def test_no_error_shows_a_password(self):
        url = self.serve(lambda handler: reply(handler, 404, {"Content-Length": 0}))
        self.assertIn("404", self.record(url, status=1).stderr)
        self.assertIn("401", self.record(url.replace("me:", "you:"), status=1).stderr)
        self.assertIn("must start with", self.record(url.replace("http", "ftp"), status=1).stderr)
        self.weft("run", COPY, url, status=2)
        for flag in "--output=", "--output=a=", "--input=absent=":
            self.weft("run", COPY, "--input", SHORT_VIDEO, flag + url, status=1)

    def test_ffmpegs_report_of_a_damaged_header_shows_no_password(self):
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "in.mp4")  # Its index comes last.
        url = self.serve(whole(Path("in.mp4").read_bytes()[:5000]))
        error = self.record(url, status=1).stderr
        self.assertRegex(error, r"DATA_LOSS: http://127.0.0.1:\d+/\.\.\.: .*damaged \(.+\)")
        self.assertNotIn("s3cret", error)


def reply(handler, status, headers):
    handler.send_response(status)
    for name, value in headers.items():
        handler.send_header(name, str(value))
    handler.end_headers()


def whole(data, length=None):
    def respond(handler):
        reply(handler, 200, {"Content-Length": length or len(data)})
        handler.wfile.write(data)

    return respond


def chunks(data, ends=False):
    def respond(handler):
        reply(handler, 200, {"Transfer-Encoding": "chunked"})
        handler.wfile.write(b"%x\r\n%s\r\n" % (len(data), data) + b"0\r\n\r\n" * ends)

    return respond


class StandardStreamsTest(WeftTestCase):
    def test_a_video_is_read_whole_from_a_pipe_or_a_file(self):
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "in.mkv")
        cat = self.enterContext(subprocess.Popen(["cat", "in.mkv"], stdout=subprocess.PIPE))
        for source in cat.stdout, self.enterContext(SHORT_VIDEO.open()):
            self.weft("run", COPY, "--input=-", "--output=out.mp4", stdin=source)
            self.assertLess(distance(decode("out.mp4"), decode(SHORT_VIDEO)), 4)
            self.assertEqual(sound("out.mp4"), sound(SHORT_VIDEO))
        with open("out.mp4") as source:
            error = ".*would overwrite the file on standard input"
            self.assert_fails(error, COPY, "--input=-", "--output=out.mp4", stdin=source)
        self.assert_fails(".*nothing is piped", COPY, "--input=-", stdin=subprocess.DEVNULL)

    def test_errors_call_the_input_standard_input(self):
        for text, error in ("{", ":1: not JSON"), ("words", ": not a video"):
            error = f"INVALID_ARGUMENT: standard input{error}"
            self.assert_fails(error, COPY, "--input=-", input=text)

    def test_each_event_comes_out_before_the_next_goes_in(self):
        process = self.start(
            COPY, "--input", "-", "--output", "-", stdin=subprocess.PIPE, bufsize=0
        )
        for t in range(3):
            process.stdin.write(b'{"t": %d, "int": 7}\n' % t)
            self.assertEqual(json.loads(process.stdout.readline()), {"t": t, "int": 7})
        self.assertEqual((process.communicate()[0], process.returncode), (b"", 0))


if __name__ == "__main__":
    unittest.main()
