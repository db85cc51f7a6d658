"""What a label, or the name of an element, says about the kind of an amount."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

PRICE = (
    "price|cena|preis|prix|prezzo|precio|preço|prijs|pris|preț|pret|hinta|ár|fiyat|kaina|cijena"
    "|цена|ціна|τιμή|価格|价格|售價|價|판매가|가격|giá|harga|ราคา|מחיר|السعر|قیمت|стоимость|hind|preco"
)
_FORMER = (
    r"was|were|before|previously|formerly|r\.?r\.?p|m\.?s\.?r\.?p|compare (?:at|to)|uvp|statt"
    r"|vorher|bisher|avant|au lieu de|antes|invece di|anziché|było|zamiast|adviesprijs|původně"
    r"|(?:old|former|previous|recommended retail) price|(?:original )?price was|alter preis"
    r"|(?:stara|poprzednia) cena|cena (?:poprzednia|katalogowa|sugerowana|przed \w+)"
    r"|ancien prix|prix conseillé|precio anterior|prezzo consigliato|původní cena|старая цена"
    r"|m\.r\.p|mrp|før(?:pris)?|tidigare(?: pris)?|ennen|pierwotna cena wynosiła|preț vechi"
    r"|(?:cena p[řr]ed|harga sebelum|prix avant|precio antes de|preis vor|price before) \w+"
    r"|(?:doporučená|odporúčaná|rekommenderat|vejledende) (?:cena|pris)(?: \w+){0,2}|piyasa \w+"
    r"|ursprünglicher preis war|стара ціна|régi ár|原價|原价|市價|定価|소비자가"
)
_REGULAR = (
    r"(?:regular|original|list|retail|normal|standard|full)(?: price)?|reg|originally|listino"
    r"|^de"
    r"|cena (?:regularna|detaliczna)|(?:normal|listen)preis|regulärer preis|prix (?:normal|initial)"
    r"|prix habituel|precio (?:normal|habitual)|běžná cena"
    r"|norm|ord(?:inarie|\.)? pris|normalpris|定價|定价"
)
_REDUCED = (
    r"now(?: only)?|only|sale|(?:sale|special|our|your|online|current|final|offer|deal) price"
    r"(?: is)?|teraz|tylko|cena promocyjna|nowa cena|jetzt(?: nur)?|nur|(?:sonder|angebots)preis"
    r"|aktionspreis|prix promo\w*|promocja"
    r"|maintenant|ahora|nyní|por(?: apenas)?|clearance|(?:with )?deal(?: of the day)?"
    r"|offerta|oferta|aktualna cena(?: wynosi)?|aktueller preis(?: ist)?|ora|agora|nyt|nu|nå"
    r"|tarjous|tilbud|akční cena|akciós ár|[iİ]ndirimli|特價|特价|優惠價|优惠价"
)
_FROM = r"from|starting at|as low as|od|ab|dès|[àa] partir de|desde|a partire da|vanaf|от|від"
_FEES = (
    r"shipping|delivery|postage|p&p|versand\w*|lieferung|dostaw\w+|wysyłk\w+|livraison"
    r"|spedizione|env[ií]o|verzend\w+|doprava|доставка|frete|portes|frais de port|fra[kg]t"
    r"|leverans|levering"
    r"|toimitus\w*|szállítás\w*|kargo|livrare|poštovné|przesyłk\w+|kurier\w*|送料|運費|运费|배송비"
)
_CONDITION = (
    r"(?:with|after|for|z|s|mit|avec|con|com|no|via)(?: \S+){0,2} (?:code|kodem|kódem|coupon"
    r"|kuponem|cupón|cupom|pix|transferencia|trade-in|rebate|members?|(?:club)?card|kartą|subscription)\b"
)
"""What a customer needs, to get a lower price."""
SAVES = (
    r"(?:you )?save[sd]?|oszczędzasz|taniej o|(?:sie )?sparen(?: sie)?|[ée]conomi[sz]\w+|risparmia?"
    r"|ahorras?|bespaar|ušetří\w+|spar(?:a|er)?|säästät|zniżka"
)
SAVING = (
    rf"{SAVES}|savings?|discount|rabat\w*|экономия|скидка|[ée]conomi\w+(?: de)?|ersparnis"
    r"|risparmi\w*|ahorr\w+|bespaar\w*"
)
_PAST_MONTH = r".*\b30 (?:dni|days|tage\w?|jours|giorni|días)\b.*"
"""Shops in the EU must show the lowest price of the last 30 days beside a reduced one."""
_OTHER = (
    rf"(?:{_FEES})(?: \w+)?|{SAVING}|(?:najniższa|lowest|niedrigster) .*|{_PAST_MONTH}"
    r"|over|över|über|under|above|up to|spend|powyżej|ponad"
    r"|(?:club\w*|members?(?:hip)?|family|prime|loyalty|card|student|app|unit|combo|bundle) price"
    r"|(?:sub)?total|razem|cart|basket|koszyk|warenkorb"
    r"|deposit|kaucja|pfand|rat[ay]|(?:payments|instal+ments) of|\d+ ?x(?: de)?|approx\w*|estimate"
    r"|^tax|^vat|dont|[ée]co[- ]?part\w*|coupon|voucher|gutschein|kupon|cashback|grundpreis|podatek"
    r"|buy \d+(?: for)?"
    r"|\d+ (?:or more|fois|rat[ye]?|cuotas|meses)\b.{0,20}|warranty|protection plan|gift wrap\w*"
    rf"|{_CONDITION}.{{0,12}}"
    r"|spar-abo|subscri\w+"
)
_NO_LABEL = (
    rf"(?:free|gratis|darmowa|kostenlose\w?) (?:{_FEES})|(?:{_FEES}) (?:gr[aá]t\w+|offerte|free)"
    r"|(?:add to|in den) \w+|\d\d? ?% \w+"
)
"""Badges and buttons, which stand beside a price and say nothing of it."""
_MEASURED = re.compile(
    r"\(?(?:/|per |pro |za |par |a )\s?(?:\d+ ?)?(?:mo(?:nth|nat|is)?|m-?c|mies\w*|week|mes[e]?)\b"
    r"|(?:/|per |pro |za )\s?\d+ ?[^\W\d]|(?:/|per |pro |za )\s?\w+\.? ?\)|(?:monthly|mtl)\b"
    rf"|[x×] ?\d+ ?(?:rat|mo|mes|mois)|{_CONDITION}(?!:)",
    re.IGNORECASE,
)
_NAMED_AFTER = re.compile(
    rf"(?:de |di |z )?(?:{_FEES}|off|rabatt?u?|taniej|discount|descuento|desconto|sconto|réduction"
    r"|korting|gespart|cashback|or more|gift)\b|[x×] ?\d|以上|이상",
    re.IGNORECASE,
)
WITHHELD = re.compile(
    r"^free$|(?:on|upon) (?:request|application)|\bcall\b|\bP\.?O\.?A\b|in (?:cart|basket)|log ?in"
    r"|zapytaj|auf anfrage|sur demande|su richiesta|consult|по запросу|^\D{0,3}0[.,]00\D{0,3}$",
    re.IGNORECASE,
)
"""What stands in the place of a price that the shop does not give."""
SAYS_WITHHELD = re.compile(r"\b(?:see \w* ?price|(?:call|ask) for (?:a )?price|a quote)", re.I)
"""The same, in words that say so wherever they stand."""
_LABELS = re.compile(
    rf"(?<!\w)(?:{_FORMER}|{_REGULAR}|{_REDUCED}|{PRICE})(?!\w)[ :.]*|(?<!\d)[,.](?= |$)", re.I
)

_KIND_OF_PRICE = re.compile(
    rf"(?=.*(?:{PRICE}))(?:{_FORMER}|{_REGULAR}|{_REDUCED})(?: price)?", re.I
)

_TOKEN = re.compile(r"(?i:price)|[A-Z]?(?:(?!price)[a-z])+|[A-Z]+(?![a-z])")
_PRICE_NAMES = frozenset({*PRICE.split("|"), "prices", "prc", "pricing", "amount", "money", "cost"})
_STRUCK_NAMES, _FORMER_NAMES, _REGULAR_NAMES, _REDUCED_NAMES, _OTHER_NAMES, _FLAGS = (
    frozenset(words.split())
    for words in (
        "crossed strike striked strikethrough struck through linethrough streichpreis slashed",
        "was old former previous prev before compare rrp msrp srp mrp uvp stara streich barre",
        "regular original origin orig org list listino retail normal standard base full",
        "now sale special final current new reduced discounted promo aktion promocja",
        "shipping delivery postage saving savings save saved installment installments instalment "
        "monthly finance financing club member omnibus lowest30 ppu grundpreis coupon ecotax deee "
        "parcelas loyalty points yousave economy tier warranty",
        "has no not with without tax vat free",
    )
)


def _ending(words: str) -> re.Pattern[str]:
    """A label stands right before its amount. Further off, the word may be part of a name."""
    return re.compile(rf"(?<!\w)(?:{words})(?: (?:{PRICE}))?[\s:：.*(]*$", re.IGNORECASE)


_SAYS_FORMER, _SAYS_REGULAR, _SAYS_REDUCED, _SAYS_FROM, _SAYS_OTHER, _SAYS_NOTHING = map(
    _ending, (_FORMER, _REGULAR, _REDUCED, _FROM, _OTHER, _NO_LABEL)
)
_REMARK = re.compile(rf"\W*(?:{SAVES}|{_PAST_MONTH})\W*", re.IGNORECASE)
_SAYS_PRICE = _ending(rf"\w*(?:{PRICE})(?: \S+){{0,2}}")
_NAMED_NET = re.compile(r"(?:ex|excl|excluding|without|no)[-_]?(?:tax|vat)|netto", re.IGNORECASE)


@lru_cache(maxsize=1024)  # A shop repeats its labels on every page.
def kind(
    before: str, after: str, names: tuple[str, ...], is_own_words: bool
) -> Literal["current", "former", "from", "other"]:
    """`is_own_words` says that what follows the amount is in the amount's own element."""
    if is_named_former(before, names):
        return "former"
    if (
        (_SAYS_OTHER.search(before) and not _SAYS_NOTHING.search(before))
        or (before.endswith("+") and not re.search(r"(?<!\d)1 ?\+$", before))  # 1+ is a first tier
        or re.search(r"\d ?[^\W\d]+ =$", before)  # 100 g =
        or _MEASURED.match(after)
        or (is_own_words and _NAMED_AFTER.match(after))
        or any(_tokens(name) & _OTHER_NAMES for name in names)
    ):
        return "other"
    return "from" if _SAYS_FROM.search(before) else "current"


def is_named_former(before: str, names: tuple[str, ...]) -> bool:
    is_struck = any(_tokens(name) & _STRUCK_NAMES for name in names)
    return bool(is_struck or _SAYS_FORMER.search(before) or _is_named(names, _FORMER_NAMES))


@lru_cache(maxsize=1024)
def is_regular(before: str, names: tuple[str, ...]) -> bool:
    return bool(_SAYS_REGULAR.search(before)) or _is_named(names, _REGULAR_NAMES)


@lru_cache(maxsize=1024)
def is_reduced(before: str, names: tuple[str, ...]) -> bool:
    return bool(_SAYS_REDUCED.search(before)) or _is_named(names, _REDUCED_NAMES)


def is_a_remark(label: str) -> bool:
    """Whether it is the whole label of an amount that only comments on a reduction."""
    return bool(_REMARK.fullmatch(label))


def is_called_price(before: str, names: Iterable[str]) -> bool:
    return bool(_SAYS_PRICE.search(before)) or any(_tokens(n) & _PRICE_NAMES for n in names)


def after_price(label: str) -> str:
    """What a label such as "Price with a code" adds to that word."""
    return re.split(rf"(?i)(?:{PRICE})\w*", label)[-1]


def is_named_net(names: Iterable[str]) -> bool:
    return any(map(_NAMED_NET.search, names))


def is_bare_price(names: Iterable[str]) -> bool:
    """Whether an element of these names would hold a price, though it shows no currency."""
    return any(_tokens(name) & _PRICE_NAMES - {"amount"} for name in names)


def is_a_label(text: str) -> bool:
    """Whether it says which price an amount is, and nothing else."""
    return bool(_KIND_OF_PRICE.fullmatch(text))


def without_labels(text: str) -> str:
    return " ".join(_LABELS.sub(" ", text).split())


def _is_named(names: Iterable[str], words: frozenset[str]) -> bool:
    """old-price and was are such names, and old-spice is not."""
    return any(
        tokens & words and (tokens <= words or tokens & _PRICE_NAMES)
        for tokens in map(_tokens, names)
    )


@lru_cache(maxsize=4096)
def _tokens(name: str) -> frozenset[str]:
    """None for a name such as has-old-price, which is about something else."""
    tokens = frozenset(token.lower() for token in _TOKEN.findall(name))
    return tokens & _PRICE_NAMES if tokens & _FLAGS else tokens
