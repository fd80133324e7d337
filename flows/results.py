"""What a run made, for use from Python. Heavy libraries are imported only by the method that needs them."""

import json
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..tasks.errors import DigitflowError, UsageError, nearest
from ..tasks.stage import Model
from ..tasks.store.digests import digest_file
from ..tasks.store.entry import Entry
from ..tasks.store.folder import Store
from ..tasks.store.location import open_store
from . import runs
from .dag import MODELS
from .runs import Run

if TYPE_CHECKING:
    from pyarrow import Table
    from torch import Tensor

    from ..tasks.model import Scorer
    from ..tasks.predict.classifier import Classifier
    from ..tasks.tensors import Images, Network


@dataclass(frozen=True, repr=False)
class Results:
    store: Store
    run: Run

    @classmethod
    def open(cls, run_or_name: str | None = None, store: str | Path | None = None) -> Self:
        """A run by its id, or a name's latest, or the latest of the store's only name."""
        opened = open_store(store)
        return cls(opened, runs.find(opened, run_or_name))

    def __repr__(self) -> str:
        return f"Results.open({self.run.id!r}, {self.store.location!r})"

    @property
    def classes(self) -> list[str]:
        """A label is an index into these."""
        return self._read("dataset", "dataset.json")["classes"]

    @property
    def metrics(self) -> dict[str, dict[str, Any]]:
        """By model: accuracy and its interval, recall and precision by class, calibration and confusion."""
        return {
            name: self._read(f"metrics/{self._branch(name).name}", "metrics.json")[name]
            for name in self.run.models
        }

    def predictions(self, model: str = "cnn") -> "Table":
        """The model's answer for each image of the scored split."""
        path = self._folder(f"metrics/{self._branch(model).name}") / f"{model}.scored.parquet"
        return import_module("pyarrow.parquet").ParquetFile(path).read()

    def model(self, model: str = "cnn") -> "Classifier":
        """Labels files and arrays."""
        folder, scorer = self._load(model)
        return _task("predict.classifier").Classifier(folder, scorer, self.run.settings)

    def network(self, model: str = "cnn") -> "Network":
        """A torch module that takes images as `tensors` gives them, and gives calibrated logits."""
        if not hasattr(predictor := _predictor(self._branch(model)), "network"):
            raise UsageError(f"{model} is not a neural network. Choose mlp or cnn.")
        folder, _ = self._load(model)
        return _task("tensors").Network(predictor.network(folder), _task("model").load_model_schema(folder))

    def dataset(self, split: str = "train") -> "Images":
        """A torch Dataset of (image, label), read from the store as it is asked for."""
        return _task("tensors").Images(self._stacked(), self._split(split))

    def tensors(self, split: str = "train") -> "tuple[Tensor, Tensor]":
        """Images (count, channels, height, width) from 0 to 1, and their labels."""
        return self.dataset(split)[:]

    def _branch(self, model: str) -> Model:
        """The branch of the DAG that made this model."""
        for branch in MODELS:
            if f"metrics/{branch.name}/{model}.scored.parquet" in self.run.files:
                return branch
        if not self.run.models or self.run.results is None:
            raise DigitflowError(f"Run {self.run.id} has no models. `digitflow runs` lists the other runs.")
        raise UsageError(f"Run {self.run.id} has no model {model}. {nearest(model, self.run.models)}")

    def _load(self, model: str) -> "tuple[Published, Scorer]":
        branch = self._branch(model)
        folder = self._folder(f"models/{branch.name}")
        scorer = _predictor(branch).load(folder)[model]
        _task("probes").check(folder, model, scorer)
        return folder, scorer

    def _folder(self, name: str) -> "Published":
        return Published(self.store, self.run, name)

    def _read(self, folder: str, name: str) -> Any:
        return json.loads((self._folder(folder) / name).read_bytes())

    def _split(self, split: str) -> str:
        data = self.run.dataset or {}
        if split not in (known := [*data["counts"], "scored"]):
            raise UsageError(f"There is no split {split}. {nearest(split, known)}")
        return data["scored"] if split == "scored" else split

    def _stacked(self) -> Path:
        address = self.run.stages["stack"].address if self.run.dataset else None
        if not address:
            raise DigitflowError(f"Run {self.run.id} ended before its images were stacked.")
        entry = self.store.find(address)
        if not isinstance(entry, Entry):
            raise DigitflowError(
                f"The images of run {self.run.id} are no longer in the cache: "
                f"{entry.damage or 'they have been freed'}.\n"
                "Its models and metrics still load. Run its source again to bring the images back."
            )
        return entry.folder


@dataclass(frozen=True)
class Published:
    """A folder of a run's results, which gives a file only if it has the digest that the run recorded."""

    store: Store
    run: Run
    folder: str

    def __truediv__(self, file: str) -> Path:
        name = f"{self.folder}/{file}"
        if not (digest := self.run.files.get(name)):
            raise DigitflowError(f"Run {self.run.id} did not get as far as {name}.")
        path = self.store.fetch(f"{self.run.name}/results/{self.run.results}", {name: digest}) / name
        if not path.is_file() or digest_file(path) != digest:
            fault = "has been altered: its digest is not the recorded one" if path.exists() else "is missing"
            raise DigitflowError(f"{path} {fault}.\nRun its source again to restore the results.")
        return path


def _predictor(branch: Model) -> Any:
    return import_module(branch.loader.partition(":")[0])


def _task(module: str) -> Any:
    return import_module(f"...tasks.{module}", __name__)
