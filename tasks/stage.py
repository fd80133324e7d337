"""How a stage is declared. Declarations import nothing heavy, so that planning a run is quick."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict

Preset = Literal["quick", "standard", "best", "classic"]

TRAINING_FILES = ("dataset.json", "train.*.npy")


class Section(BaseModel):
    """A group of settings, such as `cnn`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    """For each preset, the values of the fields that are left at None."""

    unkeyed: ClassVar[frozenset[str]] = frozenset()
    """Fields that say where or how fast a result is computed, and so are no part of its cache key."""


@dataclass(frozen=True)
class Stage:
    name: str

    computation: tuple[str, ...]
    """`module:function` names. The first is called with the `Job` and then the others, on a miss only."""

    settings: tuple[str, ...] = ()
    """The settings that it uses: whole sections (`cnn`) or single values (`seed`, `data.size`)."""

    reads: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Patterns of the files that it reads from an input, where that is not all of them."""

    publishes: Mapping[str, str] = field(default_factory=dict)
    """Patterns of the files that go to a run's results, each with its folder there."""

    on_worker: bool = False
    """Whether `train.pool` sends it to another worker."""

    inputs: Mapping[str, str] = field(default_factory=dict)
    """The stage behind each of `Job.inputs`. The DAG sets it, through `after`."""

    def after(self, *stages: "Stage", **renamed: "Stage") -> Self:
        named = {stage.name: stage for stage in stages} | renamed
        return replace(self, inputs={role: stage.name for role, stage in named.items()})


@dataclass(frozen=True)
class Model:
    """A branch of the DAG. Its package holds `fit.run`, `predict.load` and `render.run`."""

    name: str
    title: str
    package: str
    section: type[Section] | None = None
    shared_settings: tuple[str, ...] = ()
    on_worker: bool = False

    @property
    def loader(self) -> str:
        return f"{self.package}.predict:load"

    @property
    def fit(self) -> Stage:
        return Stage(
            self.package.rpartition(".")[2],
            (f"{self.package}.fit:run",),
            settings=(self.name, *self.shared_settings),
            reads={"stack": TRAINING_FILES},
            publishes={"model.*": f"models/{self.name}"},
            on_worker=self.on_worker,
        )

    @property
    def render(self) -> Stage:
        return Stage(
            f"render_{self.name}",
            (f"{self.package}.render:run",),
            reads={"stack": TRAINING_FILES},
            publishes={"*.png": f"figures/{self.name}"},
        )
