"""Every setting of a run, as one model. It is also the flow's parameter form in the Prefect UI."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, Self

from pydantic import ConfigDict, Field, create_model, field_serializer, field_validator

from ..tasks.download.catalogue import CATALOGUE
from ..tasks.download.source import is_local
from ..tasks.errors import UsageError
from ..tasks.stage import Preset, Section
from ..tasks.store.location import store_location
from ..tasks.store.marker import MARKER
from ..tasks.urls import is_url, redact
from .dag import SECTIONS

# Only those of formats, so that scans.v1 and scans.v2 do not share a `latest`.
SUFFIXES = re.compile(r"(\.(tar|t?[gx]z|t?bz2?|gzip|zip|[ct]sv|txt|data?|parquet|np[yz]))+$", re.IGNORECASE)
RESERVED_NAMES = re.compile(rf"(con|prn|aux|nul|com\d|lpt\d)(\..*)?|readme\.md|{MARKER}", re.IGNORECASE)


class Train(Section):
    """Where the networks are trained."""

    unkeyed = frozenset({"pool", "threads", "patience"})

    pool: str | None = Field(
        default=None, description="The work pool that trains the networks. Empty trains here."
    )
    threads: int | None = Field(
        default=None, ge=1, description="CPU threads for training. By default, every core."
    )
    patience: float = Field(
        default=90,
        ge=5,
        description="Seconds to wait for a pool with no worker, or for a worker that went silent.",
    )


class Gate(Section):
    """Conditions that a run must meet to become `latest`."""

    unkeyed = frozenset({"model", "min_accuracy", "no_drop"})

    model: str = Field(default="cnn", description="The model that the gates judge.")
    min_accuracy: float | None = Field(default=None, ge=0, le=1, description="Fail a run that scores less.")
    no_drop: bool = Field(default=False, description="Fail a run that is significantly worse than `latest`.")


class Operate(Section):
    """Running unattended."""

    unkeyed = frozenset({"time_limit", "keep_runs", "ui_images"})

    time_limit: float | None = Field(default=None, gt=0, description="Seconds after which the run is failed.")
    keep_runs: int | None = Field(
        default=None,
        ge=1,
        description="Free this run's cache entries once its name has this many newer runs.",
    )
    ui_images: bool = Field(default=True, description="Send figures of the data to the Prefect UI.")


class Core(Section):
    model_config = ConfigDict(coerce_numbers_to_str=True, hide_input_in_errors=True)

    source: str = Field(
        default="mnist", min_length=1, description="A catalogue name, a URL, a file or a folder."
    )
    name: str | None = Field(
        default=None, description="The name that runs are kept under. By default, the source's."
    )
    store: str | None = Field(default=None, description="A folder or s3:// URL. By default, DIGITFLOW_STORE.")
    classes: tuple[str, ...] | None = Field(default=None, min_length=2, description="Use only these classes.")
    preset: Preset = Field(default="standard", description="How long and how well the networks are trained.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Seeds the training of the networks.")
    train: Train = Field(default_factory=Train)
    gate: Gate = Field(default_factory=Gate)
    operate: Operate = Field(default_factory=Operate)

    @field_validator("source", "store", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return str(value.absolute()) if isinstance(value, Path) else value

    @field_validator("name")
    @classmethod
    def _folder_name(cls, name: str | None) -> str | None:
        if name is not None and name != _as_name(name):
            raise ValueError(f"a name must be usable as a folder's on every system, such as {_as_name(name)}")
        return name

    @field_serializer("source", "store")
    def _without_secrets(self, value: str | None) -> str | None:
        return value and redact(value)

    def __repr__(self) -> str:
        return f"Settings({self.model_dump(mode='json', exclude_defaults=True)})"

    __str__ = __repr__

    @property
    def run_name(self) -> str:
        path = redact(self.source).partition("?")[0].replace("\\", "/")
        return self.name or _as_name(SUFFIXES.sub("", PurePosixPath(path).name))

    def sections(self) -> Iterator[tuple[str, Section]]:
        return ((name, value) for name, value in self if isinstance(value, Section))

    def resolved(self) -> dict[str, Any]:
        """JSON values by dotted name, with the preset filled in and no secrets."""
        values = flatten(self.model_dump(mode="json"))
        for name, section in self.sections():
            preset = section.presets.get(self.preset, {})
            left = {field: value for field, value in preset.items() if getattr(section, field) is None}
            # Validated like a value that the user gave, so that `4` and `4.0` make one key.
            filled = section.model_validate(left).model_dump(mode="json", include=set(left))
            values |= flatten({name: filled})
        return values

    def unkeyed_names(self) -> set[str]:
        return {f"{name}.{field}" for name, section in self.sections() for field in section.unkeyed}

    def paths(self) -> dict[str, Path]:
        """The settings that name something on this machine."""
        paths = {"source": Path(self.source)} if is_local(self.source) else {}
        if not is_url(store := store_location(self.store)):
            paths["store"] = Path(store)
        for name, section in self.sections():
            paths |= {f"{name}.{field}": value for field, value in section if isinstance(value, Path)}
        return paths

    def anchored(self) -> Self:
        """The same settings, meaning the same from any working folder."""
        absolute = {name: _absolute(path.expanduser()) for name, path in self.paths().items()}
        settings = self.changed({"store": store_location(self.store)} | absolute)
        _keep_apart(settings.source, str(settings.store), settings.run_name)
        return settings

    def changed(self, values: dict[str, Any]) -> Self:
        """A copy with these dotted settings replaced."""
        return self.model_validate(nest(self.given() | values))

    def given(self) -> dict[str, Any]:
        """The values that were set, by dotted name. The source keeps its secrets."""
        return flatten(self.model_dump(exclude_unset=True)) | {"source": self.source}

    def chosen(self) -> dict[str, Any]:
        """JSON values by dotted name, of those that are not the default, with no secrets."""
        return flatten(self.model_dump(mode="json", exclude_defaults=True))


def flatten(nested: dict[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in nested.items():
        inner = flatten(value) if isinstance(value, dict) else None
        flat |= {name: value} if inner is None else {f"{name}.{key}": each for key, each in inner.items()}
    return flat


def nest(flat: dict[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for name, value in flat.items():
        section, dot, field = name.partition(".")
        if dot:
            nested.setdefault(section, {})[field] = value
        else:
            nested[name] = value
    return nested


def _absolute(path: Path) -> Path:
    """A link stays a link: it names the run, and a schedule must see where it points each night."""
    return path.resolve() if ".." in path.parts else path.absolute()


def _keep_apart(source: str, store: str, name: str) -> None:
    def place(location: str) -> str | Path:
        return location.rstrip("/") if is_url(location) else Path(location).resolve()

    if source not in CATALOGUE and place(source) in (place(store), place(f"{place(store)}/{name}")):
        raise UsageError(
            f"The store {store} would write into the source, {source}. Keep the store in a folder of its own."
        )


def _as_name(text: str) -> str:
    name = re.sub(r"[^\w.-]+", "-", text)[:64].lstrip("._-").rstrip(".-") or "data"
    return f"data-{name}" if RESERVED_NAMES.fullmatch(name) else name


if TYPE_CHECKING:

    class Settings(Core):
        def __init__(self, **values: Any) -> None: ...

else:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", 'Field name "validate"')  # It hides a deprecated method.
        Settings = create_model(
            "Settings",
            __base__=Core,
            __module__=__name__,
            **{name: (section, Field(default_factory=section)) for name, section in SECTIONS.items()},
        )
