"""The visible text of a page, without its navigation.

Article extractors guess at the main text, and on short or list-like pages they drop headings and
lists. Leftover boilerplate costs less here: a passage is quoted only if it bears on the question.
"""

import re
from collections.abc import Iterator

from lxml import etree, html  # pyright: ignore[reportAttributeAccessIssue]

from ...utils.errors import SourceError
from ..protocol import Document
from .blocks import Block, assemble

_CHARSET = re.compile(rb"<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_UNSEEN = """
    //script | //style | //template | //noscript | //svg | //iframe | //select | //nav | //dialog | //title
    | //body/footer | //*[@role='navigation' or @role='contentinfo' or @role='dialog']
    | //body//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]
    | //a[normalize-space()='¶' or normalize-space()='#']
"""
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_CELLS = {"td", "th"}
_BLOCK_TAGS = """
    address article aside blockquote caption center dd details div dl dt fieldset figcaption figure footer
    form header hr li main ol p pre section summary table tr ul
"""
_BLOCKS = _HEADINGS.union(_BLOCK_TAGS.split())
# Without a mark, 10<sup>6</sup> would read as 106, and a struck-out value as a current one.
_BEFORE = {"br": " ", "sup": "^", "del": "~~", "s": "~~"}
_AFTER = {"del": "~~", "s": "~~"}


def declared_charset(data: bytes) -> str | None:
    found = _CHARSET.search(data[:4096])
    return found[1].decode() if found and found[1].lower() != b"utf-8" else None


def read_html(source: str, markup: str) -> Document:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        page = html.document_fromstring(markup.encode(), parser)
    except etree.LxmlError as error:
        raise SourceError("has no text.") from error
    title = page.findtext("head/title") or ""
    for element in page.xpath(_UNSEEN):
        if element.getparent() is not None:
            element.drop_tree()
    main = page.xpath("//main | //*[@role='main']")
    document = assemble(source, title, _blocks(main[0] if len(main) == 1 else page))
    if not document.text:
        raise SourceError("has no text; it may need JavaScript. Save it from a browser as PDF.")
    return document


def _blocks(root: html.HtmlElement) -> Iterator[Block]:
    pieces: list[str] = []
    # A heading or a data cell stays on one line, whatever blocks it holds.
    unbroken = None
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, closing = element.tag, event == "end"
        if element is unbroken:
            unbroken = None
        if tag in _BLOCKS and unbroken is None:
            text = "".join(pieces)
            yield Block(
                text if closing and tag == "pre" else " ".join(text.split()), closing and tag in _HEADINGS
            )
            pieces.clear()
        elif tag in _BLOCKS:
            pieces.append(" ")
        if closing:
            pieces += [_AFTER.get(tag, ""), "" if element is root else element.tail or ""]
            continue
        if unbroken is None and (tag in _HEADINGS or (tag in _CELLS and not _lays_out_page(element))):
            unbroken = element
        follows_cell = tag in _CELLS and element.getprevious() is not None
        pieces += [" | " if follows_cell else _BEFORE.get(tag, ""), element.text or ""]
    yield Block(" ".join("".join(pieces).split()))


def _lays_out_page(cell: html.HtmlElement) -> bool:
    return next(cell.iter("table", *_HEADINGS), None) is not None
