"""Reports made by calling the DAG's computations in order, with neither Prefect nor a store."""

from dataclasses import dataclass, field
from pathlib import Path

from digitflow.flows.dag import MODELS, STAGES
from digitflow.flows.settings import Settings
from digitflow.tasks.job import Job
from digitflow.tasks.store.code import load


@dataclass
class Run:
    root: Path
    source: dict
    settings: dict
    facts: dict = field(default_factory=dict)

    def compute(self, name, out, inputs=None, context=None):
        stage = STAGES[name]
        inputs = {role: self.root / earlier for role, earlier in (inputs or stage.inputs).items()}
        job = Job(out, self.settings, inputs, self.source, context or {}, self.root / "checkpoints" / name)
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
            "name": "digits",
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
        inputs = {name: name for name in STAGES["report"].inputs if name not in lost}
        job = Job(out, {}, {name: self.root / name for name in inputs}, context=context)
        out.mkdir(parents=True)
        load(STAGES["report"].computation)[0](job)
        return out


def run_stages(root, source, **settings):
    """Every stage before the report, on a source folder."""
    files = {path.relative_to(source).as_posix(): path for path in sorted(source.rglob("*")) if path.is_file()}
    run = Run(root, files, Settings(**settings).resolved())
    for name in list(STAGES)[1:-1]:
        run.facts[name] = run.compute(name, root / name)
    return run
