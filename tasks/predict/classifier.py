"""A fitted model, ready for files and arrays that it has not seen."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..blocks import blocks
from ..calibration import softmax
from ..conventions import Conventions
from ..errors import DigitflowError
from ..figures.tiles import picture
from ..job import Folder
from ..model import Scorer, load_model_schema
from ..ranges import rescaled
from ..read import Data
from ..read.loose import Images, Unusable
from ..wording import dimensions
from .adapt import adapt_pictures, adapt_rows
from .sources import Pictures, batches


@dataclass(frozen=True)
class Prediction:
    source: str
    label: str
    confidence: float
    adapted: bool
    """Whether it was brought to the data's conventions first."""

    seen: np.ndarray = field(repr=False, compare=False)
    """What the model was given: (height, width, channels), from 0 to 1."""

    def save(self, path: str | PathLike[str]) -> None:
        """Writes what the model saw as a picture."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        picture(self.seen).save(path)


class Classifier:
    def __init__(self, folder: Folder, scorer: Scorer, settings: Mapping[str, Any]) -> None:
        """`settings` are the run's, by dotted name. They say how a file like its source is to be read."""
        self.schema = load_model_schema(folder)
        self.classes = list(self.schema.classes)
        self._scorer, self._conventions = scorer, Conventions.load(folder)
        given = {name: settings.get(f"data.{name}") for name in Data.model_fields}
        self._data = Data(**{name: value for name, value in given.items() if value is not None})

    def probabilities(self, images: ArrayLike) -> np.ndarray:
        """Of each class, for images (count, channels, height, width) from 0 to 1, taken as they are."""
        height, width, channels = self.schema.shape
        pixels = np.asarray(images, np.float32)
        if pixels.shape[1:] != (channels, height, width):
            wanted = dimensions((channels, height, width))
            raise DigitflowError(f"The images must be count×{wanted}, not {dimensions(pixels.shape)}.")
        if pixels.size and not -0.5 <= pixels.min() <= pixels.max() <= 1.5:
            raise DigitflowError(f"The pixels must be from 0 to 1, not {pixels.min():g} to {pixels.max():g}.")
        stored = rescaled(np.moveaxis(pixels, 1, -1), (0, 1), self.schema.pixel_range)
        return softmax(self._logits(stored))

    def predict(self, *paths: str | PathLike[str], as_is: bool = False) -> list[Prediction]:
        """For every image in these files and folders. One that is unreadable or blank raises."""
        return list(self.stream(paths, _raise, as_is))

    def stream(
        self, paths: Iterable[str | PathLike[str]], refuse: Callable[[str], None], as_is: bool = False
    ) -> Iterator[Prediction]:
        """The same as they come. `refuse` hears why a file or image is passed over, and the rest go on."""
        for batch in batches(map(Path, paths), self.schema, self._data):
            if isinstance(batch, Unusable):
                refuse(batch.message)
            else:
                yield from self._predict(batch, refuse, as_is)

    def _predict(
        self, batch: Pictures | Images, refuse: Callable[[str], None], as_is: bool
    ) -> Iterator[Prediction]:
        conventions = Conventions(None, self._conventions.own) if as_is else self._conventions
        if isinstance(batch, Pictures):
            changes = dict(adapt_pictures(batch.pixels, batch.contents, conventions, self.schema))
        else:
            changes = dict(adapt_rows(batch.pixels, conventions, self.schema))
        seen = batch.pixels.astype(np.float32) if changes else batch.pixels
        for index, pixels in changes.items():
            if pixels is not None:
                seen[index] = pixels
        logits, seen = self._logits(seen), self.schema.to_unit(seen)
        answers = zip(logits.argmax(axis=1).tolist(), softmax(logits).max(axis=1).tolist(), strict=True)
        for index, (origin, (label, confidence)) in enumerate(zip(batch.origins, answers, strict=True)):
            if index in changes and changes[index] is None:
                refuse(f"{origin} is blank: no figure was found in it.")
            else:
                yield Prediction(origin, self.classes[label], confidence, index in changes, seen[index])

    def _logits(self, stored: np.ndarray) -> np.ndarray:
        logits = np.empty((len(stored), len(self.classes)), np.float32)
        for block in blocks(stored):
            logits[block] = self._scorer(stored[block])
        return logits


def _raise(message: str) -> None:
    raise DigitflowError(message)
