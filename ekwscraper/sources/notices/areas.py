"""The usable floor area and the plot's, among those of cellars, rooms and whole buildings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from ekwscraper.sources.notices.findings import Finding, found, sentence_start

FLOOR, PLOT = AREAS = ("area_m2", "plot_area_m2")
REACH, LARGEST_FLAT = 260, 300

_NUMBER = r"(?>\d{1,3}(?:[ .]\d{3}(?!\d)){1,9}(?:,\d+)?|\d+(?:[,.]\d+)?)"
_UNIT = r"(?:m\s?[2²](?!\d)|m\.?\s?kw\b|ha\b|ar(?:a|y|ów)?\b|metr\w+\s+kw\w*)"
_AREA = re.compile(
    rf"(?<![\d,/])(?<!\d\.)(?<!nr\s)(?P<number>{_NUMBER})\s*(?P<unit>{_UNIT}|m\b(?!\.\s*[A-Z\d]))"
    r"(?:(?<=ha)(?:\s+(?P<ares>\d\d?)\s*a(?:r\w*)?\b)?(?:\s+(?P<metres>\d{1,4})\s*m[2²])?)?"
    rf"|(?<=[\s(\[])(?P<head>{_UNIT})[)\]]?\s?:\s*(?P<cell>{_NUMBER})(?![/\d]|\s*{_UNIT})",
    re.I,
)
_LABEL = re.compile(
    r"\bpow(?:ierzchni\w*|\b\.?)(?:\s*(?:użytk\w*|łączn\w+))?|\bobszar\w*|\bp\.u\.", re.I
)
_NOUN = re.compile(
    r"\b(?:(?P<extra>piwni|komór|pomieszcze|garaż|balkon|strych|taras|ogród|loggi|przynależ"
    r"|gospodarcz|wiat[ay]\b|służebn|użytek|użytk(?:i|u|ów)\b|klas[ay]\b|część\s+mieszkaln"
    r"|(?<!\bz )poddasz)"
    r"|(?P<room>pok[oó]j|pokoi|kuch|łazien|przedpok|wc\b|korytarz|izb)"
    r"|(?P<flat>lokal(?:u|e|i|em|ow\w+)?\b|mieszkani[aeu]\b)"
    r"|(?P<building>budyn|dom(?:u|em)?\b)"
    r"|(?P<plot>działk|działce|działek|dz\.|grunt|obręb)|(?P<estate>nieruchomo))",
    re.I,
)
_NOT_IT = re.compile(
    r"zabudowy|całkowit|czynn|sprzedaży|\bok\.|około|powyżej|poniżej|minim|maksym|mniejsz|większ"
    r"|\bdo\s*$",
    re.I,
)
_ANOTHER_PLOT = re.compile(r"służebno|sąsiad|sąsiedn|graniczy|przylega|\bdojazd|\bdostęp", re.I)
_PARCEL = re.compile(r"\b(?:działk\w+|działce|działek|dz\.|nr)\s*(?:nr\s*)?(\d[\d/]*)", re.I)
_LISTED = re.compile(
    r"[\s,;(]*(?:(?:i|oraz|a)\s+)?(?:(?:(?:dz\.|działk\w+|lokal\w*)\s*)?(?:nr\s*)?[\d/]+[\s:–-]+)?",
    re.I,
)
_OF_THE_BUILDING = re.compile(r"budyn\w+\s+(?:\w+\s+){0,2}pow[^,]*$|pow[^,]*budynk[^,]*$", re.I)
_SELLS_A_FLAT = re.compile(
    r"(?:sprzeda\w+|zbyci\w+|licytacj\w+)\W+(?:\w+\W+){0,5}?(?:lokal|mieszkani)"
    r"|\blokal\w*\s+(?:\w+\s+)?nr",
    re.I,
)


def find_areas(text: str) -> dict[str, list[Finding]]:
    by_kind: dict[str, list[Finding]] = defaultdict(list)
    parcels: dict[Finding, str] = {}
    for kind, label, area in _statements(text):
        value = _square_metres(area)
        finding = found(text, _plain(value), area.span(), label)
        if area["cell"] and re.match(r"\s+\d", text[area.end() :][:3]):
            finding = finding.doubted("Its cell holds several numbers.")
        elif re.match(r"0\d", area["number"] or area["cell"]):
            finding = finding.doubted("Its number has lost a comma.")
        elif kind in ("plot", "estate") and value != int(value):
            finding = finding.doubted("Plots are measured in whole metres.")
        elif kind == "flat" and value > LARGEST_FLAT:
            finding = finding.doubted("It may be the whole building's.")
        by_kind[kind].append(finding)
        if named := _PARCEL.findall(text[max(label.start() - 25, 0) : area.start()]):
            parcels[finding] = named[-1]
    if _SELLS_A_FLAT.search(text):
        floors, plots = by_kind["flat"] or by_kind["usable"] or by_kind["total"], by_kind["plot"]
    else:
        floors = by_kind["building"] + by_kind["usable"] + by_kind["flat"]
        plots = by_kind["plot"] + by_kind["estate"]
    plots = _total(plots)
    if len({parcels[plot] for plot in plots if plot in parcels}) > 1:
        # Parcels of one size would otherwise confirm each other.
        plots = [plot.doubted("It is the area of one of several parcels.") for plot in plots]
    return {FLOOR: floors, PLOT: plots}


def _statements(text: str) -> Iterator[tuple[str, re.Match[str], re.Match[str]]]:
    """Each area's kind, label and digits. In a list, one label serves them all."""
    previous, kind, label = 0, "other", None
    for area in _AREA.finditer(text):
        start = max(previous, sentence_start(text, area.start(), REACH))
        clause = text[start : area.start()]
        if labels := list(_LABEL.finditer(text, max(start, area.start() - 90), area.end())):
            label = labels[-1]
            statement = text[label.start() : area.end()]
            is_vague = _NOT_IT.search(text[label.start() : area.start()])
            # Conversion to text often loses the 2 of m². Far from its label, it is a length.
            is_length = area["unit"] == "m" and area.start() - label.end() > 3
            kind = "other" if is_vague or is_length else _kind(clause, statement)
        elif start > previous or not _LISTED.fullmatch(clause):
            kind = "other"
        previous = area.end()
        if label and kind != "other":
            yield kind, label, area


def _kind(clause: str, statement: str) -> str:
    """What the area is of, going by the nearest noun before it."""
    nouns = [noun.lastgroup or "" for noun in _NOUN.finditer(clause)]
    nearest, is_usable = (
        nouns[-1] if nouns else "estate",
        re.search(r"użytk|p\.u\.", statement, re.I),
    )
    if nearest == "extra":
        is_total = (
            is_usable and "flat" in nouns and re.search(r"wraz\s+z|łącznie\s+z", clause, re.I)
        )
        return "total" if is_total else "other"
    if nearest == "plot" and _ANOTHER_PLOT.search(clause[-90:]):
        return "other"
    if nearest == "room" and "flat" in nouns and re.search(r"łączn\w+\s+pow", clause[-30:], re.I):
        return "total"
    if re.search(r"(?:ha|\bar\w{0,2})\b", statement):
        return "plot"
    if nearest == "flat":
        return "total" if re.search(r"łączn|ogóln", clause[-70:], re.I) else "flat"
    if not is_usable:
        return nearest if nearest in ("plot", "estate") else "other"
    # "A flat in the building at …, of a usable area of", but not "The building's usable area".
    if "flat" in nouns and not _OF_THE_BUILDING.search(clause) and "przynależy" not in clause:
        return "flat"
    return "building" if "building" in nouns else "usable"


def _total(plots: list[Finding]) -> list[Finding]:
    """Where the notice adds up its parcels, the sum is the plot."""
    sizes = [Decimal(plot.value or 0) for plot in plots]
    parts = [size for size in sizes if size != max(sizes)]
    if parts and max(sizes) in (sum(parts), sum(set(parts))):
        return [plots[sizes.index(max(sizes))].confirmed("the sum of its parcels")]
    return plots


def _square_metres(area: re.Match[str]) -> Decimal:
    number, unit = area["number"] or area["cell"], (area["unit"] or area["head"]).lower()
    scale = {"h": 10_000, "a": 100}.get(unit[0], 1)
    if "," in number or number.count(".") > 1 or scale == 1:
        number = re.sub(r"\.(?=\d{3}(?!\d))", "", number)
    rest = int(area["ares"] or 0) * 100 + int(area["metres"] or 0)
    return Decimal(number.replace(" ", "").replace(",", ".")) * scale + rest


def _plain(value: Decimal) -> str:
    return f"{value.normalize():f}"
