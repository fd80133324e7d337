"""What the names of files, folders, arrays and columns say."""

import re
from collections.abc import Iterable

_SPLITS = {
    **dict.fromkeys(("train", "training", "trainset", "traindata", "trainval"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev", "valset", "validset"), "valid"),
    **dict.fromkeys(("test", "testing", "testset", "testdata", "t10k"), "test"),
    **dict.fromkeys(("unlabelled", "unlabeled"), "unlabelled"),
}
_WORD = re.compile(r"t10k|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_a-zA-Z]+")
_JOINED = re.compile(r"(?<![a-z])([xy])(?=train|val|test)")


def words(name: str) -> list[str]:
    """`mnistTrain_01.csv` has mnist, train, 01 and csv."""
    return [word.lower() for word in _WORD.findall(_JOINED.sub(r"\1_", name))]


def split_named(name: str) -> str | None:
    """The split that one name stands for. `train_test` stands for none."""
    named = {_SPLITS[word] for word in words(name) if word in _SPLITS}
    if "unlabelled" in named:
        return "unlabelled"
    return named.pop() if len(named) == 1 else None


def split_of(path: str) -> str | None:
    """From the file's name, else from the nearest folder that names a split."""
    return next(filter(None, map(split_named, reversed(path.split("/")))), None)


def without(name: str, dropped: Iterable[str] = ()) -> tuple[str, ...]:
    """A name's words, less some."""
    dropped = set(dropped)
    return tuple(word for word in words(name) if word not in dropped)


def is_emnist(path: str) -> bool:
    return "emnist" in words(path.rpartition("/")[2])
