"""Tells whether a host name means this machine."""

from ipaddress import ip_address


def is_loopback(host: str | None) -> bool:
    """Whether a host is localhost or a loopback address.

    No name is looked up, since its owner could point it elsewhere a moment later.
    """
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
