"""What the names of files, folders, arrays and columns say."""

import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

_SPLITS = {
    **dict.fromkeys(("train", "training", "trainset", "traindata", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "eval", "valset", "validset"), "valid"),
    **dict.fromkeys(("test", "testing", "testset", "testdata", "t10k"), "test"),
    **dict.fromkeys(("unlabelled", "unlabeled"), "unlabelled"),
    ".tra": "train",
    ".tes": "test",
}
_LABEL_WORDS = {"label", "labels", "class", "classes", "target", "targets", "category", "digit"}
_LONE_LABEL_WORDS = {"y", "character", "letter", "emotion", "lbl"}
_ID_WORDS = {"id", "imageid", "index", "idx", "file", "filename", "fname", "path", "filepath"}
_WORD = re.compile(r"t10k|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_a-zA-Z]+")
_SUFFIX = re.compile(r"\.[a-z]+")
_JOINED = re.compile(r"(?<![a-z])([xy])(?=train|val|test)")


def words(name: str) -> list[str]:
    """`mnistTrain_01.csv` has mnist, train, 01 and csv."""
    return [word.lower() for word in _WORD.findall(_JOINED.sub(r"\1_", name))]


def split_named(name: str) -> str | None:
    """The split that one name stands for. `train_test` stands for none."""
    named = {_SPLITS[word] for word in (*words(name), *_SUFFIX.findall(name)) if word in _SPLITS}
    if "unlabelled" in named:
        return "unlabelled"
    return named.pop() if len(named) == 1 else None


def split_of(path: str) -> str | None:
    """From the file's name, else from the nearest folder that names a split."""
    return next(filter(None, map(split_named, reversed(path.split("/")))), None)


def common_start(names: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """The letters that some names all begin with, or the folders that some paths do."""
    shared = takewhile(lambda items: len(set(items)) == 1, zip(*names, strict=False))
    return tuple(items[0] for items in shared)


def is_emnist(path: str) -> bool:
    return "emnist" in words(path.rpartition("/")[2])


def label_rank(name: str) -> int:
    """How surely a column of this name is the label, from 0 to 3."""
    found = words(name)
    if found in (["label"], ["labels"]):
        return 3
    if len(found) == 1 and found[0] in _LABEL_WORDS | _LONE_LABEL_WORDS:
        return 2
    return int(bool(_LABEL_WORDS.intersection(found)))


def is_id_name(name: str) -> bool:
    found = words(name)
    if found[:1] == ["unnamed"]:
        return len(found) == 1 or found[1] == "0"
    return bool(_ID_WORDS.intersection(found)) and not label_rank(name)


def split_in_cell(column: str, cell: object) -> str | None:
    """Cells such as `PublicTest` name a split. So does `True` in fastai's column `is_valid`."""
    if words(column) == ["is", "valid"]:
        return {"true": "valid", "1": "valid", "false": "train", "0": "train"}.get(
            str(cell).lower().removesuffix(".0")
        )
    return split_named(str(cell))
