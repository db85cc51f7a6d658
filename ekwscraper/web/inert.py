"""A stored page as markup that can do nothing.

Nothing is filtered: new markup is written, from known tags and escaped text. So there is no
script, style, address or form left for a browser to act on, whatever it makes of the original.
"""

import json
import re
from base64 import b64encode
from collections.abc import Iterator
from html import escape
from typing import Literal

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ekwscraper.reading.outcome import Refusal
from ekwscraper.reading.page import RawPage
from ekwscraper.reading.prose import is_html, is_pdf, pdf_sheets

Kind = Literal["html", "json", "pdf", "png", "jpeg", "text"]

IMAGES: dict[bytes, Kind] = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg"}
KEPT = frozenset(
    """article aside b blockquote br caption code dd del div dl dt em fieldset figcaption figure
    footer h1 h2 h3 h4 h5 h6 header hr i ins legend li main nav ol p pre s section small span
    strike strong sub sup table tbody td tfoot th thead tr u ul""".split()  # noqa: SIM905
)
DROPPED = frozenset(("head", "script", "style", "template", "svg", "iframe", "noembed", "noframes"))
BLOCKS = frozenset(("form", "center", "address", "details", "summary", "dialog", "noscript"))
MARKS = {"a": "link", "button": "control", "select": "control", "textarea": "control"}
# What the page hides or strikes out is often the very cause of a failed check.
STYLES = {
    "hidden": re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE),
    "struck": re.compile("line-through", re.IGNORECASE),
}


def kind_of(page: RawPage) -> Kind:
    for signature, kind in IMAGES.items():
        if page.body.startswith(signature):
            return kind
    if page.text.lstrip()[:1] in ("{", "["):
        return "json"
    return "pdf" if is_pdf(page) else "html" if is_html(page) else "text"


def inert(page: RawPage) -> str:
    match kind := kind_of(page):
        case "html":
            root = LexborHTMLParser(page.text).root
            return "".join(_rewritten(root)) if root else ""
        case "png" | "jpeg":
            return f'<img alt="" src="data:image/{kind};base64,{b64encode(page.body).decode()}">'
        case "pdf":
            return "<hr>".join(map(verbatim, _pdf_text(page)))
        case "json":
            return verbatim(_indented(page.text))
        case "text":
            return verbatim(page.text)


def verbatim(text: str) -> str:
    return f"<pre>{escape(text)}</pre>"


def _rewritten(root: LexborNode) -> Iterator[str]:
    """Without recursion, since a page may nest without end."""
    stack: list[LexborNode | str] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            yield escape(node.text_content or "")
        elif node.tag in ("img", "input"):
            yield _placeholder(node)
        elif node.is_element_node and node.tag not in DROPPED:
            tag = node.tag if node.tag in KEPT else "div" if node.tag in BLOCKS else "span"
            yield f"<{tag}{_attributes(node)}>"
            stack += [] if tag in ("br", "hr") else [f"</{tag}>"]
            stack += reversed(list(node.iter(include_text=True)))


def _attributes(node: LexborNode) -> str:
    # Sites hide the whole page until their scripts have loaded.
    own = {} if node.tag in ("html", "body") else node.attributes
    marks = [name for name, pattern in STYLES.items() if pattern.search(own.get("style") or "")]
    marks += ["hidden"] * ("hidden" in own) + [MARKS.get(node.tag or "", "")]
    kept = {name: n for name in ("colspan", "rowspan") if (n := own.get(name) or "").isdecimal()}
    kept["class"] = " ".join(marks).strip()
    return "".join(f' {name}="{value}"' for name, value in kept.items() if value)


def _placeholder(node: LexborNode) -> str:
    own = node.attributes
    text = own.get("alt") or own.get("value")
    is_shown = text and (own.get("type") or "").lower() != "hidden"
    return f'<span class="control">{escape(text or "")}</span>' if is_shown else ""


def _indented(text: str) -> str:
    try:
        return json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text


def _pdf_text(page: RawPage) -> list[str]:
    try:
        return pdf_sheets(page)
    except Refusal as refusal:
        return [refusal.violation.message]
