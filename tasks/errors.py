"""Failures that a user can act on. They are shown as their message alone, with no traceback."""

import errno
from collections.abc import Collection
from difflib import get_close_matches


class DigitflowError(Exception):
    """Says what is wrong, where, and how to mend it."""


class UsageError(DigitflowError):
    """The request itself is wrong: an unknown setting, stage or run."""


class TransientError(DigitflowError):
    """A fault that may pass, so the stage is worth trying again."""


class RejectedError(DigitflowError):
    """The stage refused its input. What it wrote explains why, and is kept outside the cache."""


class StoppedError(DigitflowError):
    """The run was interrupted or cancelled."""


def describe(error: BaseException) -> str:
    if isinstance(error, DigitflowError):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, perhaps with `digitflow gc`, and run it again."
    return f"{type(error).__name__}: {error}"


def nearest(wrong: str, choices: Collection[str]) -> str:
    """A sentence that offers the likeliest choice, or all of them."""
    near = get_close_matches(wrong, choices, n=1, cutoff=0.6 if len(choices) < 25 else 0)
    return f"Did you mean {near[0]}?" if near else f"The choices are {', '.join(choices)}."
