"""Digits as a mouse would draw them: thin strokes through a few points, in several styles."""

import numpy as np
from scipy.interpolate import make_interp_spline

# These paths are model-made, not recorded from people.
# A digit is strokes between "|". A point is two figures: x and y, each from 0 to 9 across the digit, y downwards.
# A stroke that starts with "~" is a smooth curve, and any other is straight lines.
TUNED_ON = {
    "print": [
        "~40 12 05 17 49 87 95 82 40", "40 49", "~02 20 60 82 55 09|09 99", "~11 40 81 73 34|~34 85 87 49 08",
        "60 06 96|60 69", "80 10 04|~04 43 85 87 49 08", "~70 22 06 39 88 85 44 06", "00 90 39",
        "~44 12 40 82 44 07 49 97 44", "~82 50 11 03 44 82|81 89",
    ],
    "continental": [
        "~50 11 05 28 59 87 94 71 40", "13 60 69", "~12 40 81 74 37 09|~09 48 99", "~01 50 82 44|~44 96 78 39 08",
        "30 06 96|63 69", "20 14|~14 64 96 69 08|20 90", "~80 31 05 18 59 97 65 16", "00 80 49|15 95",
        "~71 40 11 34 77 49 17 54 81", "~81 40 02 24 63 81|~81 85 68 39 08",
    ],
    "angular": [
        "10 80 92 98 79 19 07 02 10", "22 50 59|19 99", "01 30 80 83 09 99", "00 90 44 95 98 59 09",
        "10 05 95|80 89", "90 00 04 74 96 88 09", "70 20 04 09 89 95 05", "01 00 90 49",
        "10 80 83 16 19 89 86 13 10", "94 14 02 10 90 99",
    ],
}  # fmt: skip
HELD_ASIDE = {
    "round": [
        "~60 21 04 18 49 88 94 81 30", "50 55 49", "~13 21 50 81 83 46 19|19 58 98",
        "~12 31 60 82 54 34|~34 74 97 69 18",
        "~20 13 05|05 94|70 79", "~20 12 14|~14 53 96 88 49 17|20 80",
        "~60 23 07 39 78 86 55 17", "~00 41 90|~90 64 49",
        "~50 21 23 65 87 59 18 26 63 81 50", "~80 40 12 24 54 81|~80 75 69",
    ],
    "hurried": [
        "~30 04 18 59 96 82 50 21", "31 50 59", "~01 40 72 46 18 07 37 99", "~10 60 72 34|~34 75 77 29",
        "50 05 95|62 59", "90 20 13|~13 65 77 39 08", "~50 14 18 49 87 65 27", "00 90 55 29",
        "~80 30 12 55 68 29 17 53 91", "~70 21 03 34 72|70 79",
    ],
    "school": [
        "~40 11 04 05 18 49 88 95 94 81 40", "12 40 49|09 89", "~02 11 40 81 83 09|09 99",
        "~01 40 82 64 34|~34 64 97 59 08",
        "00 05 95|70 79", "10 14|~14 54 86 78 49 08|10 80", "~81 50 12 06 28 59 87 75 44 06", "00 90 29",
        "~81 40 11 23 76 78 49 18 26 73 81", "~92 60 20 02 24 64 92|~92 96 69 18",
    ],
}  # fmt: skip


def paths(digit, random, side=20):
    """Strokes as (points, 2) arrays of x and y on the grid: shaky, slanted, and of any size and place."""
    strokes = []
    for text in digit.split("|"):
        points = np.array([[int(x), int(y)] for x, y in text.lstrip("~").split()]) / 9
        points += random.normal(0, 0.025, points.shape)
        curve = make_interp_spline(np.linspace(0, 1, len(points)), points, k=2 if text[0] == "~" else 1)
        strokes.append(curve(np.linspace(0, 1, 200)))
    shaping = random.uniform(8, side - 3) * np.array([[random.uniform(0.45, 0.8), 0], [random.uniform(-0.3, 0.12), 1]])
    strokes = [stroke @ shaping for stroke in strokes]
    low, high = np.vstack(strokes).min(axis=0), np.vstack(strokes).max(axis=0)
    corner = random.random(2) * (side - (high - low))
    return [(stroke - low + corner).clip(0, side - 0.01) for stroke in strokes]


def drawn(digit, random, side=20):
    """The (side, side) bits that those strokes touch."""
    grid = np.zeros((side, side), np.uint8)
    x, y = np.vstack(paths(digit, random, side)).astype(int).T
    grid[y, x] = 1
    return grid
