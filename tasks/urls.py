"""URLs, and keeping their secrets out of everything that is shown or stored."""

import os
import re

from .errors import UsageError

HIDDEN = "***"
SECRET_VARIABLE = "DIGITFLOW_SOURCE_URL"


def is_url(text: str) -> bool:
    return re.match(r"[a-z][a-z0-9+.-]+://", text, re.IGNORECASE) is not None


def redact(text: str) -> str:
    """A URL without its credentials and query. Anything else is left as it is."""
    if not is_url(text):
        return text
    address, mark, _ = text.partition("?")
    # A secret key may hold a slash, so credentials that have a colon run to the last @.
    address = re.sub(r"://(?:[^/]*:(?!\d+/).*|[^/]*)@", f"://{HIDDEN}@", address, count=1)
    return address + (f"?{HIDDEN}" if mark else "")


def reveal(text: str) -> str:
    """The whole of a URL that was stored redacted, taken from the environment."""
    if not is_url(text) or HIDDEN not in text:
        return text
    whole = os.environ.get(SECRET_VARIABLE, "")
    if redact(whole) != text:
        raise UsageError(
            f"The secret part of {text} is never stored. Put the whole URL in {SECRET_VARIABLE}."
        )
    return whole
