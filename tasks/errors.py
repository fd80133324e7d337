"""Failures that a user can act on. They are shown as their message alone, with no traceback."""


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
