"""Writes images in the formats that users have, and takes them through untar, read, validate and stack."""

import gzip
import io
import json
import struct
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image

import mnist
from digitflow.flows.dag import STAGES
from digitflow.flows.settings import Settings, nest
from digitflow.tasks.dataset import load_schema, load_split
from digitflow.tasks.job import Job
from digitflow.tasks.spool import read_blocks
from digitflow.tasks.store.code import load

IDX_CODES = {"u1": 0x08, "i1": 0x09, "i2": 0x0B, "i4": 0x0C, "f4": 0x0D, "f8": 0x0E}


def digits(count=40, start=0):
    images, labels = mnist.load()
    return images[start : start + count].copy(), labels[start : start + count].copy()


def texts(labels):
    return list(map(str, labels))


def idx(array):
    kind = array.dtype.str[1:]
    header = struct.pack(f">HBB{array.ndim}I", 0, IDX_CODES[kind], array.ndim, *array.shape)
    return header + array.astype(f">{kind}").tobytes()


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(buffer, kind, **options)
    return buffer.getvalue()


def class_folders(images, labels, prefix=""):
    return {f"{prefix}{label}/{row}.png": encoded(images[row]) for row, label in enumerate(labels)}


def csv(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def kaggle_rows(images, labels=None):
    """A header and then the rows, as lists that a test may change."""
    rows = [[f"pixel{place}" for place in range(images[0].size)], *images.reshape(len(images), -1).tolist()]
    return (
        rows
        if labels is None
        else [[label, *row] for label, row in zip(["label", *labels], rows, strict=True)]
    )


def npz(**arrays):
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **arrays)
    return buffer.getvalue()


def parquet(table, **options):
    buffer = io.BytesIO()
    pq.write_table(table, buffer, **options)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    """A value that is a `TarInfo`, such as a link, is added as it is."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            entry = content if isinstance(content, tarfile.TarInfo) else tarfile.TarInfo()
            entry.name = name
            if entry is not content:
                entry.size = len(_bytes(content))
            archive.addfile(entry, io.BytesIO(_bytes(content)) if entry.size else None)
    return buffer.getvalue()


def gzipped(content):
    return gzip.compress(_bytes(content), 1)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_bytes(content))
    return folder


@dataclass
class Prepared:
    """The folders of the stages that ran."""

    root: Path

    def json(self, name):
        return json.loads((self.root / name).read_bytes())

    @property
    def facts(self):
        return pq.read_table(self.root / "read" / "facts.parquet").to_pydict()

    @property
    def pixels(self):
        """As they were read, without a channel axis if they are grey."""
        images = np.concatenate([images for _, images in read_blocks(self.root / "read")])
        return images[..., 0] if images.shape[-1] == 1 else images

    @property
    def understood(self):
        return "\n".join(self.json("read/reading.json")["understood"])

    @property
    def warnings(self):
        return "\n".join(self.json("validate/validation.json")["warnings"])

    @property
    def summary(self):
        return self.json("stack/summary.json")

    @property
    def schema(self):
        return load_schema(self.root / "stack")

    def split(self, name):
        return load_split(self.root / "stack", name)

    def assert_holds(self, images, labels):
        np.testing.assert_array_equal(self.pixels, images)
        assert self.facts["label"] == texts(labels)
        assert not any(self.facts["fault"])


def prepare(folder, files, /, until="stack", settings=None, **data):
    """Writes the files and runs the stages in a new folder under `folder`. Keywords are `data` settings."""
    root = Path(tempfile.mkdtemp(dir=folder))
    write(root / "source", files)
    return run_stages(root, {name: root / "source" / name for name in files}, until, settings, **data)


def run_stages(root, source, until="stack", settings=None, **data):
    values = Settings(
        **nest((settings or {}) | {f"data.{name}": value for name, value in data.items()})
    ).resolved()
    names = ["untar", "read", "validate", "stack"]
    for name in names[: names.index(until) + 1]:
        stage = STAGES[name]
        used = {key: value for key, value in values.items() if {key, key.split(".")[0]} & set(stage.settings)}
        (root / name).mkdir()
        load(stage.computation)[0](
            Job(root / name, used, {role: root / role for role in stage.inputs}, source)
        )
    return Prepared(root)


def read(folder, files, /, **data):
    return prepare(folder, files, "read", **data)


def _bytes(content):
    return content.encode() if isinstance(content, str) else content
