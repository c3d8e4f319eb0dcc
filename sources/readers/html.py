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

# A browser shows what follows these, and the parser would not.
_CLOSING = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
# The last line finds the entries of a table of contents.
_UNSEEN = """
    //script | //style | //template | //noscript | //svg | //iframe | //select | //nav | //dialog | //title
    | //body/footer | //*[@role='navigation' or @role='contentinfo' or @role='dialog']
    | //body//*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]
    | //a[normalize-space()='¶' or normalize-space()='#']
    | //li/a[starts-with(@href, '#')][normalize-space() = normalize-space(..) or following-sibling::ul]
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


def read_html(source: str, markup: str) -> Document:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        page = html.document_fromstring(_CLOSING.sub("", markup).encode(), parser)
    except etree.LxmlError as error:
        raise SourceError("has no text.") from error
    if parser.error_log.filter_from_fatals():  # The parser stopped early, as it does in very deep nesting.
        raise SourceError("is HTML that cannot be parsed to its end. Save it from a browser as PDF.")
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
        if unbroken is None and (tag in _BLOCKS or (tag in _CELLS and _lays_out_page(element))):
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
        follows_cell = element is unbroken and tag in _CELLS and element.getprevious() is not None
        pieces += [" | " if follows_cell else _BEFORE.get(tag, ""), element.text or ""]
    yield Block(" ".join("".join(pieces).split()))


def _lays_out_page(cell: html.HtmlElement) -> bool:
    return next(cell.iter("table", *_HEADINGS), None) is not None
