"""The manual as HTML: the README, and the pages under docs/ in the order in which it lists them.

A page's address is its path from the README's folder, with any `#anchor` as GitHub would make it.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from html import escape
from urllib.parse import urlsplit

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tiapp.gui.help.search import Passage
from tiapp.gui.theme import RESOURCES

ROOT = RESOURCES.resolve().parent  # the repository, or else the installed package
README, GLOSSARY = "README.md", "docs/glossary.md"

_README_TITLE = "Overview"
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_TABLE = '<table width="99%" cellspacing="0" cellpadding="5">'
_CODE = '<table width="99%" cellspacing="0" cellpadding="8"><tr><td class="code">'


@dataclass(frozen=True)
class Page:
    html: str
    passages: tuple[Passage, ...]
    links: tuple[str, ...]  # addresses


@cache
def page_titles() -> dict[str, str]:
    """Each page's title, by its address. Only the README has to be parsed for it."""
    names = sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))
    titles = {name: _source(name).partition("\n")[0].lstrip("# ") for name in names}
    listed = [link for link in read_page(README).links if link in titles]
    last_mentions = list(dict.fromkeys(reversed(listed)))[::-1]  # its table of pages comes last
    return {README: _README_TITLE} | {name: titles[name] for name in (*last_mentions, *names)}


def manual() -> dict[str, Page]:
    """Each page, by its address."""
    return {name: read_page(name) for name in page_titles()}


def text_file(address: str) -> str:
    """A file that the manual links to and that is not one of its pages, such as the licence."""
    return f"<pre>{escape(_source(address))}</pre>"


def _source(address: str) -> str:
    return (ROOT / address).read_text(encoding="utf-8")


@cache
def read_page(name: str) -> Page:
    tokens = _MARKDOWN.parse(_source(name))
    links = tuple(_resolve_links(tokens, name))
    title = _README_TITLE if name == README else _plain(tokens[1])
    passages = tuple(_anchor_passages(tokens, name, title))
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    for plain, styled in (  # Qt's rich text takes these as attributes, and pads only tables
        ("<table>", _TABLE),
        ("<th>", '<th align="left">'),
        ("<pre>", f"{_CODE}<pre>"),
        ("\n</code></pre>", "</code></pre></td></tr></table>"),
    ):
        html = html.replace(plain, styled)
    return Page(html, passages, links)


def _resolve_links(tokens: list[Token], page: str) -> Iterator[str]:
    """Make each link's and picture's target an address, and yield it."""
    for token in (child for block in tokens for child in block.children or ()):
        key = {"link_open": "href", "image": "src"}.get(token.type, "")
        if key and not (target := urlsplit(str(token.attrs[key]))).scheme:
            path = posixpath.join(posixpath.dirname(page), target.path) if target.path else page
            address = f"{posixpath.normpath(path)}#{target.fragment}".rstrip("#")
            token.attrs[key] = address
            yield address


def _anchor_passages(tokens: list[Token], page: str, title: str) -> Iterator[Passage]:
    """Give each heading and each term of the glossary an anchor, and yield what follows it."""
    heading, address, texts = title, page, list[str]()
    anchors: list[str] = []
    for at, token in enumerate(tokens):
        is_term = page == GLOSSARY and token.type == "td_open" and tokens[at - 1].type == "tr_open"
        if token.type == "heading_open" or is_term:
            if texts:
                yield Passage(address, title, heading, " ".join(texts))
            heading, texts = _plain(tokens[at + 1]), []
            anchors.append(slug := re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-"))
            anchor = f"{slug}-{anchors.count(slug) - 1}" if anchors.count(slug) > 1 else slug
            address = f"{page}#{anchor}"
            _mark(tokens[at + 1], anchor, bold=is_term)
        elif token.content and not token.meta and tokens[at - 1].type != "th_open":
            follows_cell = tokens[at - 1].type == "td_open" and texts
            texts.append(f"· {_plain(token)}" if follows_cell else _plain(token))
    yield Passage(address, title, heading, " ".join(texts))


def _mark(inline: Token, anchor: str, bold: bool) -> None:
    before, after = ("<b>", "</b>") if bold else ("", "")
    opening = Token("html_inline", "", 0, content=f'<a name="{anchor}"></a>{before}')
    closing = Token("html_inline", "", 0, content=after)
    inline.children, inline.meta = [opening, *(inline.children or ()), closing], {"anchor": anchor}


def _plain(token: Token) -> str:
    parts = token.children or [token]
    text = "".join(" " if "break" in each.type else each.content for each in parts)
    return " ".join(text.split())
