"""Importing pictures."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw

from sdm_core import InputError
from sdm_core.files.patterns import APP_LIMITS, Limits, load_patterns, survey

INK = np.array([[1, 1, 1], [1, 0, 0], [1, 1, 0], [1, 0, 0]], np.uint8)


def saved(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def drawing(scale=1):
    return Image.fromarray(255 - 255 * INK.repeat(scale, 0).repeat(scale, 1))


@pytest.mark.parametrize("mode", ["1", "L", "P", "LA", "RGB", "RGBA"])
def test_a_small_picture_keeps_its_size(mode):
    patterns = load_patterns(data := saved(drawing().convert(mode)))
    assert (patterns.shape, survey(data).kind) == ((4, 3), "image")
    assert np.array_equal(patterns.bits, [INK.ravel()])


@pytest.mark.parametrize("scale", [1, 2, 3, 7, 16, 50])
def test_blocks_shrink_exactly(scale):
    assert np.array_equal(load_patterns(saved(drawing(scale)), size=(4, 3)).bits, [INK.ravel()])


def test_enlarging_and_inverting():
    patterns = load_patterns(saved(drawing()), size=(8, 9), invert=True)
    assert np.array_equal(patterns.bits.reshape(8, 9), 1 - INK.repeat(2, 0).repeat(3, 1))


def test_exif_rotation_of_a_colour_photo():
    exif = Image.Exif()
    exif[274] = 6
    data = saved(drawing(16).convert("RGB").rotate(90, expand=True), "JPEG", exif=exif)
    assert np.array_equal(load_patterns(data, size=(4, 3)).bits, [INK.ravel()])


@pytest.mark.parametrize("shade", [0, 255])
def test_ink_of_either_shade_on_a_transparent_ground(shade):
    image = Image.fromarray(np.dstack([np.full_like(INK, shade), 255 * INK]))
    assert np.array_equal(load_patterns(saved(image)).bits, [INK.ravel()])


def test_thin_strokes_survive_on_unevenly_lit_paper_and_specks_do_not():
    paper = np.linspace(130, 230, 1600) + np.random.default_rng(0).normal(0, 4, (1600, 1600))
    image = Image.fromarray(paper.astype(np.uint8))
    pen = ImageDraw.Draw(image)
    pen.line([(250, 200), (250, 1400)], 40, 2)
    pen.line([(250, 350), (1400, 350)], 40, 2)
    pen.rectangle([(800, 800), (1199, 1199)], 40)
    pen.rectangle([(1450, 1450), (1453, 1453)], 40)
    expected = np.zeros((16, 16))
    expected[2:14, 2] = expected[3, 2:14] = expected[8:12, 8:12] = 1
    assert np.array_equal(load_patterns(saved(image, "JPEG"), size=(16, 16)).bits.reshape(16, 16), expected)


def test_blank_paper_has_no_ink_unless_the_threshold_says_so():
    data = saved(Image.fromarray(np.random.default_rng(0).integers(200, 215, (8, 8), np.uint8)))
    assert not load_patterns(data).bits.any()
    assert load_patterns(data, threshold=220).bits.all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limits": APP_LIMITS}, "Give a size"),
        ({"limits": APP_LIMITS, "size": (100, 100)}, "4,096 bits"),
        ({"limits": Limits(pixels=1000), "size": (4, 3)}, "1,000 pixels"),
        ({"columns": ["a"]}, "no columns"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        load_patterns(saved(drawing(50)), **options)
