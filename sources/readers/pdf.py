"""The text layer of a PDF, page by page."""

import re
import threading
from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from ...utils.errors import SourceError
from ..protocol import Document, Section

MAX_PAGES = 2000

# PDFium is not thread-safe, even across documents, so every object is also closed under this lock.
_pdfium = threading.Lock()
# PDFium's marks for a hyphen at the end of a line.
_HYPHEN = re.compile("[\x02\ufffe]")
# What a font with no Unicode table comes out as.
_GARBAGE = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


def read_pdf(source: str, data: bytes) -> Document:
    try:
        with _pdfium, closing(pypdfium2.PdfDocument(data)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise SourceError(f"has more than {MAX_PAGES:,} pages. Split it.")
            title = pdf.get_metadata_value("Title")
            pages = [_page_text(pdf, index) for index in range(len(pdf))]
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        if getattr(error, "err_code", None) in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise SourceError("is encrypted. Save a copy without the password.") from error
        raise SourceError("is damaged or is not a PDF. Export it again.") from error
    if not any(pages):
        raise SourceError("has no readable text; it may be a scan. Run OCR on it.")
    sections: list[Section] = []
    start = 0
    for number, text in enumerate(pages, 1):
        sections.append(Section(start, page=number))
        start += len(text or "") + 2
    scans = [str(number) for number, text in enumerate(pages, 1) if text is None]
    listed = ", ".join(scans[:10]) + (" and more" if scans[10:] else "")
    caveat = f"Pages with no readable text were left out ({listed}). Run OCR on them." if scans else ""
    text = "\n\n".join(page or "" for page in pages)
    return Document(source, text, title, tuple(sections), has_lines=False, caveat=caveat)


def _page_text(pdf: pypdfium2.PdfDocument, index: int) -> str | None:
    """None for a page that shows something but has no text to extract."""
    with closing(pdf[index]) as page, closing(page.get_textpage()) as layer:
        text = _HYPHEN.sub("-", layer.get_text_range()).replace("\r\n", "\n").strip()
        if not text:
            return None if raw.FPDFPage_CountObjects(page) else ""
    return None if len(_GARBAGE.findall(text)) > len(text) / 4 else text
