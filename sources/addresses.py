"""Which URLs and network addresses may be fetched."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx

from ..utils.errors import SourceError

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Reserved for protocols, but counted as global by older releases of Python.
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        carried = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(carried)) if carried else ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


def web_url(text: str) -> httpx.URL:
    """Raises `SourceError` unless it is an http or https URL with a host and no credentials."""
    try:
        url = httpx.URL(text)
        valid = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError) as error:
        raise SourceError("A URL is malformed. Write it as https://host/path.") from error
    if url.userinfo:
        raise SourceError(
            f"The URL at {url.host} has a user name or password in it. Save the page as a file."
        )
    if not valid:
        raise SourceError(f"{text[:200]!r} is not a web address. Write it as https://host/path.")
    return url


def resolve(url: httpx.URL, *, allow_private: bool) -> list[str]:
    """The host's addresses, every one of them checked."""
    try:
        found = socket.getaddrinfo(url.raw_host.decode(), url.port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise SourceError(f"{url.host} was not found. Check the address and the connection.") from error
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    if not allow_private and not all(map(is_public, addresses)):
        raise SourceError(f"{url.host} is a private address. Set SEGUE_ALLOW_PRIVATE_URLS=true to read it.")
    return addresses
