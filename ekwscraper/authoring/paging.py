"""A listing's link to its next page, and its count of items."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from math import ceil

from ekwscraper.authoring.propose import candidates, own_name
from ekwscraper.reading.catalogue.amounts import common_holder
from ekwscraper.reading.catalogue.document import Document, resolve
from ekwscraper.reading.catalogue.listing import ListingPage
from ekwscraper.reading.catalogue.nodes import (
    Node,
    children,
    class_names,
    lineage,
    previous,
    text_of,
)
from ekwscraper.reading.catalogue.sections import Listing
from ekwscraper.reading.catalogue.visible_text import VisibleText

_ARROWS = "›>»→▶►▸❯〉＞≫⟩"
_SAYS_NEXT = re.compile(
    r"(?:go to |zur |page |pagina |página |strona )?(?:next|older|następn[aey]|dalej|starsze|weiter"
    r"|vor(?:wärts)?|nächste[rs]?|ältere|suivante?s?|siguientes?|seguinte|próxim[ao]|successiv[ao]"
    r"|avanti|volgende|näst[ae]|neste|næste|seuraava|další|následující|ďalš(?:ia|ie)|következő"
    r"|următo(?:r|area)|sonraki|ileri|επόμεν[ηο]|след(?:ующая|\.)?|далее|дальше|впер[её]д|наступна"
    r"|далі|التالي|הבא|次へ?|次のページへ?|次の\d+件|下一?[页頁]|后一?页|다음)"
    r"(?: (?:page|posts?|entries|articles|results|strona|wpisy|seite|beiträge|pagina|página|side?a?"
    r"|strana|страница))?",
    re.IGNORECASE,
)
_NAMED_NEXT = re.compile(r"(?<!prev)next|(?<![a-z])older", re.IGNORECASE)
_NAMED_OTHERWISE = re.compile(r"prev(?!.{0,2}next)|(?<![a-z])last$", re.IGNORECASE)
_OTHER_WIDGET = re.compile("carousel|slider|gallery|calendar", re.IGNORECASE)
_PAGER = re.compile(r"pag(?:e[rs]|in|enav|e[-_]?n)|stronic", re.IGNORECASE)
_CURRENT = re.compile(r"current|active|selected|(?<![a-z])(?:on|cur|this)(?![a-z])", re.I)
_PAGE_NUMBER = re.compile(r"(?:page|strona|seite|[?&/]p)[=/_-]?(\d+)", re.IGNORECASE)
_THINGS = (
    r"results?|products?|items?|articles?|wynik\w*|produk\w+|pozycj\w+|towar\w*|artikel\w*|treffer"
    r"|ergebnis\w*|produits?|résultats?|productos?|resultados?|prodotti|товар\w*"
)
_SAYS_TOTAL = re.compile(
    rf"\d\)? (?:{_THINGS})\b(?! (?:per|na|pro) )|\b(?:{_THINGS})(?: found)?: ?\d"
    r"|\d ?(?:[-–]|to|do|bis|à) ?\d+ (?:of|z|von|sur|de|di|из) \d",
    re.IGNORECASE,
)
_SAYS_PAGES = re.compile(
    r"(?:page|strona|seite|página|pagina) \d+ (?:of|z|von|sur|de|di|/) ?\d+", re.I
)


def find_next(documents: list[Document]) -> str | None:
    """A selector for the next link of each of these pages, which finds none on a last page."""
    found = {document: _next_links(document) for document in documents}
    urls = {document: _url(document, links[0][0]) for document, links in found.items() if links}
    ways = [selector for links in found.values() for _, selector in links]
    for selector in dict.fromkeys(ways):
        pages = [_read(document, next=selector) for document in documents]
        if all(not page.violations and page.next == urls.get(page.document) for page in pages):
            return selector
    return None


def next_url(document: Document) -> str | None:
    links = _next_links(document)
    return _url(document, links[0][0]) if links else None


def _next_links(document: Document) -> list[tuple[Node, str]]:
    """The links to the one page that is next, with selectors. None if the signs disagree."""
    links = [link for link in document.root.css("a[href]") if _is_onward(document, link)]
    numbered = [found for link in links for found in _after_current(link)]
    by_number = {_url(document, link) for link, _ in numbered}
    other_pages = {_url(document, a) for a in links if text_of(a).isdecimal()} - by_number
    said = [(link, selector) for link in links for selector in _said_to_be_next(link)]
    if by_number:
        said = [one for one in said if _url(document, one[0]) not in other_pages]
    if len(urls := {_url(document, link) for link, _ in said}) > 1:
        paged = {_url(document, link) for link, _ in said if _pager(link)}
        said = [one for one in said if _url(document, one[0]) in (urls & by_number or paged)]
    arrows = [(link, selector) for link in links for selector in _arrow(link)]
    if by_number or other_pages & {_url(document, link) for link, _ in arrows}:
        arrows = [one for one in arrows if _url(document, one[0]) in by_number]
    heads = document.root.css("link[rel~=next][href]")
    in_head = [(link, "link[rel~=next]") for link in heads if _is_onward(document, link)]
    for group in said, numbered, in_head, arrows:
        if len(urls := {_url(document, link) for link, _ in group}) == 1:
            everything = [*said, *in_head, *arrows, *numbered]
            return [one for one in everything if _url(document, one[0]) in urls]
    return []


def page_number(url: str) -> int | None:
    numbers = _PAGE_NUMBER.findall(url)
    return int(numbers[-1][:9]) if numbers else None


def _url(document: Document, link: Node) -> str | None:
    return resolve(document.base, link.attrs.get("href") or "")


def _is_onward(document: Document, link: Node) -> bool:
    href, url = (link.attrs.get("href") or "#").strip(), _url(document, link)
    if not url or href.lower().startswith(("#", "javascript:", "mailto:")):
        return False
    here, there = page_number(document.page.url), page_number(url)
    is_back = here is not None and there is not None and there < here
    return url != document.page.url and not is_back


def _said_to_be_next(link: Node) -> Iterator[str]:
    text = text_of(link)
    if "next" in (link.attrs.get("rel") or "").split() and len(text) < 30:
        yield "a[rel~=next]"
    is_paging = _pager(link) or re.search(r"\d", link.attrs.get("href") or "")
    around = (name for node in islice(lineage(link), 3) for name in class_names(node))
    if not is_paging or len(text) >= 30 or any(map(_OTHER_WIDGET.search, around)):
        return
    yield from _by_name(link)
    for node in link, *link.css("img"):
        for attribute in "aria-label", "title", "alt":
            if _is_the_word(label := node.attrs.get(attribute) or ""):
                test = f"[{attribute}={json.dumps(label, ensure_ascii=False)}]"
                yield f"a{test}" if node is link else f"a:has(img{test})"
    if _is_the_word(text):
        yield from _by_text(link, text.strip(f"{_ARROWS} -"))


def _by_name(link: Node) -> Iterator[str]:
    """A class or id of the link, of its icon, or of the item that holds it."""
    forms = [(link, "a{}"), *((icon, "a:has({})") for icon in link.css("i, span, svg, img")[:3])]
    if link.parent and len(link.parent.css("a")) == 1:
        forms.append((link.parent, "{} a"))
    if any(_NAMED_OTHERWISE.search(name) for node, _ in forms for name in class_names(node)):
        return
    for node, form in forms:
        for name in filter(_NAMED_NEXT.search, _names(node)):
            yield from [f"{pager} {form.format(name)}"] if (pager := _pager(link)) else []
            yield form.format(name)


def _names(node: Node) -> list[str]:
    """Its classes and its id, as selectors."""
    names = [*(f".{name}" for name in (node.attrs.get("class") or "").split()), f"#{node.id or ''}"]
    return [name for name in names if re.fullmatch(r"[.#][A-Za-z_][\w-]*", name)]


def _is_the_word(text: str) -> bool:
    return bool(_SAYS_NEXT.fullmatch(" ".join(text.split()).strip(f"{_ARROWS} -[]")))


def _arrow(link: Node) -> Iterator[str]:
    text = text_of(link)
    names = (name for node in islice(lineage(link), 2) for name in class_names(node))
    is_arrow = text and not text.strip(_ARROWS) and not any(map(_NAMED_OTHERWISE.search, names))
    if is_arrow and (_pager(link) or _PAGE_NUMBER.search(link.attrs.get("href") or "")):
        yield from _by_text(link, text)


def _by_text(link: Node, text: str) -> Iterator[str]:
    if pager := _pager(link):
        yield f'{pager} a:contains("{text}")'
    if '"' not in (whole := re.sub(r"[ \t\r\n]+", " ", link.text()).strip(" ")):
        yield f'//a[normalize-space()="{whole}"]'


def _after_current(link: Node) -> Iterator[tuple[Node, str]]:
    """The number after the one that a pager marks as this page's."""
    text = text_of(link)
    if not (text.isdecimal() and len(text) < 6 and link.parent):
        return
    item = link.parent if text_of(link.parent) == text else link
    current = previous(item)
    if current is None or text_of(current).strip("[]() ") != str(int(text) - 1):
        return
    marks = [*filter(_CURRENT.search, _names(current))]
    marks += ["[aria-current]"] if "aria-current" in current.attrs else []
    inner = (name for node in children(current) for name in _names(node))
    marks += [f":has(> {name})" for name in inner if _CURRENT.search(name)]
    if not current.css_first("a[href]"):
        marks.append(f"{current.tag}" if item is link else f"{current.tag}:not(:has(a[href]))")
    box = _pager(link) or next(filter(None, map(own_name, islice(lineage(item.parent), 3))), "")
    for mark in marks:
        yield link, f"{box} {mark} + {'a' if item is link else f'{item.tag} a'}".strip()


def _pager(link: Node) -> str | None:
    around = (n for n in islice(lineage(link.parent), 4) if n.tag not in ("li", "body", "html"))
    names = (name for node in around for name in _names(node) if not re.search(r"\d", name))
    return next(filter(_PAGER.search, names), None)


def find_counts(walks: list[list[ListingPage]]) -> dict[str, str]:
    """`total` or else `page_count`, if it fits each walk: a listing's pages from its first on."""
    first = walks[0][0].document
    body = first.root.css_first("body") or first.root
    visible = VisibleText(first, body)
    lines = list(re.finditer(r"(?m)^.{4,120}$", visible.text))
    for option, says in ("total", _SAYS_TOTAL), ("page_count", _SAYS_PAGES):
        for line, said in ((line, said) for line in lines if (said := says.search(line[0]))):
            ends = (
                visible.holder(line.start() + offset) for offset in (said.start(), said.end() - 1)
            )
            for selector in _count_selectors(common_holder(*ends), body):
                if all(_fits(option, selector, walk) for walk in walks):
                    return {option: selector}
    return {}


def _count_selectors(node: Node, body: Node) -> Iterator[str]:
    found = sorted(candidates((node, ""), body, "total"), key=lambda one: one[1])
    yield from (
        proposal.selector
        for proposal, cost in found
        if not proposal.row and cost < 10 and not proposal.selector.isalnum()
    )
    for word in re.findall(r"[^\W\d]{4,}", node.text(deep=False))[:1]:
        yield f'{node.tag}:contains("{word[:5]}")'  # The word's ending changes with the count.


def _fits(option: str, selector: str, walk: list[ListingPage]) -> bool:
    counts = {getattr(_read(page.document, **{option: selector}), option) for page in walk}
    count, seen = counts.pop(), len({url for page in walk for url in page.cards})
    if counts or count is None:
        return False
    if option == "page_count":
        return bool(count > len(walk) if walk[-1].next else count == len(walk))
    numbers = [text_of(a) for a in walk[0].document.root.css("a[href]") if _pager(a)]
    pages = max((int(number) for number in numbers if re.fullmatch(r"\d{1,6}", number)), default=0)
    is_enough = ceil(count / max(len(walk[0].cards), 1)) >= pages
    return bool(count > seen and is_enough if walk[-1].next else count == seen)


def _read(document: Document, **options: str) -> ListingPage:
    return ListingPage(Listing.model_validate({"start": "/", **options}), document)
