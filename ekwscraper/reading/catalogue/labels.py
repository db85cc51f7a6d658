"""What the words beside a price say of it: net or gross, and per what."""

import re
from functools import cache, lru_cache

from ekwscraper.messages import N_, Message
from ekwscraper.reading.catalogue.fields import Value
from ekwscraper.reading.refusals import implausible, quoted

_TAX = (
    r"(?:(?:of|gesetzl\.|ges\.) )?(?:\d+ ?% ?)?"
    r"(?:VAT|tax(?:es)?|GST|MwSt|USt|btw|IVA|TVA|DPH|moms|mva|alv|ÁFA|DDV|PDV|KDV|PVM|PVN|НДС|ПДВ"
    r"|ДДС|ΦΠΑ)\b\.?"
)
_WITHOUT = (
    r"(?:\b(?:ex|excl?|excluding|exclusive|exkl|ekskl|eks|escl|plus|without|before|zzgl|ohne|bez"
    r"|brez|be|hors|sin|sem|senza|más|f[aă]r[aă]|zonder|utan|uden|без|χωρίς)|\+)"
)
_WITH = (
    r"\b(?:inc|incl|including|inclusive|inkl|with|z|zawiera|w tym|s|sa|su|vč|včetně|cu|con|com|sis"
    r"|с|з|με)"
)
_NET = (
    rf"{_WITHOUT}\.? ?{_TAX}|税抜|税別|未稅"
    rf"|\b{_TAX} (?:excluded|not included|excl\b\.?|esclusa|no incluido|hariç|nélkül|0 ?%)"
)
SAYS_NET = re.compile(
    rf"{_NET}|\b(?:exclude|do(?:es)? not include) {_TAX}|\bprices? (?:is|are) net\b"
    r"|\bnet prices?\b|\bcen[ay] (?:są )?netto\b|\bnettopreis",
    re.IGNORECASE,
)
"""Whole phrases, since away from a price "net" may be a weight."""
PRICES = re.compile(r"price|\bcen[ay]|preis|prix|prezz|precio|цен", re.IGNORECASE)
TAX_WORDS = ("VAT", "MwSt", "etto")
"""A whole page is searched for those phrases only if it has one of these."""
GROSS = re.compile(
    rf"{_WITH}\.? {_TAX}|\b{_TAX} (?:included|inclus[a]?|inclu[ií]do|dahil)|税込|含稅"
    r"|\b(?:gross|brutt[oó]|брутто|(?-i:TTC))\b",
    re.IGNORECASE,
)
_TAX_NOTE = re.compile(rf"\W*(?:{_WITHOUT}|{_WITH})\.? ?{_TAX}", re.IGNORECASE)
_AMOUNT = re.compile(r"\d[\d .,'’]*[.,]\d\d\b")
_WORDS = {
    "net": re.compile(
        rf"{_NET}|\b(?:net|nett[oó]|нетто|(?-i:HT))\b(?![- ](?:weight|wt|gewicht))", re.IGNORECASE
    ),
    "gross": GROSS,
}
_TAX_NAMES = {
    "net": N_("net"),
    "gross": N_("gross"),
    "net gross": N_("net and gross"),
    "": N_("neither net nor gross"),
}


@lru_cache(maxsize=1024)
def tax_named(text: str) -> str | None:
    """Net or gross, whichever the text says first."""
    said = {found.start(): tax for tax, words in _WORDS.items() if (found := words.search(text))}
    return said[min(said)] if said else None


def is_about_tax(text: str) -> bool:
    """Whether it starts as "zzgl. 19% MwSt." does."""
    return bool(_TAX_NOTE.match(text))


def beside(price: str, box: str) -> str:
    """The box's text or, if it holds a net and a gross price, this one's share of it."""
    amounts, labels = _AMOUNT.findall(box), _AMOUNT.split(box)
    ours = _AMOUNT.findall(price)
    if len(amounts) < 2 or len(ours) != 1 or amounts.count(ours[0]) != 1:
        return box
    leads, trails = (any(w.search(labels[end]) for w in _WORDS.values()) for end in (0, -1))
    is_mixed = all(words.search(box) for words in _WORDS.values())
    return labels[amounts.index(ours[0]) + trails] if is_mixed and leads != trails else box


def check_label(spec: Value, candidates: list[str]) -> None:
    """The candidates are the texts around the price, the nearest first."""
    shown = quoted(candidates[-1])
    if spec.tax:
        said = ([tax for tax, words in _WORDS.items() if words.search(c)] for c in candidates)
        if (nearest := next(filter(None, said), [])) != [spec.tax]:
            wanted = Message(_TAX_NAMES[spec.tax])
            says = Message(_TAX_NAMES[" ".join(nearest)])
            template = N_("The price should be {wanted}, but its label says {says}: {shown}.")
            message = Message(template, wanted=wanted, says=says, shown=shown)
            raise implausible("price_label", message)
    if spec.unit and not any(map(_unit(spec.unit).search, candidates)):
        template = N_("The price should be per {unit}, but its label is {shown}.")
        raise implausible("price_label", Message(template, unit=spec.unit, shown=shown))


def without_label(text: str, spec: Value) -> str:
    """The text without the words that the definition expects there."""
    if not (spec.tax or spec.unit):
        return text
    if spec.tax:
        text = _WORDS[spec.tax].sub("", text)
    if spec.unit:
        text = _unit(spec.unit).sub("", text)
    return re.sub(r"\(\s*\)", "", text).strip(" ,")


@cache
def _unit(unit: str) -> re.Pattern[str]:
    per = r"(?:/ ?|\b(?:per|za|pro|je|par|за) |(?<!\w)(?<!\d ))"
    return re.compile(rf"{per}{re.escape(unit)}(?![\w²³])\.?", re.IGNORECASE)
