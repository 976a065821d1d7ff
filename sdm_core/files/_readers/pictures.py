"""Pictures, through those of Pillow's readers that are safe on a stranger's file."""

from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sdm_core.bits import Array
from sdm_core.files._progress import ReportingFile, report
from sdm_core.files._readers.formats import refusing_damage
from sdm_core.files.limits import Limits

if TYPE_CHECKING:
    from PIL.Image import Image

_PLUGINS = {"PNG": "Png", "JPEG": "Jpeg", "GIF": "Gif", "BMP": "Bmp", "WebP": "WebP", "Netpbm": "Ppm"}


class Grey(NamedTuple):
    """A picture on white paper."""

    levels: Array  # (rows, columns)
    unit: int  # how many of its levels make one level of an 8-bit picture


class Picture(NamedTuple):
    """One frame, or those of an animation. Each is decoded only when it is asked for."""

    frames: Iterator[Grey]


def read(data: bytes, name: str, limits: Limits) -> Picture:
    """The frames of a picture."""
    return Picture(_frames(*_opened(data, name, limits), limits))


def pixels_and_frames(data: bytes, name: str, limits: Limits) -> tuple[int, int]:
    """The size of the first frame, and how many there are."""
    image, count = _opened(data, name, limits)
    return image.width * image.height, count


def _opened(data: bytes, name: str, limits: Limits) -> tuple["Image", int]:
    """Read only the header, so that the size is checked before any pixel is decoded."""
    plugin = _PLUGINS[name]
    reader = getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    with refusing_damage("picture"):
        image = reader(ReportingFile(data))
    limits.check(pixels=image.width * image.height)
    with refusing_damage("picture"):
        count = getattr(image, "n_frames", 1)
    limits.check(rows=count)
    return image, count


def _frames(image: "Image", count: int, limits: Limits) -> Iterator[Grey]:
    from PIL import ImageOps

    for frame in range(count):
        report(frame / count)
        with refusing_damage("picture"):
            image.seek(frame)
        limits.check(pixels=count * image.width * image.height)
        with refusing_damage("picture"):
            image.draft("L", image.size)
            ImageOps.exif_transpose(image, in_place=True)
            image.load()
            is_deep = image.mode.startswith("I")
            plain = image if is_deep else image.convert("LA" if image.has_transparency_data else "L")
        report()
        yield _sixteen_bits(plain) if is_deep else Grey(_on_paper(plain), 1)


def _sixteen_bits(image: "Image") -> Grey:
    levels = np.array(image)
    levels[levels == image.info.get("transparency", -1)] = 65535
    return Grey(levels, 257)


def _on_paper(image: "Image") -> Array:
    """White ink on a transparent ground would vanish on white paper, so it is made black."""
    from PIL import Image, ImageOps

    if image.mode == "L":
        return np.asarray(image)
    shade, alpha = image.split()
    paper = Image.new("L", image.size, 255)
    paper.paste(shade, mask=alpha)
    is_white_ink = np.asarray(paper).min() > 240 and np.asarray(alpha).min() == 0
    return np.asarray(ImageOps.invert(alpha) if is_white_ink else paper)
