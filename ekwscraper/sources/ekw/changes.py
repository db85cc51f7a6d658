"""What happened in a register between two checks, the most pressing first."""

from collections.abc import Callable, Iterator

from ekwscraper.reading.outcome import Fields
from ekwscraper.sources.ekw import phrases
from ekwscraper.sources.ekw.model import SECTIONS
from ekwscraper.sources.ekw.wording import term

_PARTS = {
    "parcels": "I-O",
    "buildings": "I-O",
    "flat": "I-O",
    "area": "I-O",
    "rights": "I-Sp",
    "flat_shares": "II",
}
_BY_SECTION = ("migration_comments", "remarks", "unfamiliar_fields")


def changes(before: Fields, after: Fields) -> list[str]:
    # What one check did not read has neither appeared nor gone.
    read = set(SECTIONS) - {*before["missing_sections"], *after["missing_sections"]}

    def both(field: str) -> list[list[Fields]]:
        return [[part for part in f[field] if part["section"] in read] for f in (before, after)]

    lines = []
    if before["encumbrances"] != after["encumbrances"]:
        lines.append(f"Encumbrances: {before['encumbrances']} → {after['encumbrances']}")
    if before["closure"] != after["closure"]:
        closure = phrases.joined(term(after["closure"]), after["closed_on"], separator=" on ")
        lines.append(f"Closure: {term(before['closure'])} → {closure}")
    old, new = both("pending_applications")
    lines += _compare("pending application", old, new, _filing, _pending)
    if "IV" in read:
        old, new = before["mortgages"], after["mortgages"]
        lines += _compare("mortgage", old, new, _number, phrases.mortgage)
    if "III" in read:
        old, new = before["entries"], after["entries"]
        lines += _compare("entry in section III", old, new, _number, phrases.entry)
    if "II" in read:
        lines += _compare("owner", before["owners"], after["owners"], _holder, phrases.holding)
    changed = [
        part for part, name in _PARTS.items() if name in read and before[part] != after[part]
    ]
    changed += [part for part in _BY_SECTION if (pair := both(part))[0] != pair[1]]
    lines += [f"Changed: {part.replace('_', ' ')}" for part in changed]
    for name in SECTIONS:
        if (name in before["missing_sections"]) != (name in after["missing_sections"]):
            state = "not read" if name in after["missing_sections"] else "read"
            lines.append(f"Section {name} was {state} this time")
    return lines


def _compare(
    noun: str,
    before: list[Fields],
    after: list[Fields],
    key: Callable[[Fields], str],
    text: Callable[[Fields], str],
) -> Iterator[str]:
    old, new = _keyed(before, key), _keyed(after, key)
    for name, part in new.items():
        if name not in old:
            yield f"New {noun}: {text(part)}"
        elif text(old[name]) != text(part):
            yield f"Changed {noun}: {text(old[name])} → {text(part)}"
        elif fields := [f for f in part if part[f] != old[name].get(f)]:
            yield f"Changed {noun} ({', '.join(fields).replace('_', ' ')}): {text(part)}"
    yield from (f"Removed {noun}: {text(part)}" for name, part in old.items() if name not in new)


def _keyed(parts: list[Fields], key: Callable[[Fields], str]) -> dict[str, Fields]:
    """Namesakes stay apart."""
    keyed: dict[str, Fields] = {}
    for part in parts:
        name = key(part)
        while name in keyed:
            name += "'"
        keyed[name] = part
    return keyed


def _number(entry: Fields) -> str:
    return str(entry["number"])


def _holder(owner: Fields) -> str:
    return f"{owner['right']} {owner['name']}"


def _filing(application: Fields) -> str:
    """Its first journal number: the court adds its own to a notary's later."""
    journal = (application["journal"] or application["text"]).partition(";")[0]
    return f"{application['section']} {journal}"


def _pending(application: Fields) -> str:
    return f"section {application['section']}, {application['text']}"
