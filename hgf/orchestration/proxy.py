"""Keep calls to a Prefect server on this machine away from the user's web proxy."""

import os
from urllib.parse import urlsplit
from urllib.request import getproxies

from hgf.origin_guard import LOOPBACK


def bypass_proxy_for(url: str) -> None:
    """If `url` is on loopback, have this process and its children reach it directly.

    Prefect's clients send even loopback calls to a proxy, and heed only `no_proxy`.
    """
    host = urlsplit(url).hostname
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if host not in LOOPBACK or not proxies or exempt == "*":
        return
    os.environ["no_proxy"] = f"{exempt},{host}" if exempt else str(host)
    # On Windows and macOS, one such variable hides the system's proxies, which downloads need.
    for scheme, address in proxies.items():
        os.environ[f"{scheme}_proxy"] = address
