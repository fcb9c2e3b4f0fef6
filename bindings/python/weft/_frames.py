"""Reads a picture or a video as upright frames of 8-bit sRGB, with Pillow and PyAV."""

from __future__ import annotations

import contextlib
import importlib
import io
from collections.abc import Generator, Iterator
from typing import Any, BinaryIO

import numpy as np
import numpy.typing as npt

from weft import _hdr

Pixels = npt.NDArray[np.uint8]
Frames = Generator[tuple[int, Pixels], None, None]

# Other formats are playlists, which name further files, or need outside programs.
_PICTURE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")
_VIDEO_FORMATS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,mxf,dv,yuv4mpegpipe"

# A larger step back, in microseconds, is the seam between two joined recordings.
_LONGEST_STEP_BACK = 500_000

# Colour codes of ITU-T H.273.
_BT709 = 1
_UNSPECIFIED = 2
_WIDE_PRIMARIES = (9, 11, 12)


def read_frames(file: BinaryIO) -> Frames:
    """Yields each frame's time and its pixels, which are H x W x 3.

    Times are microseconds since the first frame, and always rise. The contents decide what kind of
    file it is. Damage raises an exception, possibly after some frames.
    """
    picture = _open_picture(file)
    with contextlib.closing(_animation(picture) if picture else _video(file)) as frames:
        last, step, shift = -1, 1, 0
        for time, pixels in frames:
            if last < 0 or time + shift < last - _LONGEST_STEP_BACK:
                shift = last + step - time
            time = max(time + shift, last + 1)
            last, step = time, time - last
            yield time, pixels
    if last < 0:
        raise ValueError("the video has no frame that can be decoded")


def _over_white(rgba: Pixels) -> Pixels:
    alpha = rgba[..., 3:].astype(np.uint16)
    blended: Pixels = ((rgba[..., :3] * alpha + 255 * (255 - alpha) + 127) // 255).astype(np.uint8)
    return blended


def _pillow(name: str) -> Any:
    return importlib.import_module(f"PIL.{name}")


def _open_picture(file: BinaryIO) -> Any:
    """Returns None if the file may be a video."""
    image = _pillow("Image")
    image.init()
    with contextlib.suppress(ImportError):
        importlib.import_module("pillow_heif").register_heif_opener()
    try:
        return image.open(file, formats=[name for name in _PICTURE_FORMATS if name in image.OPEN])
    except image.UnidentifiedImageError:
        file.seek(0)
        start = file.read(12)
        file.seek(0)
    if not start:
        raise ValueError("the file is empty")
    # FFmpeg would take one of such a picture's tiles for a video.
    if start[4:] in (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypavif"):
        raise ValueError("the HEIC or AVIF picture is damaged, or needs `pip install pillow-heif`")
    return None


def _animation(picture: Any) -> Frames:
    """In formats other than GIF and WebP, the first picture is the main one."""
    time = 0
    for index in range(picture.n_frames if picture.format in ("GIF", "WEBP") else 1):
        picture.seek(index)
        yield time, _picture_pixels(picture)
        time += round(1000 * (picture.info.get("duration") or 100))


def _picture_pixels(picture: Any) -> Pixels:
    picture.load()
    profile = picture.info.get("icc_profile")
    if picture.format != "TIFF":  # Pillow turns a TIFF as it loads it.
        picture = _pillow("ImageOps").exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):
        picture = _eight_bit_grey(picture)
    alpha = None
    if picture.mode in ("RGBA", "LA", "PA") or "transparency" in picture.info:
        picture = picture.convert("RGBA")
        alpha = picture.getchannel("A")
    rgb = np.asarray(_to_srgb(picture, profile))
    return rgb if alpha is None else _over_white(np.dstack([rgb, alpha]))


def _eight_bit_grey(picture: Any) -> Any:
    """Pillow's own conversion clips at 255."""
    samples = np.asarray(picture)
    if picture.mode == "F" or samples.min() < 0 or samples.max() > 65535:
        raise ValueError("the picture has floating-point, signed or 32-bit samples")
    return _pillow("Image").fromarray(np.rint(samples / 257).astype(np.uint8))


def _to_srgb(picture: Any, profile: bytes | None) -> Any:
    if picture.mode != "CMYK":
        picture = picture.convert("RGB")
    if profile:
        cms = _pillow("ImageCms")
        # Viewers too ignore a profile that is broken, or is for other channels.
        with contextlib.suppress(cms.PyCMSError):
            srgb = cms.createProfile("sRGB")
            return cms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode="RGB")
    return picture.convert("RGB")


def _video(file: BinaryIO) -> Frames:
    av: Any = importlib.import_module("av")
    with _ffmpeg_errors(av) as errors:
        try:
            options = {"format_whitelist": _VIDEO_FORMATS}
            container = av.open(file, "r", container_options=options, metadata_errors="replace")
        except av.FFmpegError:
            raise ValueError("the file is damaged, or is neither a picture nor a video") from None
        with container:
            track = _main_track(av, container)
            converter = av.video.reformatter.VideoReformatter()
            time = 0
            for frame in _decode(av, container, track):
                if frame.pts is not None:
                    time = round(frame.pts * track.time_base * 1_000_000)
                yield time, _upright(_frame_pixels(converter, frame, track), frame)
                time += round(1_000_000 / (track.guessed_rate or 30))
            for _, source, message in errors:
                if source == container.format.name:
                    raise _damaged(message.strip())


@contextlib.contextmanager
def _ffmpeg_errors(av: Any) -> Iterator[list[tuple[int, str, str]]]:
    """Collects what FFmpeg logs, since some demuxers report a cut or a hole in no other way."""
    level, skips = av.logging.get_level(), av.logging.get_skip_repeated()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as errors:
            yield errors
    finally:
        av.logging.set_level(level)
        av.logging.set_skip_repeated(skips)


def _damaged(how: str) -> ValueError:
    return ValueError(f"the video is cut short or damaged ({how})")


def _main_track(av: Any, container: Any) -> Any:
    track = container.streams.best("video")
    if track is None or track.disposition & av.stream.Disposition.attached_pic:
        raise ValueError("the file has no video track")
    if track.codec_context is None:
        raise ValueError("PyAV has no decoder for the video's codec")
    index = track.index_entries
    if len(index) and index[-1].pos + index[-1].size > container.size:
        raise _damaged(f"its index points past its {container.size} bytes")
    return track


def _decode(av: Any, container: Any, track: Any) -> Iterator[Any]:
    # With more threads, decoders do not reliably mark the frames that they paint over.
    track.codec_context.thread_count = 1
    has_begun, last_tick = False, 0
    try:
        for packet in container.demux():
            # In any track, since a cut may fall in the sound. MPEG-TS also marks a harmless seam.
            if packet.is_corrupt and container.format.name != "mpegts":
                raise _damaged("a packet is incomplete")
            if packet.stream is not track:
                continue
            last_tick = packet.dts or last_tick
            has_begun = has_begun or packet.is_keyframe  # A recording may begin between keyframes.
            for frame in packet.decode() if has_begun else ():
                if frame.is_corrupt:
                    raise _damaged("a frame is incomplete")
                yield frame
    except av.FFmpegError as error:
        raise _damaged(error.strerror) from None
    if container.format.name == "avi" and last_tick + 1 < track.frames:
        raise _damaged(f"it has {last_tick + 1} of its {track.frames} frames")


def _frame_pixels(converter: Any, frame: Any, track: Any) -> Pixels:
    width = frame.width * (track.sample_aspect_ratio or 1)
    has_alpha = any(component.is_alpha for component in frame.format.components)
    colors: dict[str, object] = {}
    if frame.colorspace == _UNSPECIFIED:
        is_hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
        colors["src_colorspace"] = "ITU709" if is_hd else "ITU601"
    is_hdr = frame.color_trc in _hdr.TRANSFERS
    if frame.color_primaries in _WIDE_PRIMARIES and not is_hdr:
        colors.update(dst_color_trc=_BT709, dst_color_primaries=_BT709)
    pixels = converter.reformat(
        frame,
        width=frame.width if abs(width - frame.width) < 1 else 2 * max(round(width / 2), 1),
        format="rgb48le" if is_hdr else "rgba" if has_alpha else "rgb24",
        interpolation="BICUBIC",
        **colors,
    ).to_ndarray()
    if is_hdr:
        return _hdr.to_srgb(pixels, frame.color_trc, frame.color_primaries)
    return _over_white(pixels) if has_alpha else np.asarray(pixels)


def _upright(pixels: Pixels, frame: Any) -> Pixels:
    """Applies the display matrix, which takes (x, y) to (a x + c y, b x + d y)."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is not None:
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels)
