"""Which images are trained on and which are scored. Only their hashes and labels decide it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..dataset import SPLITS
from ..errors import DigitflowError
from ..wording import counted, listed

TRAIN, VALID, TEST, UNLABELLED = range(len(SPLITS))
LEFT_OUT = -1

_TENTH = np.uint64(2**64 // 10)
_FEWEST_SCORED = 3


@dataclass(frozen=True)
class Division:
    splits: np.ndarray
    """Each image's place in `SPLITS`, or `LEFT_OUT`."""

    scored: str
    notes: list[str]


def divide(
    splits: np.ndarray, labels: np.ndarray, hashes: np.ndarray, classes: Sequence[str], tuning: bool
) -> Division:
    splits, notes = splits.copy(), []
    scored = TEST if (splits == TEST).any() else VALID
    if (splits == scored).any():
        leaked = (splits == TRAIN) & np.isin(hashes, hashes[splits == scored])
        splits[leaked] = LEFT_OUT
        if count := int(leaked.sum()):
            were = counted(count, "training image also occurs", "training images also occur")
            notes.append(
                f"{were} in {SPLITS[scored]}, and {'was' if count == 1 else 'were'} dropped from training."
            )
    else:
        held = _held_out(_carve(splits, labels, hashes))
        notes.append(f"The source has no labelled test or valid split, so {held}.")
    if tuning:
        splits[splits != TRAIN] = LEFT_OUT
        # The hash's other half, since the images with the lowest hashes may be gone already.
        held, scored = _held_out(_carve(splits, labels, hashes.byteswap())), VALID
        notes = [f"For tuning, the scored split is left out and {held}."]
    return Division(splits, SPLITS[scored], notes + _gaps(splits, labels, classes, scored))


def _held_out(count: int) -> str:
    return f"{counted(count, 'image of train is', 'images of train are')} held out as valid"


def _carve(splits: np.ndarray, labels: np.ndarray, hashes: np.ndarray) -> int:
    """Moves the lowest tenth of all possible hashes to valid, with more or fewer for a tiny class."""
    train = splits == TRAIN
    order = np.flatnonzero(train)[np.argsort(labels[train], kind="stable")]
    classes = [
        np.unique(each) for each in np.split(hashes[order], np.flatnonzero(np.diff(labels[order])) + 1)
    ]
    held = np.concatenate([own[: _held_count(own)] for own in classes])
    # An image with two labels may be held out for one class, and be the last that the other has.
    spared = [own[-1:] for own, taken in zip(classes, _all_in(classes, held), strict=True) if taken]
    chosen = train & np.isin(hashes, np.setdiff1d(held, np.concatenate([held[:0], *spared])))
    splits[chosen] = VALID
    return int(chosen.sum())


def _held_count(hashes: np.ndarray) -> int:
    fewest = min(_FEWEST_SCORED, max(1, len(hashes) // 5))
    return min(max(int((hashes < _TENTH).sum()), fewest), len(hashes) // 2)


def _all_in(classes: Sequence[np.ndarray], held: np.ndarray) -> list[bool]:
    taken = set(held.tolist())
    return [taken.issuperset(own.tolist()) for own in classes]


def _gaps(splits: np.ndarray, labels: np.ndarray, classes: Sequence[str], scored: int) -> list[str]:
    def absent(split: int) -> list[str]:
        counts = np.bincount(labels[splits == split], minlength=len(classes))
        return [name for name, count in zip(classes, counts, strict=True) if not count]

    untrained, unscored = absent(TRAIN), absent(scored)
    if len(classes) - len(untrained) < 2:
        raise DigitflowError(
            f"Fewer than two classes are left to train on: every image of {_named(untrained)} is "
            f"in {SPLITS[scored]}.\n"
            f"Add training images, or remove the copies from {SPLITS[scored]}."
        )
    if len(unscored) == len(classes):
        raise DigitflowError(
            "No image can be held out for scoring, since no class has two different ones. Add more."
        )
    if len({*untrained, *unscored}) == len(classes):
        raise DigitflowError(
            f"Train and {SPLITS[scored]} have no class in common: train has {listed(unscored)}, and "
            f"{SPLITS[scored]} has {listed(untrained)}.\nGive the classes the same names in both."
        )
    notes = []
    if untrained:
        notes.append(f"No training image is left of {_named(untrained)}, which no model can predict.")
    if unscored:
        notes.append(f"There is no accuracy for {_named(unscored)}, of which no image is scored.")
    return notes


def _named(classes: Sequence[str]) -> str:
    return f"{'class' if len(classes) == 1 else 'classes'} {listed(classes, 10)}"
