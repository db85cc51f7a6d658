"""When the shares of a source's layouts amount to a drift."""

from collections.abc import Collection, Mapping

NEW_SHARE, USUAL_SHARE = 0.2, 0.5
MIN_PAGES = 8


def share(pages: Mapping[str, int], layouts: Collection[str]) -> float:
    """`pages` counts pages of one role by layout."""
    return sum(pages.get(id, 0) for id in layouts) / max(sum(pages.values()), 1)


def drifting(pages: Mapping[str, int], usual: Collection[str]) -> list[str]:
    """The new layouts that have displaced the usual ones, the commonest first."""
    if not usual or sum(pages.values()) < MIN_PAGES or share(pages, usual) >= USUAL_SHARE:
        return []
    new = (id for id in pages if id not in usual and share(pages, [id]) > NEW_SHARE)
    return sorted(new, key=lambda id: -pages[id])


def has_returned(pages: Mapping[str, int], usual: Collection[str]) -> bool:
    return sum(pages.values()) >= MIN_PAGES and share(pages, usual) >= USUAL_SHARE
