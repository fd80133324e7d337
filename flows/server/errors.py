"""A failure of the user's own Prefect server, as a message that names it."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...tasks.errors import DigitflowError
from ...tasks.urls import redact
from .home import users_api_url


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        from_client = type(error).__module__.startswith(("httpx", "prefect"))
        if (from_client or "Failed to reach API" in str(error)) and (url := users_api_url()):
            raise DigitflowError(
                f"Your Prefect settings name the server {redact(url)}, and it cannot be used: {error}"
            ) from None
        raise
