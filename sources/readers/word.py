"""The body of a Word document, as it reads with its tracked changes accepted."""

import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import docx
from docx.oxml.ns import qn

from ...utils.errors import SourceError
from ..protocol import Document
from .blocks import Block, assemble

MAX_UNPACKED_BYTES = 100_000_000

# The container of both password-protected documents and the old .doc format.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr"), _FALLBACK}
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}


def read_word(source: str, data: bytes) -> Document:
    if data.startswith(_COMPOUND_FILE):
        raise SourceError("is encrypted or in the old Word format. Save it as docx without a password.")
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise SourceError(f"unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. Split it.")
        word = docx.Document(BytesIO(data))
        # Style ids are translated with Word's interface; the names of built-in styles are not.
        headings = {s.style_id for s in word.styles if (s.name or "").startswith(("Heading", "Title"))}
        return assemble(source, "", _blocks(word.element.body, headings))
    except SourceError:
        raise
    except Exception as error:  # A broken archive surfaces as errors of zipfile, zlib, lxml or python-docx.
        raise SourceError("is damaged or is not a Word document. Save it again.") from error


def _blocks(parent: Any, headings: set[str]) -> Iterator[Block]:
    for child in parent:
        if child.tag == qn("w:p"):
            yield Block(_text(child), child.style in headings)
        elif child.tag == qn("w:tr"):
            cells = child.xpath("w:tc | w:sdt/w:sdtContent/w:tc")
            yield Block(" | ".join(" ".join(_text(cell).split()) for cell in cells))
        elif child.tag not in _LEFT_OUT:
            yield from _blocks(child, headings)


def _text(element: Any) -> str:
    """python-docx's own `text` leaves out tracked insertions, content controls and text boxes."""
    if element.tag in (qn("w:t"), qn("m:t")):
        return element.text or ""
    if element.tag in _MARKS:
        return _MARKS[element.tag]
    text = "".join(_text(child) for child in element if child.tag not in _LEFT_OUT)
    return f"\n{text}\n" if element.tag == qn("w:p") else text
