"""Reading a URL, within limits on time, redirects, size and where it may lead."""

import ssl
import zlib
from contextlib import closing
from functools import cache
from pathlib import PurePosixPath

import httpx

from ..utils.errors import SourceError
from .addresses import resolve, web_url
from .deadline import within
from .protocol import Document
from .readers import MAX_BYTES, parse

MAX_SECONDS = 30
CONNECT_SECONDS = 8
MAX_REDIRECTS = 5

_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Segue)", "Accept-Encoding": "gzip"}
# Servers send these whatever the page holds, so its encoding is detected instead.
_DEFAULT_CHARSETS = {"iso-8859-1", "us-ascii"}
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/markdown": ".md",
    "application/pdf": ".pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
}


def read_url(source: str, *, allow_private: bool) -> Document:
    url = web_url(source)
    timeout = httpx.Timeout(MAX_SECONDS, connect=CONNECT_SECONDS)
    # No proxy, which would look the name up again, and no reuse of one host's connection for another.
    transport = httpx.HTTPTransport(verify=_certificates(), limits=httpx.Limits(max_keepalive_connections=0))
    try:
        with closing(transport):
            response, body = within(
                MAX_SECONDS, url.host, lambda: _follow(transport, url, timeout, allow_private)
            )
    except (httpx.HTTPError, httpx.InvalidURL, zlib.error) as error:
        cause = str(error) or type(error).__name__
        raise SourceError(
            f"{url.host} could not be read ({cause}). Check the address, or try later."
        ) from error
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind.startswith(("image/", "audio/", "video/", "font/")):
        raise SourceError(f"The address at {url.host} is not a document ({kind}).")
    charset = None if response.charset_encoding in _DEFAULT_CHARSETS else response.charset_encoding
    path = PurePosixPath(response.url.path)
    suffix = _SUFFIXES.get(kind) or path.suffix.lower() or ("" if kind else ".html")
    return parse(body, source=source, name=path.name or url.host, suffix=suffix, charset=charset)


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _follow(
    transport: httpx.HTTPTransport, url: httpx.URL, timeout: httpx.Timeout, allow_private: bool
) -> tuple[httpx.Response, bytes]:
    for _ in range(MAX_REDIRECTS + 1):
        addresses = resolve(url, allow_private=allow_private)
        with closing(_get(transport, url, addresses, timeout)) as response:
            if response.has_redirect_location:
                url = web_url(str(url.join(response.headers["location"])))
            elif response.is_success:
                return response, _body(response, url.host)
            else:
                status = f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
                raise SourceError(f"{url.host} answered {status}. If a browser opens it, save it as a file.")
    raise SourceError(f"{url.host} redirected more than {MAX_REDIRECTS} times. Give the final address.")


def _get(
    transport: httpx.HTTPTransport, url: httpx.URL, addresses: list[str], timeout: httpx.Timeout
) -> httpx.Response:
    """Connects to an address that was checked, since a second lookup could give another."""
    request = httpx.Request(
        "GET",
        url.copy_with(host=addresses[0]),
        headers={**_HEADERS, "Host": url.netloc.decode()},
        extensions={"sni_hostname": url.raw_host.decode(), "timeout": timeout.as_dict()},
    )
    try:
        response = transport.handle_request(request)
    except (httpx.ConnectError, httpx.ConnectTimeout):
        if len(addresses) == 1:
            raise
        return _get(transport, url, addresses[1:], timeout)
    response.request = request
    return response


def _body(response: httpx.Response, host: str) -> bytes:
    """Unpacked here because httpx puts no bound on what one compressed chunk expands to."""
    too_large = SourceError(f"The document at {host} is larger than {MAX_BYTES // 10**6} MB.")
    if int(response.headers.get("content-length", 0)) > MAX_BYTES:
        raise too_large
    body = bytearray()
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large
    if response.headers.get("content-encoding", "").lower() in ("", "identity"):
        return bytes(body)
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # The 32 accepts a gzip or a zlib header.
    unpacked = unpacker.decompress(body, MAX_BYTES + 1)
    if len(unpacked) > MAX_BYTES:
        raise too_large
    if not unpacker.eof:
        raise SourceError(f"The document at {host} was cut short. Try again later.")
    return unpacked
