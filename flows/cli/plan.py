"""digitflow plan"""

from argparse import ArgumentParser, Namespace

from ...tasks.store.location import open_store
from ..pipeline import Pipeline
from . import options
from .output import say_table


def add_arguments(parser: ArgumentParser) -> None:
    options.add_settings(parser)
    options.add_stages(parser)


def main(arguments: Namespace) -> int:
    settings = options.settings_from(arguments)
    verdicts = Pipeline(open_store(settings.store), settings, arguments.until, arguments.refresh).plan()
    if arguments.json:
        options.print_json({"stages": verdicts})
    else:
        say_table([(name, each.state, "" if each.dir else each.reason) for name, each in verdicts.items()])
    return 0
