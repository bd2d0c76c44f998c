"""Tells this machine from every other, by name alone."""

from ipaddress import ip_address


def is_loopback(host: str | None) -> bool:
    """No name is looked up: its owner could point it elsewhere a moment later."""
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False
