"""PCA against scikit-learn's, on MNIST and on images too large for a covariance matrix.

digitflow's analysis also finds the centred components, which the peer is not asked for.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from digitflow.tasks.pca import complete, leading

from . import mnist
from .versus import versus

ROUNDS = 5
COMPONENTS = 50
COLOUR_IMAGES = 10_000


def run() -> Iterator[dict[str, object]]:
    images, _ = mnist.load()
    rows = images.reshape(len(images), -1)
    # float32 is the peer's fastest, and it is handed over already converted.
    for kind in (np.uint8, np.float32):
        given = rows.astype(kind)
        yield {"what": f"standardised PCA of {len(rows):,} images, peer given {kind.__name__}"} | _race(
            lambda: complete.analyse(rows, COMPONENTS).standardised.ratios,
            lambda given=given: PCA().fit(StandardScaler().fit_transform(given)),
        )
    wide = _in_colour(images[: 3 * COLOUR_IMAGES])
    yield {"what": f"{COMPONENTS} standardised components of {len(wide):,} 64×64 colour images"} | _race(
        lambda: leading.analyse(wide, COMPONENTS).standardised.ratios,
        lambda: PCA(COMPONENTS, random_state=0).fit(StandardScaler().fit_transform(wide.astype(np.float32))),
    )


def _in_colour(images: np.ndarray) -> np.ndarray:
    """Rows of 64×64 pixels, with another digit in each channel."""
    large = np.pad(images, ((0, 0), (2, 2), (2, 2))).repeat(2, axis=1).repeat(2, axis=2)
    return np.stack(np.split(large, 3), axis=-1).reshape(len(images) // 3, -1)


def _race(ours: Callable[[], np.ndarray], peer: Callable[[], PCA]) -> dict[str, float]:
    """The two take turns, after one round that is not counted but shows how far their answers differ."""
    gap = np.abs(ours() - peer().explained_variance_ratio_).max()
    mine, theirs = zip(*((_seconds(ours), _seconds(peer)) for _ in range(ROUNDS)), strict=True)
    return versus(mine, theirs) | {"largest_gap_in_variance_ratio": float(gap)}


def _seconds(work: Callable[[], Any]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
