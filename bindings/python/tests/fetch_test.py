"""Fetches made-up wheels from an index on the loopback address."""

import base64
import contextlib
import hashlib
import http.server
import io
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from weft import _fetch

FILE = f"toy_engine-1.0-cp311-cp311-manylinux_2_28_{os.uname().machine}.whl"
OTHERS = [FILE.replace("1.0", "1.1"), FILE.replace("311", "312"), FILE.replace(".whl", "be.whl")]
ENGINE = os.urandom(600_000)


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return data.getvalue()


ARCHIVE = zipped({"toy/libtoy.so.1": ENGINE, "toy/unwanted.py": ""})
TOY = _fetch.Wheel(
    "toy-engine==1.0", [hashlib.sha256(ARCHIVE).hexdigest()], {r"toy/lib.*": "engines/libtoy.so"}
)


class Index(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        page = "".join(f'<a href="../../files/{name}#sha256=0">x</a>' for name in [*OTHERS, FILE])
        bodies = {"/simple/toy-engine/": page.encode(), f"/files/{FILE}": server.archive}
        if self.headers.get("Authorization") != server.authorization:
            return self.send_error(401)
        if self.path not in bodies:
            return self.send_error(404)
        time.sleep(server.delay)
        self.send_response(200)
        self.send_header("Content-Length", len(bodies[self.path]))
        self.end_headers()
        self.wfile.write(bodies[self.path][: server.cut])

    def log_message(self, *arguments):
        pass


class Terminal(io.StringIO):
    def isatty(self):
        return True


class FetchTest(unittest.TestCase):
    def use(self, context):
        self.addCleanup(context.__exit__, None, None, None)
        return context.__enter__()

    def setUp(self):
        self.server = self.use(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Index))
        vars(self.server).update(
            requests=[], archive=ARCHIVE, authorization=None, delay=0, cut=None
        )
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.shutdown)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.index = f"http://{self.host}/simple"
        self.home = Path(self.use(tempfile.TemporaryDirectory()))
        self.cache = self.home / ".cache/weft"
        self.engine = self.cache / "engines/libtoy.so"
        settings = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": self.index}
        self.use(mock.patch.dict(os.environ, settings, HOME=str(self.home), clear=True))
        self.use(mock.patch.dict(_fetch.WHEELS, toy=TOY, clear=True))
        self.log = self.use(contextlib.redirect_stderr(io.StringIO()))

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def assert_fetches(self):
        shutil.rmtree(self.cache, ignore_errors=True)
        _fetch.fetch()
        self.assertEqual(self.engine.read_bytes(), ENGINE)

    def assert_fails(self, message):
        with self.assertRaisesRegex(_fetch.FetchError, message) as caught:
            _fetch.fetch()
        self.assertFalse(self.engine.exists())
        return str(caught.exception)

    def test_it_takes_the_wanted_files_from_the_right_wheel_once(self):
        self.assert_fetches()
        _fetch.fetch("toy")
        self.assertEqual(self.server.requests, ["/simple/toy-engine/", f"/files/{FILE}"])
        self.assertEqual(sorted(os.listdir(self.engine.parent)), [".toy-engine", "libtoy.so"])
        self.assertEqual(self.log.getvalue(), "weft: downloading toy-engine==1.0\n")

    def test_a_lost_file_or_another_version_is_fetched_again(self):
        self.assert_fetches()
        self.engine.unlink()
        _fetch.fetch()
        TOY.receipt(self.cache).write_text("toy-engine==0.9\nengines/libtoy.so")
        _fetch.fetch()
        self.assertEqual(self.server.requests.count(f"/files/{FILE}"), 3)

    def test_a_copy_of_the_folder_needs_no_network(self):
        _fetch.fetch(cache=self.home / "elsewhere")
        shutil.copytree(self.home / "elsewhere/engines", self.engine.parent)
        _fetch.ensure_engine("toy")
        self.assertEqual(len(self.server.requests), 2)

    def test_the_users_own_engines_need_no_network(self):
        os.environ["WEFT_ENGINE_DIR"] = str(self.home)
        _fetch.ensure_engine("toy")
        self.assertEqual(self.server.requests, [])

    def test_a_terminal_gets_a_bar(self):
        with contextlib.redirect_stderr(Terminal()) as terminal:
            _fetch.fetch()
        self.assertRegex(terminal.getvalue(), r"\r.*\[#+ +\] 0.3 MB\r.*\[#{20}\] 0.6 MB\n$")

    def test_one_of_many_processes_and_threads_downloads(self):
        self.server.delay = 0.2
        fork = multiprocessing.get_context("fork")
        processes = [fork.Process(target=_fetch.fetch) for _ in range(3)]
        for process in processes:
            process.start()
        with ThreadPoolExecutor(3) as threads:
            list(threads.map(_fetch.fetch, ["toy"] * 3))
        for process in processes:
            process.join()
            self.assertEqual(process.exitcode, 0)
        self.assertEqual(len(self.server.requests), 2)
        self.assertEqual(self.engine.read_bytes(), ENGINE)

    def test_a_bad_download_leaves_nothing_and_the_next_succeeds(self):
        self.server.archive = zipped({"toy/libtoy.so.1": "something else"})
        self.assert_fails("wrong checksum")
        self.server.archive, self.server.cut = ARCHIVE, 1000
        self.assert_fails("cut short")
        self.server.cut = None
        _fetch.fetch()
        self.assertEqual(self.engine.read_bytes(), ENGINE)

    def test_offline_the_error_says_what_to_do(self):
        self.server.shutdown()
        self.server.server_close()
        self.assert_fails(rf"toy-engine==1.0.*\n  {self.index}.*refused.*\n.*python -m weft fetch")

    def test_a_silent_server_times_out(self):
        self.server.shutdown()
        os.environ["PIP_TIMEOUT"] = "0.05"
        self.assert_fails("timed out")

    def test_a_cache_that_cannot_be_written(self):
        self.write(".cache", "a file")
        self.assert_fails(f"into {self.cache}: .*Not a directory")

    def test_the_settings_of_pip_and_uv_name_the_index(self):
        def first_page():
            return _fetch._Indexes().pages("toy-engine")[0]

        wanted = f"{self.index}/toy-engine/"
        del os.environ["PIP_INDEX_URL"]
        if sys.version_info >= (3, 11):
            self.write(".config/uv/uv.toml", f'[[index]]\nurl = "{self.index}"\ndefault = true')
            self.assertEqual(first_page(), wanted)
        with mock.patch.dict(os.environ, UV_DEFAULT_INDEX=f"{self.index}/uv/"):
            self.assertEqual(first_page(), f"{self.index}/uv/toy-engine/")
        del os.environ["PIP_CONFIG_FILE"]
        self.write(".config/pip/pip.conf", f"\ufeff[global]\r\nindex-url = {self.index}/pip")
        self.assertIn(f"{self.index}/pip/toy-engine/", _fetch._Indexes().pages("toy-engine"))

    def test_a_further_index_serves_what_the_first_lacks(self):
        os.environ["PIP_INDEX_URL"] = f"http://{self.host}/empty"
        self.assert_fails("404")
        for variable, value in ("PIP_EXTRA_INDEX_URL", self.index), ("UV_INDEX", f"a={self.index}"):
            with mock.patch.dict(os.environ, {variable: value}):
                self.assert_fetches()

    def test_a_folder_of_wheels_and_no_index(self):
        os.environ.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(self.home))
        self.assert_fails("no such wheel")
        (self.home / FILE).write_bytes(ARCHIVE)
        self.assert_fetches()
        self.assertEqual(self.server.requests, [])

    def test_a_password_is_sent_and_never_shown(self):
        self.server.authorization = "Basic " + base64.b64encode(b"me:p@ss").decode()
        os.environ["PIP_INDEX_URL"] = f"http://me:mistyped@{self.host}/simple"
        self.assertNotIn("mistyped", self.assert_fails("401"))
        os.environ["PIP_INDEX_URL"] = f"http://me:p%40ss@{self.host}/simple"
        self.assert_fetches()
        self.write("logins", "machine 127.0.0.1 login me password p@ss")
        os.environ.update(PIP_INDEX_URL=self.index, NETRC=str(self.home / "logins"))
        self.assert_fetches()

    def test_the_script_stands_alone_and_the_package_has_the_same_command(self):
        script = shutil.copy(_fetch.__file__, self.home / "weft-fetch")
        os.environ["PYTHONPATH"] = str(Path(_fetch.__file__).absolute().parents[1])
        for command in ["-I", "-S", script], ["-B", "-m", "weft", "fetch"]:
            for name, status, message in ("litert", 1, "litert/: .*404"), ("x", 2, "choices are"):
                result = subprocess.run(
                    [sys.executable, *command, name], capture_output=True, text=True
                )
                self.assertEqual(result.returncode, status, result.stderr)
                self.assertRegex(result.stderr, message)
                self.assertNotIn("Traceback", result.stderr)


if __name__ == "__main__":
    unittest.main()
