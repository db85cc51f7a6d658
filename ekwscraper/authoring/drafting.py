"""A whole definition from a sample of a site, tried on pages that it was not learned from."""

from collections import Counter
from collections.abc import Mapping, Sized
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from urllib.parse import urlsplit

from pydantic import ValidationError

from ekwscraper.authoring.cards import items_selector
from ekwscraper.authoring.exploring import ItemPage, SiteSample
from ekwscraper.authoring.feeds.embedded import embedded_draft, has_embedded_product
from ekwscraper.authoring.field_learning import FieldLearner
from ekwscraper.authoring.paging import find_counts, find_next
from ekwscraper.authoring.product import ProductPage, Spec
from ekwscraper.authoring.scaffold import Draft, Scaffold
from ekwscraper.authoring.variants import count_variants, with_variants
from ekwscraper.errors import UserError
from ekwscraper.reading import blocks, values
from ekwscraper.reading.catalogue import Catalogue
from ekwscraper.reading.catalogue.choices import offers_a_choice
from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.catalogue.listing import ListingPage
from ekwscraper.reading.catalogue.sections import Listing
from ekwscraper.reading.catalogue.urls import address
from ekwscraper.reading.catalogue.witnesses import Origin
from ekwscraper.reading.outcome import Violation
from ekwscraper.reading.source import Dossier

LEARNED_FROM = 12
"""The most pages for a first draft. The second may have twice as many."""


_DISTRUSTED = {
    "markup_mismatch": "markup",
    "url_mismatch": "url",
    "cut_off": "end_tags",
    "currency": "markup",
}
_ROUNDS, _SEARCHED = 4, 50


def check_given(options: Mapping[str, str | None]) -> dict[str, str]:
    """The key, locale and currency that a person settled. Raises UserError."""
    checks = {"locale": values.check_locale, "currency": values.check_currency}
    try:
        return {name: checks.get(name, str)(value) for name, value in options.items() if value}
    except ValueError as error:
        raise UserError(str(error)) from None


def draft(sample: SiteSample, examples: Mapping[str, str], given: Mapping[str, str]) -> Draft:
    """Raises UserError."""
    if examples and not sample.items and not sample.listings[0][0].document.page.role:
        # Whoever gives a saved page with examples has a record's page in mind.
        sample = SiteSample(
            items=[ItemPage(None, walk[0].document.page) for walk in sample.listings]
        )
    drafter = _Drafter(sample, examples, given)
    found = drafter.from_items() if sample.items else drafter.from_cards()
    if found.page.role and not sample.listings and list(found.made.fields) == ["title"]:
        raise UserError(
            f"{found.page.url} shows no cards of products, and no product. Give a listing's "
            "address. If scripts draw the page, save it from a browser and give the file."
        )
    origin = next(filter(None, (*sample.starts, Document(found.page).address)), None)
    if origin:
        parts = urlsplit(origin)
        base_url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        found.made.settings = {"base_url": base_url} | found.made.settings
    found.made.notes += drafter.notes
    return found


class _Drafter:
    def __init__(
        self, sample: SiteSample, examples: Mapping[str, str], given: Mapping[str, str]
    ) -> None:
        self._sample, self._examples, self._given = sample, examples, given
        self.notes = list(sample.notes)
        self._settings: Spec = {}
        self._listings: list[ListingPage] = []
        self._listing = self._learn_listing() if sample.listings else {}

    def _learn_listing(self) -> Spec:
        groups = list(chain(*self._sample.listings))
        starts = [
            urlsplit(url)._replace(scheme="", netloc="").geturl() for url in self._sample.starts
        ]
        if not starts:
            self.notes.append("The saved listing does not say where it is. Set base_url and start.")
        listing: Spec = {"start": starts if len(starts) > 1 else "".join(starts) or "/"}
        if not (items := items_selector(groups)):
            self.notes.append("listing is left out: no selector finds its cards, and only them.")
            return {}
        listing["items"] = items
        if following := find_next([group.document for group in groups]):
            listing["next"] = following
        else:
            self.notes.append(
                "No link to a next page was found. If there is one, add listing.next."
            )
        terms = Listing.model_validate(listing)
        walks = [[ListingPage(terms, g.document) for g in walk] for walk in self._sample.listings]
        self._listings = list(chain(*walks))
        if not (counts := find_counts(walks)):
            self.notes.append("listing.total is left out: no count on the page fits the cards.")
        return listing | counts

    def from_items(self) -> Draft:
        items = self._usable_items()
        # Few products may have variants, and they change the whole definition.
        varied = (item for item in items[:_SEARCHED] if count_variants(self._product(item)) > 1)
        if telling := next(varied, None):
            items.sort(key=lambda item: item is not telling)
        cut = min(len(items) - len(items) // 3, LEARNED_FROM)
        learned, unseen = items[:cut], items[cut:]
        try:
            made = self._learn(learned)
        except UserError:
            if not unseen:
                raise
            learned, unseen = items[: 4 * LEARNED_FROM], items[4 * LEARNED_FROM :]
            made = self._learn(learned)
        failed = self._failures(made, unseen)
        score = _score(learned, unseen, failed) or [
            f"Learned from {_pages(len(learned))}. No other page was there to try it on. Give "
            "several, or a listing's URL."
        ]
        if failed or 0 < len(unseen) < 3:
            learned += [*failed][:LEARNED_FROM] if len(unseen) > LEARNED_FROM else unseen
            second = self._learn(learned)
            unseen = [item for item in unseen if item not in learned]
            if second.definition != made.definition:
                made, failed = second, self._failures(second, unseen)
                score = _score(learned, unseen, failed) or [
                    *score,
                    f"It then learned from all {len(learned)}.",
                ]
        failed |= self._failures(made, learned)
        causes = Counter(violation.cause for violation in failed.values())
        for cause, count in causes.most_common(5):
            item, first = next(one for one in failed.items() if one[1].cause == cause)
            where = item.page.file or item.page.url
            self.notes.append(f"It refuses {_pages(count)}, such as {where}: {first.message}")
        return Draft(made, next((i for i in learned if i not in failed), learned[0]).page, score)

    def _usable_items(self) -> list[ItemPage]:
        """Without block pages, damaged files, and copies of one page."""
        sound: dict[str, ItemPage] = {}
        flaws = []
        for item in self._sample.items:
            if values.check_encoding(item.page) and "\ufffd" not in item.page.body.decode(
                errors="replace"
            ):
                item = replace(item, page=replace(item.page, encoding="utf-8"))
                self._settings["encoding"] = "utf-8"  # The site declares another one.
            page = item.page
            flaw = blocks.cut_off(page) or values.check_encoding(page)
            if not flaw and not ProductPage(Document(page)).products:
                flaw = None if has_embedded_product(Document(page)) else blocks.recognise(page)
            if flaw:
                flaws.append(f"{page.file or page.url} is not used: {flaw.message}")
            else:
                sound.setdefault(page.id, item)
        if not sound:
            raise UserError(f"{flaws[0]} Save a page that shows one record.")
        self.notes += flaws[:3] + [f"Nor are {len(flaws) - 3} more pages."] * (len(flaws) > 3)
        return list(sound.values())

    def _learn(self, items: list[ItemPage]) -> Scaffold:
        pages = [self._product(item) for item in items]
        made = self._for_variants(self._from_pages(pages), pages, items)
        for _ in range(_ROUNDS):
            flaws = Counter((v.check, v.field) for v in self._failures(made, items).values())
            usual = [flaw for flaw, count in flaws.items() if 2 * count > len(items)]
            if not (usual and _relax(made, *usual[0])):
                break
        return made

    def _from_pages(self, pages: list[ProductPage]) -> Scaffold:
        made = self._from_json(pages) or FieldLearner(pages, self._examples, self._given).learn()
        made.listing, made.settings = self._listing, made.settings | self._settings
        return made

    def _from_json(self, pages: list[ProductPage]) -> Scaffold | None:
        """For pages that show no amount, since scripts draw them."""
        if any(page.display.amounts or page.products for page in pages):
            return None
        return embedded_draft([page.document for page in pages], self._examples, self._given)

    def _for_variants(
        self, made: Scaffold, pages: list[ProductPage], items: list[ItemPage]
    ) -> Scaffold:
        page = max(pages, key=count_variants)
        if (count := count_variants(page)) < 2:
            if any(offers_a_choice(page.body) for page in pages):
                made.notes.append(
                    "A page offers a choice, such as of sizes. Only the variant shown is read."
                )
            return made
        tried = []
        # What was learned from a range of prices must not pass for a missing price.
        plain = [one for one in pages if count_variants(one) < 2]
        usual = made
        with suppress(UserError):
            usual = self._from_pages(plain) if plain else made
        for other in with_variants(usual, page):
            with suppress(ValidationError):
                tried.append((other, self._failures(other, items)))
        why = "The page shows none of them, or no currency."
        if tried:
            best, failed = min(tried, key=lambda one: len(one[1]))
            if len(failed) <= len(self._failures(made, items)):
                best.notes.append("Each variant is a record.")
                return best
            why = next(iter(failed.values())).message
        made.notes.append(f"A page has {count} variants, whose prices are left out. {why}")
        return made

    def _product(self, item: ItemPage) -> ProductPage:
        document = Document(item.page)
        url = item.url or document.address
        for listing in self._listings if url else ():
            for card in listing.cards.values():
                if address(card.url) == address(url or ""):
                    return ProductPage(document, Origin(url, listing, card))
        return ProductPage(document, Origin(url))

    def _failures(self, made: Scaffold, items: list[ItemPage]) -> dict[ItemPage, Violation]:
        source, failed = Catalogue("draft", made.definition, ""), {}
        for item in items:
            url, page = item.url, item.page
            listing = next((one for one in self._listings if url in one.cards), None)
            pages = (page, listing.document.page) if listing else (page,)
            if violations := source.read(Dossier(url or page.url, pages)).violations:
                failed[item] = violations[0]
        return failed

    def from_cards(self) -> Draft:
        """With no product's page at hand, the records are the listing's own cards."""
        if not self._listing:
            raise UserError(f"{self.notes[-1]} Give products' pages too.")
        group = self._sample.listings[0][0]
        made = Scaffold({"key": "url"}, dict(self._listing))
        made.page["each"] = made.listing.pop("items")
        made.fields = {
            "url": {"xpath": "@href", "type": "url"},
            "title": {"xpath": ".", "optional": True},
        }
        self.notes.append(
            "No product's page was there, so the records are the listing's links. For prices, "
            "give products' pages too."
        )
        return Draft(made, group.document.page, [f"Learned from {_pages(len(self._listings))}."])


def _score(learned: list[ItemPage], unseen: list[ItemPage], failed: Sized) -> list[str]:
    read = f"It reads {len(unseen) - len(failed)} of {len(unseen)} other pages."
    return [f"Learned from {_pages(len(learned))}.", read] if unseen else []


def _relax(made: Scaffold, check: str, name: str) -> bool:
    """Mends a draft that refuses most of the sound pages. Says whether it could."""
    unseen = [one for one in ("in_stock", "price") if _is_unseen(made.fields.get(one))]
    is_worth_it = name in ("", "price", made.settings["key"]) and name not in unseen
    witness = _DISTRUSTED.get(check) if is_worth_it else None
    if witness == "markup" and unseen:
        name = unseen[0]  # It would have no witness left.
    elif witness:
        made.settings["distrust"] = [*made.settings.get("distrust", []), witness]
        made.notes.append(
            f"distrust names {witness}: it contradicts most of these pages. Check it."
        )
        return True
    if name not in made.fields or name == made.settings["key"]:
        return False
    del made.fields[name]
    made.elsewhere.pop(name, None)
    made.notes.append(f"{name} is left out: it fails the check {check} on most of these pages.")
    return True


def _is_unseen(spec: Spec | None) -> bool:
    return spec is not None and ("css" not in spec or "::attr(" in spec["css"])


def _pages(count: int) -> str:
    return f"{count} page{'s' * (count != 1)}"
