"""SDMClassifier at its defaults against scaled 5-NN: ``python -m benchmarks.classifier``.

The defaults were chosen on `tuned_on` alone, but for the bound on locations, which no set in either list reaches.
Do not tune on `held_aside`: it would then show nothing.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from sklearn import datasets
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks.timing import ms, race, table
from sdm_core.classifier import SDMClassifier

Data = tuple[np.ndarray, np.ndarray]
MODELS = {
    "SDM": SDMClassifier(),
    "5-NN, standard": make_pipeline(StandardScaler(), KNeighborsClassifier()),
    "5-NN, min-max": make_pipeline(MinMaxScaler(), KNeighborsClassifier()),
}


def distorted(pictures: np.ndarray, labels: np.ndarray, count: int, seed: int, noise: float = 0) -> Data:
    """28×28 pictures, each turned, stretched and shifted at random."""
    random = np.random.default_rng(seed)
    chosen, rows = random.permutation(count) % len(pictures), []
    for picture in pictures[chosen]:
        matrix = np.eye(2) + random.normal(0, 0.1, (2, 2))
        offset = 13.5 - matrix @ [13.5, 13.5] + random.uniform(-2, 2, 2)
        rows.append(ndimage.affine_transform(picture, matrix, offset, order=1).ravel())
    return np.array(rows) + random.normal(0, noise, (count, 784)), labels[chosen]


def wide_digits(count: int, seed: int) -> Data:
    digits = datasets.load_digits()
    pictures = np.pad(ndimage.zoom(digits.images / 16, (1, 2.5, 2.5), order=1), ((0, 0), (4, 4), (4, 4)))
    return distorted(pictures, digits.target, count, seed)


def letters(count: int, seed: int, noise: float = 0) -> Data:
    pictures = []
    for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ":
        image = Image.new("L", (28, 28))
        ImageDraw.Draw(image).text((14, 14), letter, 255, ImageFont.load_default(24), anchor="mm")
        pictures.append(np.asarray(image) / 255)
    return distorted(np.array(pictures), np.arange(26), count, seed, noise)


def made(features: int, informative: int, seed: int, count: int = 1500, **options: object) -> Data:
    return datasets.make_classification(count, features, n_informative=informative, random_state=seed, **options)


def skewed(data: Data) -> Data:
    return np.exp(data[0] / data[0].std(axis=0)), data[1]


def with_outliers(data: Data) -> Data:
    return data[0] * np.where(np.random.default_rng(0).random(data[0].shape) < 0.01, 100, 1), data[1]


def padded(data: Data, noisy: int, constant: int = 0) -> Data:
    count = len(data[1])
    return np.hstack([data[0], np.random.default_rng(0).normal(size=(count, noisy)), np.ones((count, constant))]), data[
        1
    ]


def tuned_on() -> Iterator[tuple[str, Data]]:
    yield "Iris", datasets.load_iris(return_X_y=True)
    yield "Digits", datasets.load_digits(return_X_y=True)
    yield "Moons", datasets.make_moons(1000, noise=0.25, random_state=0)
    yield "5 of 20 features informative", made(20, 5, 0)
    yield "All 10 informative, 6 classes", made(10, 10, 1, n_redundant=0, n_classes=6)
    yield "All 40 informative", made(40, 40, 2, n_redundant=0, n_clusters_per_class=4)
    yield "Redundant features", made(60, 12, 3, n_redundant=48, n_classes=4)
    yield "Skewed", skewed(made(12, 8, 4, n_classes=3))
    yield "Outliers", with_outliers(made(12, 8, 5))
    yield "Imbalanced", made(10, 6, 6, n_classes=3, weights=[0.85, 0.1])
    yield "All 150 informative", made(150, 150, 7, n_redundant=0, class_sep=1.5)
    yield "Shells", datasets.make_gaussian_quantiles(n_samples=1000, n_features=5, random_state=0)
    yield "28×28 distorted digits", wide_digits(3000, 0)


def held_aside() -> Iterator[tuple[str, Data]]:
    yield "Wine", datasets.load_wine(return_X_y=True)
    yield "Breast cancer", datasets.load_breast_cancer(return_X_y=True)
    features, progression = datasets.load_diabetes(return_X_y=True)
    yield "Diabetes, above the median", (features, progression > np.median(progression))
    yield "Circles", datasets.make_circles(1000, noise=0.15, factor=0.6, random_state=10)
    yield "Moons, noisy and constant features", padded(datasets.make_moons(800, noise=0.2, random_state=11), 6, 3)
    yield "40 blobs", datasets.make_blobs(2000, 6, centers=40, cluster_std=3, random_state=12)
    yield "Skewed blobs", skewed(datasets.make_blobs(900, 8, centers=6, cluster_std=5, random_state=13))
    yield "Blobs with outliers", with_outliers(datasets.make_blobs(900, 4, centers=5, cluster_std=3, random_state=14))
    yield "All 20 informative, 10 classes", made(20, 20, 15, 3000, n_redundant=0, n_classes=10)
    yield "15 of 30 informative", made(30, 15, 16, n_redundant=10, n_classes=3, n_clusters_per_class=3)
    yield "Imbalanced, noisy labels", made(25, 10, 17, weights=[0.9], flip_y=0.1)
    yield "784 mostly redundant features", made(784, 20, 18, n_redundant=600, n_classes=5)
    yield "28×28 letters", letters(4000, 19)
    yield "28×28 letters with noise", letters(4000, 20, noise=0.2)


def accuracy(name: str, data: Data) -> list[object]:
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scores = [100 * cross_val_score(model, *data, cv=folds).mean() for model in MODELS.values()]
    return [name, *(f"{score:.1f}" for score in scores), f"{scores[0] - max(scores[1:]):+.1f}"]


def speed(rows: int) -> list[object]:
    features, labels = letters(rows + 1000, 21)
    models = {name: clone(model).fit(features[:rows], labels[:rows]) for name, model in MODELS.items()}
    ours, *others = race({name: partial(model.predict, features[rows:]) for name, model in models.items()}, 3).values()
    scores = " / ".join(f"{100 * model.score(features[rows:], labels[rows:]):.1f}" for model in models.values())
    return [f"{rows:,}", ms(ours), *map(ms, others), f"{min(others) / ours:.1f}×", scores]


def main() -> None:
    for title, sets in ("Tuned on", tuned_on()), ("Held aside", held_aside()):
        header = ["Data", *MODELS, "Against the better"]
        table(f"{title}: % right in five folds", header, (accuracy(name, data) for name, data in sets))
    header = ["Training rows", *MODELS, "Faster by", "% right"]
    table("Predicting 1,000 examples of 784 features (ms)", header, map(speed, (2000, 5000, 20_000, 60_000)))


if __name__ == "__main__":
    main()
