"""Models as the first release stored them, for 14×14 threes and sevens.

Users keep theirs, so a change that fails here breaks them. Give a changed network a new name, and leave these
files as they are.
"""

from pathlib import Path

import numpy as np
import pytest

import mnist
import sources
from digitflow.flows.dag import MODELS
from digitflow.tasks import probes
from digitflow.tasks.predict.classifier import Classifier
from digitflow.tasks.store.code import load

STORED = Path(__file__).parents[1] / "stored_models"


@pytest.mark.parametrize("name", sorted(folder.name for folder in STORED.glob("*/")))
def test_they_still_give_their_answers(name, tmp_path):
    images, labels = mnist.load("t10k")
    chosen = np.flatnonzero(np.isin(labels, (3, 7)))[:40]
    sources.write(tmp_path, {"images-idx3-ubyte": sources.idx(images[chosen])})
    [loader] = load(tuple(model.loader for model in MODELS if model.name == name))
    for variant, scorer in loader(STORED / name).items():
        probes.check(STORED / name, variant, scorer)
        found = Classifier(STORED / name, scorer, {}).predict(tmp_path)
        assert np.mean([int(each.label) for each in found] == labels[chosen]) >= 0.9
