"""The addresses whose pages may open a socket, as Bokeh's allow-list spells them."""

from collections.abc import Iterable
from urllib.parse import urlsplit

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def allowed_origins(address: str, port: int, others: Iterable[str]) -> list[str]:
    """Loopback names are allowed on any port, since a container or a tunnel may publish another than the server's."""
    return [*(f"{host}:*" for host in _LOOPBACK), f"{address}:{port}", *map(_pattern, others)]


def _pattern(origin: str) -> str:
    """A browser leaves out its scheme's own port, 80 or 443, and Bokeh reads a missing port as 80."""
    if origin == "*":
        return origin
    try:
        parts = urlsplit(origin if "://" in origin else f"//{origin}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host:
        raise ValueError(f"--origin cannot be “{origin}”. Give the name in the browser's address, as NAME:PORT.")
    return f"{f'[{host}]' if ':' in host else host}:{80 if port in (None, 443) else port}"
