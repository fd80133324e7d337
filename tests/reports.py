"""Reports made by calling the DAG's computations in order, with neither Prefect nor a store."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import mnist
from digitflow.flows.dag import MODELS, STAGES
from digitflow.flows.settings import Settings
from digitflow.tasks.job import Job
from digitflow.tasks.store.code import load

AWKWARD_NAMES = (
    "<img src=x onerror=console.error(1)>",
    '"></svg></style><i>&amp;{{ 7 * 7 }}',
    r"$\frac{1$ and $2",
    "=1+1",
    "crème brûlée",
    "猫と犬",
    "שלום",
    "_" + "very long " * 12 + "name",
    "W" * 60,
    "never scored",
    "never trained",
)


@dataclass
class Run:
    root: Path
    source: dict
    settings: dict
    facts: dict = field(default_factory=dict)

    def compute(self, name, out, inputs=None, context=None):
        stage = STAGES[name]
        inputs = {
            role: self.root / earlier
            for role, earlier in (stage.inputs if inputs is None else inputs).items()
        }
        job = Job(out, self.settings, inputs, self.source, context or {})
        out.mkdir(parents=True)
        run, *plugins = load(stage.computation)
        run(job, *plugins)
        return job.facts

    def report(self, out, failures=None, **context):
        """The report's folder, as if these stages had failed with these messages."""
        lost = set(failures or ())
        for stage in STAGES.values():
            if lost & set(stage.inputs.values()):
                lost.add(stage.name)
        context = {
            "name": self.root.name,
            "source": "digits",
            "credit": None,
            "command": "digitflow run digits",
            "settings": self.settings,
            "data_digest": "0123456789abcdef" * 4,
            "versions": {"numpy": "2.0.0"},
            "models": [{"name": model.name, "title": model.title, "fit": model.fit.name} for model in MODELS],
            "facts": {name: facts for name, facts in self.facts.items() if name not in lost},
            "failures": failures or {},
        } | context
        self.compute("report", out, {name: name for name in self.facts if name not in lost}, context)
        return out


def run_stages(root, write, **settings):
    """Every stage before the report, on the source that `write` puts in a folder."""
    source = root / "source"
    source.mkdir(parents=True)
    write(source)
    run = Run(root, {path.name: path for path in sorted(source.iterdir())}, Settings(**settings).resolved())
    (root / "download").mkdir()
    for name in list(STAGES)[1:-1]:
        run.facts[name] = run.compute(name, root / name)
    return run


def awkward(folder):
    """Awkward class names, one not in test and one not in train. The first test image is mislabelled."""
    (images, labels), (test, answers) = mnist.load(), mnist.load("t10k")
    test, answers = test[answers != 9][:150], answers[answers != 9][:150]
    answers[0], answers[1] = 3, 10
    names = np.array(AWKWARD_NAMES)
    np.savez(
        folder / "d.npz",
        x_train=images[:1000],
        y_train=names[labels[:1000]],
        x_test=test,
        y_test=names[answers],
    )


def kaggle(folder, sample=()):
    """Twenty labelled zeros and ones, and four test rows that show 0, 1, 1, 0."""
    images, labels = mnist.load()
    rows, pixels = np.flatnonzero(labels < 2), [f"pixel{place}" for place in range(784)]
    test = [np.flatnonzero(labels == label)[50 + place] for place, label in enumerate((0, 1, 1, 0))]
    tables = {
        "train": [["label", *pixels], *([labels[row], *images[row].flat] for row in rows[:20])],
        "test": [pixels, *(images[row].ravel() for row in test)],
    }
    if sample:
        tables["sample_submission"] = [["id", "digit"], *([each, 0] for each in sample)]
    for name, table in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows(table)


def many(folder):
    """Two hundred classes in colour: each digit in twenty inks."""
    images, labels = mnist.load()
    inks, generator = np.random.default_rng(0).uniform(0.1, 1, (20, 3)), np.random.default_rng(1)
    ink = generator.integers(20, size=1600)
    coloured = (images[:1600, ::2, ::2, None] * inks[ink, None, None]).astype(np.uint8)
    np.savez(folder / "d.npz", images=coloured, labels=20 * labels[:1600].astype(int) + ink)
