"""Pictures as cameras, phones and editors save them."""

import io
import os
import struct
import subprocess
import unittest
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms
from weft_testing import (
    COPY,
    CORNERS,
    PHOTO,
    WeftTestCase,
    decode,
    distance,
    encode,
    ffmpeg,
    noise,
    timing,
)

# One colour, by the formulas of the two spaces.
IN_P3 = (231, 60, 40)
IN_SRGB = (251, 31, 13)


def vips(*arguments):
    subprocess.run(["vips", *map(str, arguments)], check=True)


def avifenc(*arguments):
    subprocess.run(
        ["avifenc", "--min", "0", "--max", "0", *arguments], check=True, capture_output=True
    )


def p3_profile():
    Image.new("RGB", (1, 1)).save("dot.png")
    vips("icc_transform", "dot.png", "dot.jpg", "p3", "--input-profile=srgb")
    with Image.open("dot.jpg") as picture:
        return picture.info["icc_profile"]


def grey_profile(gamma):
    """The least that an ICC profile can hold: a header and one curve."""
    curve = b"curv" + struct.pack(">IIH2x", 0, 1, round(gamma * 256))
    header = struct.pack(">I4xI12s12x4s28x", 144 + len(curve), 2 << 24, b"mntrGRAYXYZ ", b"acsp")
    header += struct.pack(">3I48x", 0xF6D6, 0x10000, 0xD32D)
    return header + struct.pack(">I4sII", 1, b"kTRC", 144, len(curve)) + curve


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(width, height, depth, colour_type, rows):
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def exif_with(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


class PicturesTest(WeftTestCase):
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

    def test_bmp_cut_by_less_than_its_padding(self):
        Image.fromarray(noise(60, 91, 3)).save("in.bmp")
        Path("cut.bmp").write_bytes(Path("in.bmp").read_bytes()[:-30])
        self.assert_fails("DATA_LOSS: cut.bmp", COPY, "--input", "cut.bmp")

    def test_jpeg_output(self):
        self.copy(PHOTO, "out.jpg")
        self.assertLess(distance(np.array(Image.open("out.jpg")), np.array(Image.open(PHOTO))), 2)

    def test_jpeg_cut_between_scans(self):
        Image.open(PHOTO).save("a.jpg", progressive=True)
        whole = Path("a.jpg").read_bytes()
        Path("a.jpg").write_bytes(whole[: whole.rindex(b"\xff\xc4")])
        self.assert_refused("a.jpg", "DATA_LOSS: a.jpg: .*cut short")

    def test_png_of_few_bits_reaches_full_white(self):
        Path("in.png").write_bytes(png(4, 1, 2, 0, bytes([0, 0b00_01_10_11])))
        self.assertEqual(self.read("in.png").ravel().tolist(), [0, 85, 170, 255])

    def test_tiff_in_tiles_and_in_every_compression(self):
        Image.fromarray(CORNERS).save("in.png")
        for compression in "none", "lzw", "deflate", "packbits", "jpeg":
            for tiles in [], ["--tile", "--tile-width=16", "--tile-height=16"]:
                with self.subTest(compression, tiles=tiles):
                    vips("tiffsave", "in.png", "in.tif", "--compression", compression, *tiles)
                    most = 3 if compression == "jpeg" else 0
                    self.assertLessEqual(distance(self.read("in.tif"), CORNERS), most)

    def test_tiff_in_ycbcr(self):
        for sampling in "yuv444p", "yuv420p":
            encode(CORNERS[None], "-pix_fmt", sampling, "in.tif")
            self.assertLess(distance(self.read("in.tif"), CORNERS), 3)

    def test_a_bmp_of_os2_is_refused_rather_than_misread(self):
        header = struct.pack("<2sI4xIIIIHH48x", b"BM", 90, 86, 64, 1, 1, 1, 1)
        Path("in.bmp").write_bytes(header + bytes([0, 0, 255, 0] * 2) + bytes(4))
        self.assert_refused("in.bmp", "UNIMPLEMENTED: in.bmp: .*OS/2")

    def test_samples_with_no_agreed_white_are_refused(self):
        Image.new("F", (4, 4), 0.5).save("in.tif")
        self.assert_refused("in.tif", "UNIMPLEMENTED: in.tif: .*float.*.npy")

    def test_heic_and_avif(self):
        Image.fromarray(CORNERS).save("in.png")
        for name, bits in ("IMG_1.HEIC", 8), ("deep.heic", 10), ("in.avif", 8), ("deep.avif", 12):
            with self.subTest(name):
                codec = "av1" if name.endswith("avif") else "hevc"
                vips(
                    "heifsave", "in.png", name, "--compression", codec, "--bitdepth", bits, "--Q=95"
                )
                pixels = self.read(name)
                self.assertEqual(pixels.dtype, np.uint8)
                self.assertLess(distance(pixels, CORNERS), 3)

    def test_a_jpeg_with_more_pictures_after_it_gives_the_first(self):
        small = Image.new("L", (8, 8))
        Image.fromarray(CORNERS).save(
            "in.jpg", "MPO", save_all=True, append_images=[small], subsampling=0
        )
        self.assertLess(distance(self.read("in.jpg"), CORNERS), 2)

    def test_an_animation_gives_every_frame_unless_one_picture_is_asked_for(self):
        frames = [np.roll(CORNERS, 16 * step, axis=1) for step in range(3)]
        first, *rest = map(Image.fromarray, frames)
        for name in "in.gif", "in.webp":
            with self.subTest(name):
                delays = [40, 200, 100]
                first.save(name, save_all=True, append_images=rest, duration=delays, lossless=True)
                self.assert_same(self.read(name)[..., :3], frames[0])
                self.copy(name, "out.mp4")
                self.assertEqual(timing("out.mp4")[0], [0, 0.04, 0.24])
                self.assertLess(distance(decode("out.mp4"), np.stack(frames)), 4)

    def test_pictures_arrive_upright(self):
        turned = CORNERS.transpose(1, 0, 2)
        stored = [CORNERS, CORNERS[:, ::-1], CORNERS[::-1, ::-1], CORNERS[::-1]]
        stored += [turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]]
        for orientation, pixels in enumerate(stored, 1):
            exif = exif_with(orientation)
            picture = Image.fromarray(pixels)
            for name in "in.jpg", "in.png", "in.webp":
                picture.save(name, exif=exif, quality=95, subsampling=0)
            picture.save("in.tif", tiffinfo=dict(exif))
            picture.save("late.png")
            plain = Path("late.png").read_bytes()
            late = chunk(b"eXIf", exif.tobytes().removeprefix(b"Exif\0\0"))
            Path("late.png").write_bytes(plain[:-12] + late + plain[-12:])
            for name in "in.jpg", "in.png", "in.webp", "in.tif", "late.png":
                with self.subTest(name, orientation=orientation):
                    self.assertLess(distance(self.read(name), CORNERS), 4)

    def test_a_turn_in_both_the_container_and_exif_is_made_once(self):
        Image.fromarray(np.rot90(CORNERS)).save("in.jpg", exif=exif_with(6), subsampling=0)
        avifenc("in.jpg", "in.avif")
        self.assertTrue(all(box in Path("in.avif").read_bytes() for box in (b"irot", b"Exif")))
        self.assertLess(distance(self.read("in.avif"), CORNERS), 4)

    def test_avif_that_is_premultiplied_or_animated(self):
        Image.new("RGBA", (16, 16), (200, 100, 0, 128)).save("in.png")
        for options in ["--premultiply"], ["in.png"]:
            avifenc(*options, "in.png", "in.avif")
            np.testing.assert_allclose(self.read("in.avif")[8, 8], (200, 100, 0, 128), atol=4)

    def test_a_profile_is_converted_to_srgb(self):
        profile = p3_profile()
        for name in "in.jpg", "in.png", "in.tif", "in.webp":
            options = {} if name == "in.tif" else {"quality": 100, "lossless": True}
            Image.new("RGB", (16, 16), IN_P3).save(name, icc_profile=profile, **options)
        vips("heifsave", "in.png", "in.heic", "--lossless")
        for name in "in.jpg", "in.png", "in.tif", "in.webp", "in.heic":
            np.testing.assert_allclose(self.read(name)[8, 8], IN_SRGB, atol=4, err_msg=name)

    def test_a_profile_leaves_alpha_and_grey_as_they_are_laid_out(self):
        Image.new("RGBA", (2, 2), (*IN_P3, 77)).save("in.png", icc_profile=p3_profile())
        pixel = self.read("in.png")[0, 0]
        np.testing.assert_allclose(pixel[:3], IN_SRGB, atol=4)
        self.assertEqual(pixel[3], 77)
        Image.new("LA", (2, 2), (55, 77)).save("in.tif", icc_profile=grey_profile(gamma=1))
        np.testing.assert_allclose(self.read("in.tif")[0, 0], (128, 77), atol=1)

    def test_a_profile_that_is_srgb_or_is_broken_changes_no_pixel(self):
        pixels = noise(64, 64, 3)
        for profile in (
            ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
            b"x" * 200,
        ):
            Image.fromarray(pixels).save("in.tif", icc_profile=profile)
            self.assert_same(self.read("in.tif"), pixels)

    def test_an_avif_may_name_its_colours_by_number(self):
        tags = "setparams=color_primaries=smpte432:color_trc=iec61966-2-1:colorspace=bt470bg"
        stored = ["-vf", f"scale=out_range=pc,format=yuv444p,{tags}", "-color_range", "pc"]
        encode(np.full((1, 16, 16, 3), IN_P3, np.uint8), *stored, "-crf", 0, "in.avif")
        np.testing.assert_allclose(self.read("in.avif")[8, 8], IN_SRGB, atol=4)

    def test_a_png_may_name_its_colours_by_number(self):
        plain = png(1, 1, 8, 2, bytes([0, *IN_P3]))
        Path("in.png").write_bytes(plain[:33] + chunk(b"cICP", bytes([12, 13, 0, 1])) + plain[33:])
        np.testing.assert_allclose(self.read("in.png")[0, 0], IN_SRGB, atol=1)

    def test_a_fourth_channel_of_a_tiff_is_alpha_unless_it_is_said_not_to_be(self):
        Image.new("RGBX", (2, 2), (100, 50, 25, 0)).save("in.tif")
        self.assertEqual(self.read("in.tif")[0, 0].tolist(), [100, 50, 25])
        # OpenCV leaves out the tag that says what the channel is. This renames it.
        Path("in.tif").write_bytes(Path("in.tif").read_bytes().replace(b"R\1\3\0", b"R\xf0\3\0"))
        self.assertEqual(self.read("in.tif").shape, (2, 2, 4))

    def test_inks(self):
        for name in "in.jpg", "in.tif":
            Image.fromarray(noise(20, 30, 4), "CMYK").save(name, icc_profile=p3_profile())
            self.assertLess(
                distance(self.read(name), np.array(Image.open(name).convert("RGB"))), 0.5
            )
        Image.open(PHOTO).save("in.png")
        vips("icc_transform", "in.png", "press.tif", "cmyk", "--input-profile=srgb")
        # Each version of libvips has its own profiles, so Pillow applies the same two.
        vips("icc_transform", "in.png", "screen.tif", "srgb", "--input-profile=srgb")
        press, screen = Image.open("press.tif"), Image.open("screen.tif")
        profiles = [io.BytesIO(picture.info["icc_profile"]) for picture in (press, screen)]
        expected = ImageCms.profileToProfile(press, *profiles, outputMode="RGB")
        self.assertLess(distance(self.read("press.tif"), np.array(expected)), 1)

    def test_what_is_transparent_is_laid_over_white(self):
        pixels = np.zeros((32, 96, 4), np.uint8)
        pixels[..., 0] = 200
        pixels[:, 32:64, 3] = 128
        pixels[:, 64:, 3] = 255
        Image.fromarray(pixels).save("in.png")
        for name in "out.jpg", "out.mp4", "out.webm":
            self.copy("in.png", name)
            expected = [(255, 255, 255), (227, 127, 127), (200, 0, 0)]
            np.testing.assert_allclose(decode(name)[0, 16, 16::32], expected, atol=4, err_msg=name)

    def test_a_large_picture_is_read_up_to_the_stated_limit(self):
        Path("in.png").write_bytes(png(16384, 16384, 1, 0, (b"\0" + b"\xff" * 2048) * 16384))
        self.weft("run", COPY, "--input", "in.png")
        Path("in.png").write_bytes(png(32768, 1, 8, 0, b"\0" + b"\7" * 32768))
        self.assert_same(self.read("in.png"), np.full((1, 32768, 1), 7, np.uint8))
        Path("in.png").write_bytes(png(32769, 1, 8, 0, bytes(32770)))
        self.assert_refused("in.png", "RESOURCE_EXHAUSTED: in.png: .*32769x1.*limit of 32768")

    def test_a_claimed_size_costs_no_memory(self):
        def bytes_to_refuse(side):
            Path("in.png").write_bytes(png(side, side, 16, 6, bytes(100)))
            self.assert_refused("in.png", "DATA_LOSS: in.png")
            process = self.start(COPY, "--input", "in.png", stderr=subprocess.DEVNULL)
            return os.wait4(process.pid, 0)[2].ru_maxrss * 1024

        # The pixels would take 2 GB, of which AddressSanitizer shadows an eighth.
        self.assertLess(bytes_to_refuse(16000) - bytes_to_refuse(16), 300e6)

    def test_a_jpeg_that_lost_a_part_is_refused_but_stray_bytes_are_fine(self):
        Image.open(PHOTO).save("in.jpg")
        whole, expected = Path("in.jpg").read_bytes(), self.read("in.jpg")
        scan = whole.index(b"\xff\xda")
        Path("in.jpg").write_bytes(whole[:scan] + bytes(3) + whole[scan:] + b"trailer")
        self.assert_same(self.read("in.jpg"), expected)
        Path("in.jpg").write_bytes(whole[:-2] + bytes(300) + whole[-2:])
        self.assert_same(self.read("in.jpg"), expected)
        for damaged in whole[:5000] + whole[9000:], whole[:9000] + whole[5000:]:
            Path("in.jpg").write_bytes(damaged)
            self.assert_refused("in.jpg", "DATA_LOSS: in.jpg")

    def test_only_the_listed_formats_are_decoded(self):
        svg = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"/>'
        for text in svg, "P2\n1 1\n255\n7\n", "1,2\n3,4\n", "BM" + svg:
            Path("in.png").write_text(text)
            self.assert_refused("in.png", "(INVALID_ARGUMENT|DATA_LOSS): in.png")


if __name__ == "__main__":
    unittest.main()
