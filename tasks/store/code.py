"""What code a computation runs: the project modules that it imports, and the libraries that those do."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any

from ..errors import DigitflowError
from .digests import read_memo, write_memo

PACKAGE = __name__.removesuffix(".store.code")
ROOT = Path(__file__).parents[1]
TEMPLATES = (".html", ".css")
DISTRIBUTIONS = {"PIL": "pillow"}
# These check settings and take locks. No result depends on their release.
BYSTANDERS = {"pydantic", "filelock"}


def _read_sources() -> dict[str, bytes]:
    # Hidden files are not code. An editor's lock, such as `.#fit.py`, cannot even be read.
    paths = (path for path in ROOT.rglob("[!.]*") if path.suffix in (".py", *TEMPLATES))
    return {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}


# Keys describe the code as it was when this process began, since that is the code which it has imported.
SOURCES = _read_sources()


@dataclass(frozen=True)
class Code:
    files: dict[str, str]
    libraries: dict[str, str]


class CodeIndex:
    """Parsing is most of the cost of a plan, so each file's outline is kept in a memo."""

    def __init__(self, memo: Path) -> None:
        self._memo = memo
        self._outlines = read_memo(memo)

    def trace(self, computation: Iterable[str]) -> Code:
        files: dict[str, str] = {}
        libraries: set[str] = set()
        known = len(self._outlines)
        pending = [name.partition(":")[0] for name in computation]
        while pending:
            module = pending.pop()
            if not f"{module}.".startswith(f"{PACKAGE}."):
                libraries.add(module.partition(".")[0])
                continue
            if module != PACKAGE:
                pending.append(module.rpartition(".")[0])
            if (file := _file_of(module)) and file not in files:
                files[file], imports = self._outline(file)
                pending += imports
        folders = {file.rpartition("/")[0] for file in files}
        for file, text in SOURCES.items():
            if file.endswith(TEMPLATES) and file.rpartition("/")[0] in folders:
                files[file] = _short(text.replace(b"\r\n", b"\n"))
        if len(self._outlines) > known:
            write_memo(self._memo, dict(self._outlines))
        names = sorted(libraries - sys.stdlib_module_names - BYSTANDERS)
        return Code(dict(sorted(files.items())), dict(map(_release, names)))

    def _outline(self, file: str) -> tuple[str, list[str]]:
        name = f"{file} {_short(SOURCES[file] + _parser())}"
        if name not in self._outlines:
            self._outlines[name] = _parse(file, SOURCES[file])
        return self._outlines[name]


def load(computation: Iterable[str]) -> list[Callable[..., Any]]:
    named = (name.partition(":") for name in computation)
    return [getattr(import_module(module), function) for module, _, function in named]


def check_unedited(files: Mapping[str, str]) -> None:
    """Refuse to go on if a file was edited after its key was taken: either version might be running."""
    for file in files:
        text = (ROOT / file).read_bytes()
        if text != SOURCES[file] and (not file.endswith(".py") or _parse(file, text)[0] != files[file]):
            raise DigitflowError(f"tasks/{file} was edited after this process started. Start it again.")


def _file_of(module: str) -> str | None:
    parts = module.removeprefix(PACKAGE).split(".")[1:]
    candidates = ("/".join([*parts, "__init__.py"]), "/".join(parts) + ".py")
    return next((file for file in candidates if file in SOURCES), None)


def _parse(file: str, text: bytes) -> tuple[str, list[str]]:
    """The digest of a module less its comments, docstrings and layout, and all that it may import."""
    tree = ast.parse(text, file)
    package = [PACKAGE, *file.split("/")[:-1]]
    imports: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parents = package[: len(package) + 1 - node.level] if node.level else []
            base = ".".join(filter(None, [*parents, node.module]))
            imports += [f"{base}.{alias.name}" for alias in node.names]
    return _short(repr(_essence(tree)).encode()), imports


def _essence(node: Any) -> Any:
    """A syntax tree as plain values. Unlike `ast.dump`, it is the same in every Python release."""
    if isinstance(node, list):
        return [_essence(item) for item in node if not _is_idle(item)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    fields = [(name, value) for name, value in ast.iter_fields(node) if value is not None and value != []]
    return [type(node).__name__, *((name, _essence(value)) for name, value in fields)]


def _is_idle(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _parser() -> bytes:
    return SOURCES["store/code.py"]


def _short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@cache
def _release(module: str) -> tuple[str, str]:
    """A library's name and release, less any suffix such as `+cpu`."""
    name = DISTRIBUTIONS.get(module, module)
    if name not in _installed():
        name = metadata.packages_distributions().get(module, [name])[0]
    if release := _installed().get(name):
        return name, release.partition("+")[0]
    try:
        return name, metadata.version(name).partition("+")[0]
    except metadata.PackageNotFoundError:
        return name, "not installed"


@cache
def _installed() -> dict[str, str]:
    """Releases from the names of the metadata folders, which is far quicker than reading each one."""
    folders = (folder for entry in reversed(sys.path) for folder in Path(entry).glob("*-*.dist-info"))
    return dict(folder.stem.lower().split("-", 1) for folder in folders)
