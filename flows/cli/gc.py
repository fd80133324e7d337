"""digitflow gc"""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Mapping
from datetime import timedelta

from ...tasks.errors import UsageError
from ...tasks.store.location import open_store
from ...tasks.store.marker import MARKER
from ..retention import collect
from . import options
from .output import say, say_table, size_text

SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
BYTES = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "tb": 10**12}
DEFAULT_AGE = timedelta(days=30)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--older-than",
        type=lambda text: timedelta(seconds=_quantity(text, SECONDS)),
        metavar="AGE",
        help="keep the cache of younger runs, such as 12h or 7d; default: 30d unless a size is given",
    )
    parser.add_argument(
        "--max-size",
        type=lambda text: int(_quantity(text, BYTES)),
        metavar="SIZE",
        help="keep the cache of the newest runs that fit in this, such as 10GB",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would be freed, and free nothing")
    options.add_store(parser)


def main(arguments: Namespace) -> int:
    store = open_store(arguments.store)
    if store.read(MARKER) is None:
        raise UsageError(f"{store.location} is not a digitflow store.")
    unlimited = arguments.older_than is None and arguments.max_size is None
    freed = collect(
        store, DEFAULT_AGE if unlimited else arguments.older_than, arguments.max_size, arguments.dry_run
    )
    total = sum(freed.sizes.values())
    if arguments.json:
        options.print_json({"freed_bytes": total, "kept_bytes": freed.kept_bytes, "entries": freed.sizes})
        return 0
    if arguments.dry_run:
        say_table([(address, size_text(size)) for address, size in sorted(freed.sizes.items())])
    verb = "Would free" if arguments.dry_run else "Freed"
    say(f"{verb} {size_text(total)} in {len(freed.sizes)} entries, leaving {size_text(freed.kept_bytes)}.")
    return 0


def _quantity(text: str, units: Mapping[str, int]) -> float:
    match = re.fullmatch(r"(\d+\.?\d*)\s*([a-z]*)", text.lower())
    if not match or (match[2] not in units and float(match[1])):
        raise ArgumentTypeError(f"give a number and one of the units {', '.join(units)}")
    return float(match[1]) * units.get(match[2], 0)
