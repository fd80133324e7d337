"""digitflow schedule"""

from argparse import ArgumentParser, Namespace
from importlib import import_module

from ..server.errors import plain_errors
from . import options
from .launch import has_server
from .output import say


def add_arguments(parser: ArgumentParser) -> None:
    options.add_settings(parser)
    parser.add_argument("--cron", default="0 2 * * *", help="when to run; default: '0 2 * * *', nightly")
    parser.add_argument("--timezone", default="UTC", help="such as Europe/Paris; default: UTC")
    parser.add_argument("--remove", action="store_true", help="end this source's schedule, or --name's")


def main(arguments: Namespace) -> int:
    settings = options.settings_from(arguments)
    schedules = import_module("..schedules", __package__)
    when = schedules.timetable(arguments.cron, arguments.timezone)
    with plain_errors(), import_module("..server.connect", __package__).connected():
        if arguments.remove:
            schedules.remove(settings.run_name)
        else:
            schedules.add(settings, when)
    deployment = f"digitflow/{schedules.deployment_name(settings.run_name)}"
    if arguments.json:
        options.print_json({"deployment": deployment, "cron": None if arguments.remove else when.cron})
    elif arguments.remove:
        say(f"Removed {deployment}.")
    else:
        say(f"{deployment} runs at '{when.cron}' ({when.timezone}), into {settings.store}.")
        if not has_server():
            say("Schedules fire only while `digitflow up` is running.")
    return 0
