"""Which pages of a site to ask for, to learn it from few. Fetching them is the caller's job."""

from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from urllib.parse import urlsplit

from ekwscraper.authoring.cards import CardGroup, card_shape, category_urls, find_cards
from ekwscraper.authoring.paging import next_url, page_number
from ekwscraper.authoring.price import NoPrice, find_price
from ekwscraper.authoring.product import ProductPage
from ekwscraper.authoring.recognise import recognisers
from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.catalogue.examine import ITEM, LISTING
from ekwscraper.reading.catalogue.nodes import holds, lineage
from ekwscraper.reading.catalogue.urls import address, same_site
from ekwscraper.reading.page import RawPage

LISTING_PAGES, CATEGORY_PAGES, ITEM_PAGES = 5, 6, 15
MOST_PAGES = 2 * LISTING_PAGES + CATEGORY_PAGES + ITEM_PAGES
_BY_THE_HEADING = 200

Fetch = Callable[[str, str], Awaitable[RawPage | None]]
"""Takes a URL and a role. It gives None for a page that cannot be had."""


@dataclass(frozen=True, eq=False)
class ItemPage:
    url: str | None
    """What was asked for. A saved page has none."""
    page: RawPage


@dataclass
class SiteSample:
    listings: list[list[CardGroup]] = field(default_factory=list)
    """The pages of each listing, from its first on."""
    items: list[ItemPage] = field(default_factory=list)
    starts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def as_listing(page: RawPage) -> CardGroup | None:
    """Its cards, unless it is one product's page, which may show a few cards too."""
    product = ProductPage(Document(page))
    group = None if _is_one_product(product) else find_cards(product.document)
    if group is None:
        return None
    is_paged = bool(next_url(product.document))
    is_priced = group.priced > 0.5 and not group.is_aside
    if _has_a_price(product):
        return group if is_paged and is_priced else None
    if 0 < len(product.display.buy_buttons) < 3 and not is_priced:
        return None
    return group if is_paged or (is_priced and _is_about(product, group)) else None


def _is_about(page: ProductPage, group: CardGroup) -> bool:
    """Whether the cards are the page's content, and no aside to a product without a price."""
    around = lineage(page.heading.node if page.heading else None)
    region = next((node for node in around if node.tag in ("main", "article")), page.body)
    distances = (page.display.distance(amount.start) for amount in page.display.amounts)
    has_an_offer = page.display.stock or any(distance < _BY_THE_HEADING for distance in distances)
    return holds(region, group.cards[0].links[0]) and not has_an_offer


def _is_one_product(page: ProductPage) -> bool:
    """It has markup, a code or a button to buy with, outside any card."""
    return (
        (len(page.products) == 1 and bool(page.marked_up("offers.price")))
        or any(amount.value in page.stated_prices for amount in page.display.amounts)
        or (0 < len(page.display.buy_buttons) < 4 and _has_a_price(page))
        or any(recognise(page) for recognise in recognisers("sku"))
    )


def _has_a_price(page: ProductPage) -> bool:
    try:
        return bool(find_price(page))
    except NoPrice:
        return False


def sort_saved(pages: list[RawPage]) -> SiteSample:
    sample = SiteSample()
    for page in pages:
        if group := as_listing(page):
            sample.listings.append([group])
        else:
            sample.items.append(ItemPage(None, page))
    addresses = (listing[0].document.address for listing in sample.listings[:1])
    sample.starts = [url for url in addresses if url]
    return sample


async def explore(first: RawPage, fetch: Fetch) -> SiteSample:
    sample, group = SiteSample(), as_listing(first)
    page = ProductPage(Document(first))
    if group is None and (_is_one_product(page) or _has_a_price(page)):
        note = "The address is one product's. Give a listing's, and the definition can crawl."
        return SiteSample(items=[ItemPage(first.url, first)], notes=[note])
    if group:
        sample.listings, sample.starts = [await _page_through(group, fetch)], [first.url]
        if (number := page_number(first.url) or 0) > 1:
            sample.notes.append(f"start is page {number}. Make it the first, or items are missed.")
    await _add_categories(sample, first, fetch)
    for url in _varied(sample):
        if item := await fetch(url, ITEM):
            sample.items.append(ItemPage(url, item))
    if not sample.listings:
        sample.items.append(ItemPage(first.url, first))
    return sample


async def _page_through(first: CardGroup, fetch: Fetch) -> list[CardGroup]:
    listing = [first]
    while len(listing) < LISTING_PAGES and (url := next_url(listing[-1].document)):
        page = await fetch(url, LISTING) if same_site(url, first.document.page.url) else None
        group = find_cards(Document(page)) if page else None
        if group is None or group.is_aside > first.is_aside or group.urls <= listing[-1].urls:
            break
        listing.append(group)
    return listing


async def _add_categories(sample: SiteSample, first: RawPage, fetch: Fetch) -> None:
    """Other listings count if they hold products that this one is not known to."""
    listing = sample.listings[0] if sample.listings else []
    known = {address(url) for group in listing for url in group.urls}
    known |= {address(group.document.page.url) for group in listing}
    urls = [url for url in category_urls(Document(first)) if address(url) not in known]
    is_paged = bool(listing and next_url(listing[0].document))
    folder = urlsplit(first.url).path.rstrip("/")
    if is_paged:  # Those beneath it hold parts of what it holds.
        urls = [url for url in urls if not urlsplit(url).path.startswith(f"{folder}/")]
    probed = urls[:: max(len(urls) // CATEGORY_PAGES, 1)][:CATEGORY_PAGES]
    pages = {url: await fetch(url, LISTING) for url in probed}
    groups = {url: group for url, page in pages.items() if page and (group := as_listing(page))}
    if not any({*map(address, group.urls)} - known for group in groups.values()):
        return
    # A menu that is not all categories vouches only for those that were seen.
    is_sure = len(groups) == len(probed)
    starts = urls if is_sure else list(groups)
    listings = [[group] for group in groups.values()]
    if not is_paged:
        listings[0] = await _page_through(listings[0][0], fetch)
    if listing and not is_paged and not folder:  # A home page features products of the categories.
        sample.listings, sample.starts = [], []
    sample.listings += listings
    sample.starts += starts
    sample.notes.append(
        f"{len(starts)} categories from the menu were added to start, and {len(groups)} of them "
        "were fetched. Remove those that you do not want."
    )
    if not is_sure and len(urls) > len(probed):
        sample.notes.append(f"{len(urls) - len(probed)} more links may be categories. Add them.")


def _varied(sample: SiteSample) -> list[str]:
    """Cards of each shape in turn, since the unusual products are the ones that break a draft."""
    shapes: dict[frozenset[str], list[str]] = defaultdict(list)
    for group in chain(*sample.listings):
        for card in group.cards:
            if same_site(card.url, group.document.page.url):
                shapes[card_shape(group.document, card)].append(card.url)
    spread = (urls[:: max(len(urls) // ITEM_PAGES, 1)] for urls in shapes.values())
    in_turn = (url for urls in zip_longest(*spread) for url in urls if url)
    return list(dict.fromkeys(in_turn))[:ITEM_PAGES]
