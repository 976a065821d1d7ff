"""PNG and JPEG pictures as bits: dark ink is 1."""

import io

import numpy as np
from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from sdm_core.bits import Array, Bits
from sdm_core.errors import InputError
from sdm_core.files._readers.formats import kind_of
from sdm_core.files.limits import Limits, TooLargeError

_DAMAGED = "The picture is damaged or cut short."
_DETAIL = 16  # strokes are looked for on a grid this many times finer than the result


def image_bits(
    data: bytes, size: tuple[int, int] | None, threshold: float | None, limits: Limits
) -> tuple[Bits, float]:
    """Return a picture as (rows, columns) of bits, and the grey level (0 to 255) below which a pixel is ink."""
    image = _open(data)
    limits.check(pixels=image.width * image.height)
    if size is None and image.width * image.height > limits.width:
        raise TooLargeError(
            f"The picture has {image.height} rows of {image.width} pixels, and the limit is {limits.width:,} bits "
            "a pattern. Give a size to shrink it to, such as (16, 16)."
        )
    grey, unit = _grey(_decode(image))
    if threshold is None:
        threshold = _between_ink_and_paper(grey, unit)
    ink = grey < threshold * unit
    return (ink if size is None else _resize(ink, *size)).view(np.uint8), threshold


def _open(data: bytes) -> Image.Image:
    """Read only the header, so that the size can be checked before any pixel is decoded."""
    reader = PngImageFile if kind_of(data) == "png" else JpegImageFile
    try:
        return reader(io.BytesIO(data))
    except Exception as error:  # Pillow's readers fail in many ways
        raise InputError(_DAMAGED) from error


def _decode(image: Image.Image) -> Image.Image:
    """The pixels, upright: in 16-bit grey (mode I), in grey with transparency (LA), or in plain grey (L)."""
    try:
        image.draft("L", image.size)
        ImageOps.exif_transpose(image, in_place=True)
        image.load()
        if image.mode.startswith("I"):
            return image
        return image.convert("LA" if image.has_transparency_data else "L")
    except Exception as error:  # Pillow's decoders and EXIF readers fail in many ways
        raise InputError(_DAMAGED) from error


def _grey(image: Image.Image) -> tuple[Array, int]:
    """The picture on white paper, and how many of its levels make one level of an 8-bit picture."""
    if image.mode.startswith("I"):
        grey = np.array(image)
        grey[grey == image.info.get("transparency", -1)] = 65535
        return grey, 257
    if image.mode == "L":
        return np.asarray(image), 1
    shade, alpha = image.split()
    paper = Image.new("L", image.size, 255)
    paper.paste(shade, mask=alpha)
    white_ink = np.asarray(paper).min() > 240 and np.asarray(alpha).min() == 0
    return np.asarray(ImageOps.invert(alpha) if white_ink else paper), 1


def _between_ink_and_paper(grey: Array, unit: int) -> float:
    darkest, lightest = float(grey.min()), float(grey.max())
    if darkest >= 0.85 * lightest:  # one shade: blank paper, or all ink
        return 127.5
    usual = float(np.median(grey[::4, ::4]))
    paper = usual if usual > (darkest + lightest) / 2 else lightest  # glare is not paper
    return (darkest + paper) / 2 / unit


def _resize(ink: Array, rows: int, columns: int) -> Array:
    """A cell is ink if ink covers half of it, or if a thin stroke runs half way across it."""
    from scipy.ndimage import grey_opening

    mask = Image.fromarray(ink.view(np.uint8) * np.uint8(255))
    covered = np.asarray(mask.resize((columns, rows), Image.Resampling.BOX)) > 127
    high, wide = (min(_DETAIL, -(-pixels // cells)) for pixels, cells in zip(ink.shape, (rows, columns), strict=True))
    fine = np.asarray(mask.resize((columns * wide, rows * high), Image.Resampling.BOX)) > 0
    solid = grey_opening(fine, size=(high // 2 + 1, wide // 2 + 1))
    thin = (fine & ~solid).reshape(rows, high, columns, wide)
    return covered | (thin.any(axis=3).mean(axis=1) >= 0.5) | (thin.any(axis=1).mean(axis=2) >= 0.5)
