"""Prefect's client would send its requests to loopback, password and all, through the user's web proxy."""

import os
from urllib.request import getproxies

LOOPBACK = "127.0.0.1"


def bypass_proxy() -> None:
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if proxies and not {LOOPBACK, "*"} & set(exempt.split(",")):
        # Setting one variable hides the proxies in macOS's and Windows's own settings, so set them all.
        proxies["no"] = f"{exempt},{LOOPBACK}".lstrip(",")
        os.environ.update({f"{scheme}_proxy": value for scheme, value in proxies.items()})
