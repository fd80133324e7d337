"""`python -m benchmarks [PART...]` prints one JSON line a result. Run nothing else meanwhile."""

import json
from argparse import ArgumentParser
from importlib import import_module

PARTS = ("commands", "reading", "formats", "pca", "scale", "training")

parser = ArgumentParser(prog="make bench", description="Time digitflow beside its peers.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; default: all")
parts = parser.parse_args().parts or PARTS
if unknown := set(parts) - set(PARTS):
    parser.error(f"there is no part {unknown.pop()}")
for part in parts:
    for row in import_module(f".{part}", __package__).run():
        print(json.dumps({"part": part} | row), flush=True)
