"""Files as other programs write and read them."""

import itertools
import json
import os
import signal
import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from weft_testing import (
    COPY,
    COPY_TEXT,
    EVERY_FRAME,
    IMAGENET,
    PHOTO,
    SHORT_VIDEO,
    WeftTestCase,
    decode,
    distance,
    encode,
    ffmpeg,
    probe,
    read_events,
    timing,
    write_events,
)

# Red, green, blue and yellow corners.
CORNERS = np.kron(
    np.uint8([[[200, 30, 30], [30, 200, 30]], [[30, 30, 200], [200, 200, 30]]]),
    np.ones((32, 48, 1), np.uint8),
)


def noise(*shape, dtype=np.uint8):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, shape, dtype)


class FilesTest(WeftTestCase):
    def read(self, path):
        self.copy(path, "read.npy")
        return np.load("read.npy")

    def assert_same(self, actual, expected):
        np.testing.assert_array_equal(actual, expected, strict=True)

    def test_names_as_people_give_them(self):
        np.save("in.npy", CORNERS)
        Path("Mön dossier 5%d").mkdir()
        for stem in "IMG_1", "Mön dossier 5%d/été 100% %s", "a%20b, 'c' [d]; $e", "./-x":
            for extension in "NPY", "PNG", "JPG", "MP4", "Mov":
                with self.subTest(name := f"{stem}.{extension}"):
                    self.copy("in.npy", name)
                    self.assertTrue(Path(name).is_file())
                    self.assertLess(distance(self.read(name), CORNERS), 4)

    def test_text_as_windows_saves_it(self):
        events = [{"t": 1, "string": "é"}, {"t": 2, "string": "a\r\nb"}]
        lines = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
        graph = "# Café\n" + COPY_TEXT
        files = ["Mon graphe é%.PBTXT", "--input", "IN é%.JSONL", "--output", "OUT.JSONL"]
        for style in itertools.product(["utf-8", "utf-8-sig"], ["strict"], ["\n", "\r\n"]):
            with self.subTest(style):
                Path(files[2]).write_text(lines, *style)
                Path(files[0]).write_text(graph, *style)
                self.weft("run", *files)
                self.assertEqual(read_events("OUT.JSONL"), events)
                Path(files[0]).write_text(graph + "nod {}\n", *style)
                self.assert_fails("INVALID_ARGUMENT: Mon graphe é%.PBTXT:5:.*nod", *files)

    def test_names_stay_text_in_json(self):
        name = 'a "b" \\ </c> é\n'
        node = f"node {{ name: {json.dumps(name, ensure_ascii=False)}"
        Path("named.pbtxt").write_text(COPY_TEXT.replace("node {", node))
        write_events("in.jsonl", [{"t": 1, "int": 1}])
        reports = ["--stats-file", "stats.json", "--trace", "trace.json"]
        self.weft("run", "named.pbtxt", "--input", "in.jsonl", *reports)
        for report in "stats.json", "trace.json":
            self.assertIn(json.dumps(name), json.dumps(json.loads(Path(report).read_text())))

    def test_npy_of_every_type_order_and_version(self):
        types = ["b1", "S1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
        shapes = [(2, 3, 4), (5, 7), (3,), (), (2, 0, 3), (1, 2, 1, 2, 1, 2, 1, 2)]
        arrays = [(noise(*shapes[0]) % 9).astype(code) for code in types]
        arrays += [noise(*shape, dtype=np.int32) for shape in shapes]
        forms = itertools.cycle([("<", "C", 1), (">", "F", 2), ("<", "F", 3), (">", "C", 1)])
        cases = [(array, next(forms)) for array in arrays for _ in range(4)]
        for index, (array, (endian, order, version)) in enumerate(cases):
            stored = array.astype(array.dtype.newbyteorder(endian), order=order)
            with open(f"in_{index}.npy", "wb") as file:
                np.lib.format.write_array(file, stored, (version, 0))
        self.copy("in_%d.npy", "out_%d.npy")
        for index, (array, _) in enumerate(cases):
            self.assert_same(np.load(f"out_{index}.npy"), array)

    def test_png_keeps_grey_and_alpha(self):
        for channels in 1, 2, 3, 4:
            pixels = noise(5, 7, channels)
            Image.fromarray(pixels.squeeze()).save("A picture é.PNG")
            self.assert_same(self.read("A picture é.PNG"), pixels)
            self.copy("A picture é.PNG", "out.png")
            self.assert_same(np.array(Image.open("out.png")), pixels.squeeze())

    def test_png_keeps_sixteen_bits(self):
        for channels, name in enumerate(["gray16le", "ya16le", "rgb48le", "rgba64le"], 1):
            pixels = noise(5, 7, channels, dtype=np.uint16)
            stored = ["-f", "rawvideo", "-pix_fmt", name.replace("le", "be")]
            ffmpeg(*stored, "-s", "7x5", "-i", "-", "in.png", stdin=pixels.byteswap().tobytes())
            self.assert_same(self.read("in.png"), pixels)
            self.copy("in.png", "out.png")
            self.assertEqual(ffmpeg("-i", "out.png", *stored, "-"), pixels.byteswap().tobytes())

    def test_png_with_a_palette_or_one_bit(self):
        picture = Image.fromarray(noise(5, 7, 3))
        for image, options, mode in [
            (picture.quantize(16), {}, "RGB"),
            (picture.quantize(16), {"transparency": 3}, "RGBA"),
            (picture.convert("1"), {}, "L"),
        ]:
            image.save("in.png", **options)
            self.assert_same(self.read("in.png"), np.atleast_3d(Image.open("in.png").convert(mode)))

    def test_imagenet_graph_takes_grey_with_alpha(self):
        grey = Image.fromarray(noise(5, 7, 2))
        for name, picture in ("grey", grey), ("rgb", grey.convert("RGB")):
            picture.save("in.png")
            self.weft("run", IMAGENET, "--input", "in.png", "--output", f"{name}.npy")
        self.assert_same(np.load("grey.npy"), np.load("rgb.npy"))

    def test_other_pictures(self):
        photo = Image.open(PHOTO)
        for name, mode, options in [
            ("a.jpg", "RGB", {}),
            ("a.jpeg", "RGB", {"progressive": True}),
            ("a.jpg", "L", {}),
            ("jpeg.png", "RGB", {"format": "JPEG"}),
            ("a.bmp", "RGB", {}),
            ("a.tif", "RGB", {}),
            ("a.webp", "RGB", {}),
        ]:
            with self.subTest(name=name, mode=mode):
                photo.convert(mode).save(name, **options)
                expected = np.atleast_3d(Image.open(name).convert("L" if mode == "L" else "RGB"))
                self.assertLess(distance(self.read(name), expected), 1)

    def test_tiff_with_tags(self):
        for channels, tags in (3, {"dpi": (300, 300)}), (4, {}):
            pixels = noise(50, 70, channels)
            Image.fromarray(pixels).save("in.tif", **tags)
            self.assert_same(self.read("in.tif"), pixels)
            Path("cut.tif").write_bytes(Path("in.tif").read_bytes()[:-2000])
            self.assert_fails("DATA_LOSS: cut.tif", COPY, "--input", "cut.tif")

    def test_tiff_with_jpeg_inside(self):
        Image.open(PHOTO).save("in.tif", compression="jpeg")
        self.assert_fails("UNIMPLEMENTED: in.tif: .*JPEG compression", COPY, "--input", "in.tif")

    def test_bmp_cut_by_less_than_its_padding(self):
        Image.fromarray(noise(60, 91, 3)).save("in.bmp")
        Path("cut.bmp").write_bytes(Path("in.bmp").read_bytes()[:-30])
        self.assert_fails("DATA_LOSS: cut.bmp", COPY, "--input", "cut.bmp")

    def test_joined_videos_play_one_after_the_other(self):
        for extension in ".mpg", ".ts", ".m2ts":
            encode(np.stack([CORNERS] * 50), "-r", 25, f"half{extension}")
            Path(f"joined{extension}").write_bytes(2 * Path(f"half{extension}").read_bytes())
            self.copy(f"joined{extension}", "out.mp4")
            times = timing("out.mp4")[0]
            self.assertEqual(len(times), 100)
            self.assertAlmostEqual(times[-1] - times[0], 99 / 25, delta=0.1)

    def test_a_stream_that_lost_a_part_is_no_joined_one(self):
        ffmpeg("-f", "lavfi", "-i", "testsrc2=s=160x120:r=30:d=1", "-c:v", "libx264", "whole.ts")
        whole = Path("whole.ts").read_bytes()
        cells = [whole[at : at + 188] for at in range(0, len(whole), 188)]
        in_video = [i for i, cell in enumerate(cells) if cell[1:3] == b"\x01\x00"]
        for lost in in_video[5:-5:10]:
            Path("in.ts").write_bytes(b"".join(cells[:lost] + cells[lost + 1 :]))
            self.assert_fails("DATA_LOSS: in.ts", COPY, "--input", "in.ts")

    def test_video_trimmed_within_an_open_gop(self):
        source = ["-f", "lavfi", "-i", "testsrc2=s=160x120:r=30:d=2"]
        ffmpeg(*source, "-x264-params", "open-gop=1:keyint=15", "whole.mp4")
        ffmpeg("-ss", 0.7, "-i", "whole.mp4", "-c", "copy", "in.mp4")
        self.copy("in.mp4", "out.mp4")
        self.assertEqual(len(timing("out.mp4")[0]), 39)

    def test_close_timestamps_stay_apart_on_a_coarse_clock(self):
        times = ["-vf", "settb=1/90000,setpts=N", "-enc_time_base", "1/90000"]
        encode(np.stack([CORNERS] * 3), *times, *EVERY_FRAME, "-bf", 0, "in.mp4")
        self.copy("in.mp4", "out.mkv")
        self.assertEqual(timing("out.mkv")[0], [0, 0.001, 0.002])

    def test_video_that_is_not_shown_as_it_is_stored(self):
        encode(CORNERS[None], "-vf", "setsar=4/3", "-color_trc", "arib-std-b67", "in.mp4")
        self.assertRegex(self.copy("in.mp4", "out.mp4").stderr, "not square.*\n.*HDR")

    def test_cmyk_jpeg(self):
        Image.open(PHOTO).convert("CMYK").save("a.jpg")
        # FFmpeg rounds down where Pillow rounds to nearest.
        expected = np.array(Image.open("a.jpg").convert("RGB"), int) - 1
        self.assertLess(distance(self.read("a.jpg"), expected), 0.5)

    def test_jpeg_output(self):
        self.copy(PHOTO, "out.jpg")
        self.assertLess(distance(np.array(Image.open("out.jpg")), np.array(Image.open(PHOTO))), 2)

    def test_pictures_arrive_upright(self):
        turned = CORNERS.transpose(1, 0, 2)
        stored = [CORNERS, CORNERS[:, ::-1], CORNERS[::-1, ::-1], CORNERS[::-1]]
        stored += [turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]]
        for orientation, pixels in enumerate(stored, 1):
            exif = Image.Exif()
            exif[0x0112] = orientation
            for name in "in.jpg", "in.png", "in.webp":
                with self.subTest(name, orientation=orientation):
                    Image.fromarray(pixels).save(name, exif=exif, quality=95, subsampling=0)
                    self.assertLess(distance(self.read(name), CORNERS), 4)

    def test_video_arrives_upright(self):
        for turns in range(4):
            with self.subTest(degrees=90 * turns):
                # This tag asks the player to turn the picture anticlockwise.
                encode(np.rot90(CORNERS, -turns)[None], "plain.mp4")
                tag = ["-metadata:s:v", f"rotate={90 * turns}"]
                ffmpeg("-i", "plain.mp4", "-c", "copy", *tag, "in.mp4")
                self.assertLess(distance(self.read("in.mp4"), CORNERS), 4)

    def test_video_colour_matrix_and_range(self):
        for matrix, levels in itertools.product(["bt709", "smpte170m"], ["tv", "pc"]):
            with self.subTest(matrix=matrix, levels=levels):
                scale = f"scale=out_color_matrix={matrix}:out_range={levels},format=yuv444p"
                tags = ["-colorspace", matrix, "-color_range", levels]
                encode(CORNERS[None], "-vf", scale, *tags, "-qp", 0, "in.mp4")
                self.assertLess(distance(self.read("in.mp4"), CORNERS), 1)
                self.copy("in.mp4", "out.mp4")
                self.assertLess(distance(decode("out.mp4")[0], CORNERS), 4)

    def test_odd_sizes(self):
        for pixels in CORNERS[:63, :95], CORNERS[:1, :1]:
            # In one step, ffmpeg would fade the last column.
            halved = "format=yuv444p,scale,format=yuv420p"
            encode(pixels[None], "-vf", halved, "-lossless", 1, "in.webm")
            for name in "out.mp4", "out.webm", "out.jpg":
                with self.subTest(name, shape=pixels.shape):
                    self.copy("in.webm", name)
                    self.assertLess(distance(decode(name)[0], pixels), 5)
                    self.assertLess(distance(decode(name)[0, -1, -1], pixels[-1, -1]), 5)

    def test_variable_frame_rate(self):
        times = ["-vf", "settb=1/90000,setpts=N*N*1001+9000", "-enc_time_base", "1/90000"]
        for b_frames in 3, 0:
            encode(noise(9, 16, 16, 3), *times, *EVERY_FRAME, "-bf", b_frames, "in.mp4")
            self.assertEqual(len(set(np.diff(timing("in.mp4")[0]))), 8)
            self.copy("in.mp4", "out.mp4")
            self.assertEqual(timing("out.mp4")[0], timing("in.mp4")[0])
        # With B-frames, ffmpeg gives this track a duration that ends before its last frame.
        self.assertEqual(timing("out.mp4")[1], timing("in.mp4")[1])

    def test_repeated_timestamps_lose_no_frame(self):
        encode(noise(6, 16, 16, 3), "-c:v", "ffv1", "even.mkv")
        ffmpeg("-i", "even.mkv", "-c", "copy", "-bsf", "setts=ts=floor(N/2)*80", "in.mkv")
        self.assertEqual(timing("in.mkv")[0], [0, 0, 0.08, 0.08, 0.16, 0.16])
        self.copy("in.mkv", "out.mp4")
        np.testing.assert_allclose(timing("out.mp4")[0], timing("in.mkv")[0], atol=1e-4)

    def test_other_containers(self):
        for name in "a.avi", "a.mkv", "a.mpg", "a.ts":
            with self.subTest(name):
                ffmpeg("-i", SHORT_VIDEO, "-r", 25, "-s", "64x48", name)
                self.copy(name, "out.mp4")
                self.assertEqual(len(decode("out.mp4")), len(decode(name)))

    def test_video_to_pictures_and_back(self):
        self.copy(SHORT_VIDEO, "frame_%04d.png")
        frames = [np.array(Image.open(path)) for path in sorted(Path().glob("frame_*"))]
        self.assert_same(np.stack(frames), decode(SHORT_VIDEO))
        self.copy("frame_%04d.png", "out.mp4")
        self.assertEqual(timing("out.mp4"), ([round(i / 30, 6) for i in range(36)], "1.200000"))

    def test_a_shorter_sequence_spares_the_rest_of_a_longer_one(self):
        for number in 0, 1, 2:
            Path(f"out_{number}.png").write_text("old")
        self.assertIn("2 older file(s)", self.copy(PHOTO, "out_%d.png").stderr)
        self.assertEqual(
            [Path(f"out_{i}.png").read_bytes() == b"old" for i in (0, 1, 2)], [0, 1, 1]
        )

    def test_files_from_pipes(self):
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "a.mkv")
        write_events("a.jsonl", [{"t": t, "int": t} for t in range(9000)])
        for source, target in ("a.mkv", "out.mp4"), ("a.jsonl", "out.jsonl"), (PHOTO, "out.npy"):
            self.copy(source, target)
            expected = Path(target).read_bytes()
            os.mkfifo(pipe := Path("pipe" + Path(source).suffix))
            process = self.start(COPY, "--input", pipe, "--output", target)
            pipe.write_bytes(Path(source).read_bytes())
            self.assertEqual(process.wait(timeout=200), 0)
            self.assertEqual(Path(target).read_bytes(), expected)

    def test_ctrl_c_on_an_idle_pipe(self):
        os.mkfifo("in.jsonl")
        process = self.start(COPY, "--input", "in.jsonl", "--output", "out.jsonl")
        with open("in.jsonl", "w") as pipe:
            # More than a pipe holds, so the packet has been read once this returns.
            print('{"t": 1, "int": 1}', " " * 2**21, sep="\n", end="", file=pipe, flush=True)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(timeout=60), 0)
        self.assertEqual(read_events("out.jsonl"), [{"t": 1, "int": 1}])

    def test_a_full_disk_is_an_error(self):
        write_events("a.jsonl", [{"t": 1, "int": 1}])
        for extension in "jsonl", "npy", "png", "jpg", "mp4", "mkv":
            Path(name := f"full.{extension}").symlink_to("/dev/full")
            files = ["--input", "a.jsonl" if extension == "jsonl" else PHOTO, "--output", name]
            self.assert_fails(f"RESOURCE_EXHAUSTED: .*{name}: No space left", COPY, *files)

    def assert_refused(self, name, error):
        self.assert_fails(error, COPY, "--input", name, "--output", "out_%d.npy")

    def test_cut_files(self):
        Image.open(PHOTO).save("a.png")
        Image.open(PHOTO).save("a.jpg")
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "-movflags", "faststart", "index_first.mp4")
        ffmpeg("-i", SHORT_VIDEO, "-c", "copy", "-movflags", "empty_moov", "fragments.mp4")
        for name in "index_last.mp4", "a.mkv", "a.avi":
            ffmpeg("-i", SHORT_VIDEO, name)
        for path in [path for path in Path().iterdir() if path.name != COPY]:
            whole = path.read_bytes()
            for part in 0.3, 0.9:
                with self.subTest(path.name, part=part):
                    path.write_bytes(whole[: int(len(whole) * part)])
                    self.assert_refused(path, f"DATA_LOSS: {path}: .*cut short")

    def test_an_mpeg_stream_cut_between_frames_is_a_shorter_video(self):
        encode(noise(9, 16, 16, 3), "a.ts")
        fifth = int(probe("a.ts", "packet=pos")["packets"][5]["pos"])
        os.truncate("a.ts", fifth)
        self.copy("a.ts", "out.mp4")
        self.assertEqual(len(decode("out.mp4")), 5)

    def test_jpeg_cut_between_scans(self):
        Image.open(PHOTO).save("a.jpg", progressive=True)
        whole = Path("a.jpg").read_bytes()
        Path("a.jpg").write_bytes(whole[: whole.rindex(b"\xff\xc4")])
        self.assert_refused("a.jpg", "DATA_LOSS: a.jpg: .*cut short")

    def test_damaged_files(self):
        for source in PHOTO, SHORT_VIDEO:
            data = bytearray(source.read_bytes())
            data[30000:31000] = noise(1000).tobytes()
            Path(source.name).write_bytes(data)
            self.assert_refused(source.name, f"DATA_LOSS: {source.name}: .*damaged")

    def test_wrong_and_missing_files(self):
        for name in "a.png", "a.jpg", "a.mp4", "a.npy":
            self.assert_refused(name, f"NOT_FOUND: {name}: No such file")
            for text in "", "These are words.\n":
                Path(name).write_text(text)
                self.assert_refused(name, f"INVALID_ARGUMENT: {name}: not a")
        ffmpeg("-i", SHORT_VIDEO, "-vn", "-c", "copy", "sound.mp4")
        self.assert_refused("sound.mp4", "INVALID_ARGUMENT: sound.mp4: .*no video")

    def test_a_path_is_one_local_file(self):
        Path("real.mp4").write_bytes(SHORT_VIDEO.read_bytes())
        for name in "file:real.mp4", f"file://{Path.cwd()}/real.mp4", "concat:real.mp4":
            self.assert_refused(name, "NOT_FOUND")
        self.copy(PHOTO, "file:real.mp4")
        self.assertEqual([len(decode(name)) for name in ("./file:real.mp4", "real.mp4")], [1, 36])

    def test_playlists_are_not_followed(self):
        ffmpeg("-i", SHORT_VIDEO, "-an", "-c", "copy", "list.m3u8")
        Path("list.ffconcat").write_text("ffconcat version 1.0\nfile list0.ts\n")
        for playlist in "list.m3u8", "list.ffconcat":
            self.assertEqual(len(decode(playlist)), 36)
            self.assert_refused(playlist, f"INVALID_ARGUMENT: {playlist}: .*must end in")
            for name in "list.mp4", "list.ts", "list.png":
                Path(name).write_text(Path(playlist).read_text())
                self.assert_refused(name, f"INVALID_ARGUMENT: {name}: not a")


if __name__ == "__main__":
    unittest.main()
