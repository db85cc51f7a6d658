"""Pairs a value of the current view with the italic legend that names its parts."""

from ekwscraper.reading.refusals import changed
from ekwscraper.sources.ekw.definition import ViewerDefinition
from ekwscraper.sources.ekw.draft import PARTIES, Fact, Item
from ekwscraper.sources.ekw.grid import NOTHING, Cell, unknown_row
from ekwscraper.sources.ekw.privacy import quote

Legend = list[tuple[str | None, str]]
"""For each part, our name for it and the viewer's."""

_NAME_PARTS = ("name", "name_with_second", "given_name", "second_given_name", "surname")
_LENGTHS = {"pesel": (11,), "regon": (9, 14), "krs": (10,)}


def read_part(part: Item, label: Cell, values: list[Cell], site: ViewerDefinition) -> None:
    wording = label.legend or label.text
    legends = wording.split("/") if len(values) > 1 else [wording]
    if len(legends) < len(values):
        values = [cell for cell in values if cell.text not in NOTHING]
    if len(legends) != len(values):
        raise unknown_row([label], f"has {len(values)} values, which its legend does not name")
    for listed, cell in zip(legends, values, strict=True):
        legend = [(site.label(part.kind, w), w) for w in map(str.strip, listed.split(","))]
        if part.kind in PARTIES and not label.legend and "," not in cell.text:
            legend = [("name", wording)]
        if len({name for name, _ in legend}) == 1 and part.kind != "natural_person":
            part.add(Fact(legend[0][0], listed.strip(), cell.text))
        else:
            _pair(part, legend, cell, shared=label.height > 1)


def _pair(part: Item, legend: Legend, cell: Cell, *, shared: bool) -> None:
    """A legend lists only the parts that are present, but values have commas of their own."""
    before, *rest = cell.text.removeprefix(cell.bold).split(",")
    bold = part.kind in PARTIES and cell.bold and not before.strip()
    texts = [text.strip() for text in ([cell.bold, *rest] if bold else cell.text.split(","))]
    if bold and part.kind == "natural_person" and len(texts) < len(legend):
        legend = _with_whole_name(legend)
    if shared and len(texts) < len(legend):
        # One legend serves several parties, and not each of them has every number.
        lengths = {len(text) for text in texts if text.isdigit()}
        legend = [(n, w) for n, w in legend if n not in _LENGTHS or lengths & {*_LENGTHS[n]}]
    names = [name for name, _ in legend]
    surplus = len(texts) - len(names)
    if surplus < 0 or (surplus and part.kind == "natural_person"):
        message = f"{quote(part.label)} has {len(texts)} parts; its legend names {len(names)}."
        raise changed("legend_mismatch", message, part.kind)
    roomy = "seat" if bold and "seat" in names else "name"
    at = names.index(roomy) if roomy in names else len(names) - 1
    texts[at : at + surplus + 1] = [", ".join(texts[at : at + surplus + 1])]
    for (name, wording), text in zip(legend, texts, strict=True):
        part.add(Fact(name, wording, text))


def _with_whole_name(legend: Legend) -> Legend:
    """The bold name is one part, however the legend lists its words."""
    second = any(name in ("second_given_name", "name_with_second") for name, _ in legend)
    others = [part for part in legend if part[0] not in (*_NAME_PARTS, "second_surname")]
    return [("name_with_second" if second else "name", legend[0][1]), *others]
