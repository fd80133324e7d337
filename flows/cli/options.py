"""The arguments that several commands share, and the settings that they spell."""

import json
import sys
import tomllib
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from ...tasks.download.catalogue import CATALOGUE
from ...tasks.download.source import check_source, is_local
from ...tasks.errors import UsageError, nearest
from ...tasks.stage import Preset, Section
from ...tasks.urls import is_url, reveal
from ..settings import Settings, flatten, nest

FLAGS = ("source", "classes", "preset", "seed", "name", "store")


def _fields() -> dict[str, FieldInfo]:
    fields: dict[str, FieldInfo] = {}
    for name, field in Settings.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            fields |= {f"{name}.{inner}": each for inner, each in field.annotation.model_fields.items()}
        else:
            fields[name] = field
    return fields


FIELDS = _fields()


def add_store(parser: ArgumentParser) -> None:
    parser.add_argument("--store", metavar="DIR_OR_URL", help="default: DIGITFLOW_STORE, else ./artifacts")
    parser.add_argument("--json", action="store_true", help="print the result as JSON, and nothing else")


def add_settings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", help=f"a file, a folder, a URL, or one of {', '.join(CATALOGUE)}"
    )
    parser.add_argument("--classes", metavar="A,B", help="use only these classes")
    parser.add_argument("--preset", choices=get_args(Preset), help="default: standard")
    parser.add_argument("--seed", metavar="N", help="seeds the training of the networks")
    parser.add_argument(
        "--config", metavar="FILE.toml", type=Path, help="settings; the other options override it"
    )
    parser.add_argument("--name", help="the name that runs are kept under; default: the source's")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="any setting below")
    add_store(parser)
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "settings:\n" + "\n".join(
        f"  {name:<22}{field.description}" for name, field in FIELDS.items() if name not in FLAGS
    )


def add_stages(parser: ArgumentParser) -> None:
    each = {"action": "append", "default": [], "metavar": "STAGE"}
    parser.add_argument("--until", help="run only this stage and what it needs", **each)
    parser.add_argument("--refresh", help="compute this stage even if it is cached", **each)


def settings_from(arguments: Namespace) -> Settings:
    typed = {flag: value for flag in FLAGS if (value := getattr(arguments, flag)) is not None}
    if "source" in typed:
        typed["source"] = _unambiguous(typed["source"])
    typed |= dict(map(split_assignment, arguments.set))
    values = _read_config(arguments.config) if arguments.config else {}
    return build_settings(values | {name: from_text(name, text) for name, text in typed.items()})


def build_settings(values: dict[str, Any]) -> Settings:
    for name in values:
        _field(name)
    try:
        settings = Settings.model_validate(nest(values)).anchored()
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"][: 1 if problem["loc"][0] in FIELDS else 2]))
        given = "" if name in ("source", "store") or name not in values else f" cannot be {values[name]!r}"
        raise UsageError(f"{name}{given}: {problem['msg'].removeprefix('Value error, ')}.") from None
    check_source(reveal(settings.source))
    return settings


def split_assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"--set takes KEY=VALUE, such as cnn.epochs=3, not {text}.")
    return name.strip(), value


def from_text(name: str, text: str) -> Any:
    """Pydantic converts text to each field's type. An empty value gives a field its default."""
    kind = _field(name).annotation
    if not text:
        return _field(name).default
    is_sequence = any(get_origin(each) in (list, tuple) for each in (kind, *get_args(kind)))
    return [part.strip() for part in text.split(",")] if is_sequence else text


def print_json(value: Any) -> None:
    json.dump(value, sys.stdout, indent=2, default=vars)
    print(flush=True)


def _field(name: str) -> FieldInfo:
    if name not in FIELDS:
        raise UsageError(f"There is no setting {name}. {nearest(name, FIELDS)}")
    return FIELDS[name]


def _unambiguous(source: str) -> str:
    if not source:
        raise UsageError("The source is empty. Name a file, a folder or a URL, or leave it out for mnist.")
    if source in CATALOGUE and Path(source).exists():
        raise UsageError(f"{source} is both here and in the catalogue. Say ./{source} or catalogue:{source}.")
    return source.removeprefix("catalogue:")


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = flatten(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path}: {error}") from None
    for name, value in values.items():  # A path in the file is relative to the file.
        names_file = name == "store" or Path in get_args(_field(name).annotation)
        if isinstance(value, str) and (
            is_local(value) if name == "source" else names_file and not is_url(value)
        ):
            values[name] = path.parent / Path(value).expanduser()
    return values
