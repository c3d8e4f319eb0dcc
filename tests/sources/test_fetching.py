import gzip
import socket
import threading

import pytest
from source_fixtures import library, pdf, serve

from segue.sources import addresses, fetch
from segue.sources.fetch import read_url
from segue.utils.errors import SourceError

HTML = {"Content-Type": "text/html"}
PRIVATE = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 192.0.0.192 224.0.0.1
    255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses(address):
    assert not addresses.is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800::1", "64:ff9b::93.184.216.34"])
def test_public_addresses(address):
    assert addresses.is_public(address)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433"])
def test_a_private_url_is_refused_before_any_request(tmp_path, host):
    with serve(lambda _: (200, HTML, b"Hello")) as (url, requests):
        shelf = library(tmp_path, url.replace("127.0.0.1", host))
        with pytest.raises(SourceError, match="SEGUE_ALLOW_PRIVATE_URLS"):
            shelf.read(shelf.search("anything", 1).hits[0])
    assert requests == []


def test_the_address_is_checked_again_after_a_redirect(monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(addresses, "is_public", lambda _: next(verdicts))
    with (
        serve(lambda _: (200, HTML, b"Inside")) as (inner, inner_requests),
        serve(lambda _: (302, {"Location": inner}, b"")) as (outer, outer_requests),
        pytest.raises(SourceError, match="private address"),
    ):
        read_url(outer, allow_private=False)
    assert (len(outer_requests), inner_requests) == (1, [])


def test_a_name_is_looked_up_once_and_still_sent_as_the_host(monkeypatch):
    names, look_up = [], socket.getaddrinfo

    def loopback(host, *args, **kwargs):
        names.append(host)
        return look_up("127.0.0.1", *args, **kwargs)

    with serve(lambda _: (200, HTML, b"Hello")) as (url, requests):
        monkeypatch.setattr(socket, "getaddrinfo", loopback)
        read_url(url.replace("127.0.0.1", "docs.test"), allow_private=True)
    assert names.count("docs.test") == 1
    assert requests[0].headers["Host"].startswith("docs.test:")


PAGES = {
    "/moved": (301, {"Location": "page"}, b""),
    "/page": (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"<p>Hello there.</p>")),
    "/download": (200, {"Content-Type": "application/octet-stream"}, pdf("Hello there.")),
    "/raw.md": (200, {"Content-Type": "text/plain; charset=koi8-r"}, "Привет".encode("koi8-r")),
    "/loop": (302, {"Location": "/loop"}, b""),
    "/file": (302, {"Location": "file:///nowhere"}, b""),
    "/gone": (404, HTML, b"<p>A friendly error page.</p>"),
    "/logo": (200, {"Content-Type": "image/png"}, b"PNG"),
    "/big": (200, HTML, b"a" * 5001),
    "/bomb": (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 10**6)),
    "/half": (200, HTML | {"Content-Encoding": "gzip"}, gzip.compress(b"<p>Hello there.</p>")[:-9]),
    "/short": (200, HTML | {"Content-Length": "99"}, b"<p>Hel"),
}


@pytest.fixture(scope="module")
def site():
    with serve(lambda request: PAGES[request.path]) as (url, _):
        yield url


@pytest.mark.parametrize(
    ("path", "text"), [("/moved", "Hello there."), ("/download", "Hello there."), ("/raw.md", "Привет")]
)
def test_an_allowed_url_is_read_by_its_kind(tmp_path, site, path, text):
    shelf = library(tmp_path, site + path, allow_private_urls=True)
    document = shelf.read(shelf.search("anything", 1).hits[0])
    assert (document.source, document.text) == (site + path, text)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/loop", "redirected more than 5"),
        ("/file", "not a web address"),
        ("/gone", "404"),
        ("/logo", "not a document"),
        ("/big", "larger than"),
        ("/bomb", "larger than"),
        ("/half", "cut short"),
        ("/short", "could not be read"),
    ],
)
def test_a_bad_answer_is_an_error(site, monkeypatch, path, cause):
    monkeypatch.setattr(fetch, "MAX_BYTES", 5000)
    with pytest.raises(SourceError, match=cause):
        read_url(site + path, allow_private=True)


def test_a_server_that_never_finishes_is_given_up_on(monkeypatch):
    monkeypatch.setattr(fetch, "MAX_SECONDS", 0.3)
    finished = threading.Event()

    def trickle(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
        while not finished.wait(0.02):
            request.wfile.write(b"a")

    with serve(trickle) as (url, _):
        with pytest.raises(SourceError, match="did not answer within"):
            read_url(url, allow_private=True)
        finished.set()
