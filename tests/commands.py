"""Running digitflow as its users do."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

COMMAND = Path(sys.executable).with_name("digitflow")
PATIENCE = 240


def start(*arguments, env=None, command=COMMAND, **options):
    return subprocess.Popen(
        [command, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"} | options,
    )


def finish(process):
    try:
        stdout, stderr = process.communicate(timeout=PATIENCE)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def digitflow(*arguments, **options):
    return finish(start(*arguments, **options))


def parsed(process, code=0):
    """What a command printed under --json."""
    assert process.returncode == code, process.stderr
    assert "Traceback" not in process.stderr
    return json.loads(process.stdout)


def having(result, *states):
    """The names of the stages in any of these states."""
    return {name for name, stage in result["stages"].items() if stage["state"] in states}


def until(condition, what="the condition"):
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


def python(*arguments, path=(), env=None, **options):
    env = (env or {}) | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    return finish(start(*arguments, command=sys.executable, env=env, **options))
