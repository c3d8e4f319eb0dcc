"""Markdown for the terminal."""

from markdown_it import MarkdownIt
from rich.markdown import Markdown

from .console import safe

# Rich drops HTML, images and link definitions. With those rules off, `List<String>` is shown as typed.
_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["strikethrough", "table"])
    .disable(["image", "reference"])
)


def markdown(text: str) -> Markdown:
    """Links show their address, since a label can say anything."""
    rendered = Markdown("", hyperlinks=False, code_theme="ansi_dark")
    rendered.parsed = _PARSER.parse(safe(text))
    # Parsing decodes entities, and the percent escapes of an autolink, into characters that were not there.
    for block in rendered.parsed:
        for token in block.children or []:
            token.content = safe(token.content)
    return rendered
