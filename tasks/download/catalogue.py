"""The data sets that can be named instead of a path or a URL."""

from dataclasses import dataclass
from pathlib import Path

EMBEDDED = Path(__file__).parent / "data" / "mnist.tgz"
MNIST_CREDIT = "MNIST, by Yann LeCun, Corinna Cortes and Christopher J. C. Burges (CC BY-SA 3.0)"
IDX_FILES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)


@dataclass(frozen=True)
class Link:
    url: str
    checksum: str | None = None
    size: int | None = None
    hashed_bytes: int | None = None
    """How much of the file the checksum covers, if not all of it."""


@dataclass(frozen=True)
class Listing:
    credit: str
    links: tuple[Link, ...] = ()
    """None for the embedded set."""


def _idx_links(base: str, *md5s: str) -> tuple[Link, ...]:
    return tuple(Link(base + name, f"md5:{md5}") for name, md5 in zip(IDX_FILES, md5s, strict=True))


CATALOGUE = {
    "mnist": Listing(MNIST_CREDIT),
    "mnist-sample": Listing(
        f"fastai's sample of {MNIST_CREDIT}",
        (
            Link(
                "https://s3.amazonaws.com/fast-ai-sample/mnist_sample.tgz",
                "md5:2dbc7ec6f9259b583af0072c55816a88",
                size=3_214_948,
                hashed_bytes=1_048_576,
            ),
        ),
    ),
    "fashion-mnist": Listing(
        "Fashion-MNIST, by Zalando Research (MIT licence)",
        _idx_links(
            "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
            "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "25c81989df183df01b3e8a0aad5dffbe",
            "bef4ecab320f06d8554ea6380940ec79",
            "bb300cfdad3c16e7a12a480ee83cd310",
        ),
    ),
    "kmnist": Listing(
        "Kuzushiji-MNIST, by the Center for Open Data in the Humanities (CC BY-SA 4.0)",
        _idx_links(
            "http://codh.rois.ac.jp/kmnist/dataset/kmnist/",
            "bdb82020997e1d708af4cf47b453dcf7",
            "e144d726b3acfaa3e44228e80efcd344",
            "5c965bf0a639b31b8f53240b1b52f4d7",
            "7320c461ea6c1c855c0b718fb2a4b134",
        ),
    ),
}
