"""Importing pictures."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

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


def test_blank_paper_is_refused_unless_the_threshold_finds_ink():
    data = saved(Image.fromarray(np.random.default_rng(0).integers(200, 215, (8, 8), np.uint8)))
    with pytest.raises(InputError, match="blank"):
        load_patterns(data)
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


@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PPM", "1"), ("PPM", "L"), ("PPM", "RGB"), ("BMP", "RGB"), ("BMP", "1"), ("GIF", "P"), ("WEBP", "RGB")],
)
def test_other_formats(kind, mode):
    assert np.array_equal(load_patterns(saved(drawing(16).convert(mode), kind), size=(4, 3)).bits, [INK.ravel()])


def test_each_frame_of_an_animation_is_a_pattern_within_the_limit_on_pixels():
    data = saved(drawing(), "GIF", save_all=True, append_images=[Image.fromarray(255 * INK)])
    assert np.array_equal(load_patterns(data).bits, [INK.ravel(), 1 - INK.ravel()])
    with pytest.raises(InputError, match="20 pixels"):
        load_patterns(data, limits=Limits(pixels=20))


@pytest.mark.parametrize("light_on_dark", [False, True])
@pytest.mark.parametrize("width", [1, 3, 10, 19, 21, 25, 30, 39, 40, 41, 55, 70])
@pytest.mark.parametrize("shift", [0, 7, 13, 20, 31])
def test_strokes_of_every_width_place_and_polarity_survive(width, shift, light_on_dark):
    """A cell is 40 pixels. Each point of a stroke's middle has ink within a cell, and no ink is far from the stroke."""
    along, turn, middle = np.linspace(-220, 220, 200), np.linspace(0, 2 * np.pi, 200), 300 + shift
    shapes = {
        "plus": [(along, 0 * along), (0 * along, along)],
        "cross": [(along, along), (along, -along)],
        "slopes": [(along, 0.4 * along), (0.3 * along, -along)],
        "ring": [(220 * np.cos(turn), 220 * np.sin(turn))],
    }
    for name, strokes in shapes.items():
        image = Image.new("L", (640, 640), 0 if light_on_dark else 255)
        for x, y in strokes:
            ImageDraw.Draw(image).line(
                list(zip(middle + x, middle + y, strict=True)), 255 if light_on_dark else 0, width, "curve"
            )
        ink = load_patterns(saved(image), size=(16, 16), invert=light_on_dark).bits.reshape(16, 16)
        cells, points = 40 * np.argwhere(ink)[:, ::-1] + 20, middle + np.hstack(strokes).T
        gaps = np.abs(points[:, None] - cells).max(axis=2)
        is_inner = np.abs(points - middle).max(axis=1) < 200 if name != "ring" else slice(None)
        assert gaps.min(axis=1)[is_inner].max() <= 40, name
        assert gaps.min(axis=0).max() <= 20 + width / 2 + 3, name
        assert ndimage.label(ink, np.ones((3, 3)))[1] == 1, name
        assert name != "ring" or ndimage.label(1 - ink)[1] == 2, "the ring is closed"


def test_several_pictures_are_labelled_by_file_name_and_a_blank_one_is_named(tmp_path):
    for name, image in (
        ("eff.png", drawing(5)),
        ("wide.v2.bmp", drawing(9)),
        ("nothing.png", Image.new("L", (9, 9), 255)),
    ):
        image.save(tmp_path / name)
    both = [tmp_path / "eff.png", tmp_path / "wide.v2.bmp"]
    patterns = load_patterns(both, size=(4, 3))
    assert (patterns.labels, patterns.bits.tolist()) == (["eff", "wide.v2"], 2 * [INK.ravel().tolist()])
    with pytest.raises(InputError, match=r"eff\.png and wide\.v2\.bmp .* Give a size"):
        load_patterns(both)
    with pytest.raises(InputError, match=r"nothing\.png: The picture is blank"):
        load_patterns([*both, tmp_path / "nothing.png"], size=(4, 3))
