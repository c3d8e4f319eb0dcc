"""Which reader a file gets, and which files get none."""

import re
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from ...utils.errors import SourceError
from ..protocol import Document
from .text import decode, read_markdown, read_plain

MAX_BYTES = 30_000_000
MAX_CHARS = 3_000_000
MAX_TITLE_CHARS = 200

_MARKDOWN = {".md", ".markdown", ".mdx"}
_HTML = {".html", ".htm", ".xhtml"}
_UNSUPPORTED = {".doc", ".rtf", ".odt", ".epub", ".ppt", ".pptx", ".odp", ".xls", ".xlsx", ".ods"}
_SECRET_NAMES = """
    .env .env.* .env-* .env_* *.env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.ppk *.p12 *.pfx *.jks *.keystore *.kdbx
    *.tfstate *.tfstate.* *.tfvars kubeconfig credentials secrets client_secret*.json service?account*.json
"""
_SECRET_SETTINGS = re.compile(r"(.*[._-])?(secrets?|credentials)(\..*)?\.(json|ya?ml|toml|ini|cfg|conf|csv)")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\s|\\n){1,40}[A-Za-z0-9+/]{60}")


def read_file(path: str | Path) -> Document:
    """One file, whole. Raises `SourceError` if it cannot or must not be read."""
    path = Path(path)
    try:
        if _holds_secrets(path) or _holds_secrets(path.resolve()):
            raise SourceError(f"{path.name} is a kind of file that holds secrets, so it is not read.")
        if path.exists() and not path.is_file():
            raise SourceError(f"{path.name} is not an ordinary file. Name a document instead.")
        if path.stat().st_size > MAX_BYTES:
            raise SourceError(f"{path.name} is larger than {MAX_BYTES // 10**6} MB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise SourceError(f"{path.name} cannot be opened ({error.strerror}). Check the file.") from error
    return parse(data, source=str(path), name=path.name, suffix=path.suffix.lower())


def parse(data: bytes, *, source: str, name: str, suffix: str, charset: str | None = None) -> Document:
    """`name` stands for the document in errors, and is its title if it has none."""
    try:
        document = _read(data, source, suffix, charset)
    except SourceError as error:  # A reader's message is the rest of a sentence about the document.
        raise SourceError(f"{name} {error}") from error
    if not document.text.strip():
        raise SourceError(f"{name} has no text.")
    if len(document.text) > MAX_CHARS:
        raise SourceError(f"{name} has more than {MAX_CHARS:,} characters. Split it.")
    if _PRIVATE_KEY.search(document.text):
        raise SourceError(f"{name} contains a private key, so it is not read.")
    return replace(document, title=" ".join(document.title.split())[:MAX_TITLE_CHARS] or name)


def _read(data: bytes, source: str, suffix: str, charset: str | None) -> Document:
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        from .pdf import read_pdf

        return read_pdf(source, data)
    if suffix == ".docx":
        from .word import read_word

        return read_word(source, data)
    if suffix in _UNSUPPORTED:
        raise SourceError(f"is in a format that Segue cannot read ({suffix}). Save it as PDF, docx or text.")
    if suffix in _HTML:
        from .html import read_html

        return read_html(source, decode(data, charset, is_html=True))
    text = decode(data, charset)
    return read_markdown(source, text) if suffix in _MARKDOWN else read_plain(source, text, suffix)


def _holds_secrets(path: Path) -> bool:
    name = path.name.lower()
    return bool(_SECRET_SETTINGS.fullmatch(name)) or any(fnmatch(name, one) for one in _SECRET_NAMES.split())
