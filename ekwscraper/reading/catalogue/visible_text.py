"""The text that a visitor sees, and the amounts of money in it."""

import re
from bisect import bisect_right
from functools import cache, cached_property
from itertools import islice
from typing import Literal

from ekwscraper.reading.catalogue import price_words
from ekwscraper.reading.catalogue.amounts import (
    NEAR_LEVELS,
    ShownAmount,
    are_neighbours,
    common_holder,
    could_replace,
    is_replaced,
)
from ekwscraper.reading.catalogue.buttons import caption_of
from ekwscraper.reading.catalogue.document import Document
from ekwscraper.reading.catalogue.labels import is_about_tax, tax_named
from ekwscraper.reading.catalogue.nodes import INLINE, Node, class_names, holds, lineage
from ekwscraper.reading.values import currencies
from ekwscraper.reading.visibility import UNSHOWN

_APART, _RAISED, _UNSURE = "\x1f\x1e\x1d"
"""Between the digits of two elements: two numbers, a number and its cents, or either."""
_NUMERAL = (
    r"(?:[1-9]\d{0,2}(?:(?:,\d\d)+,\d{3}|(?:[., '’]\d{3})+)|\d{1,12})"
    rf"(?:[.,{_RAISED}{_UNSURE}]\d{{1,2}})?(?![\d%]|[.,]\d)"
)
_CENTS = re.compile(
    r"(?<!per)cents?(?![er])|fraction|decimal|penn|grosz|sup(?:erscript)?\b", re.IGNORECASE
)
_TWO_DIGITS = re.compile(r"\d\d ?[^\w\s.,%]?(?:zł|Kč|lei|kr)?$")
_COUNTED = re.compile(r" ?(?:%|[x×]\b)")
_CODE_AFTER = re.compile(r" ?(?P<code>[A-Z]{3})\b(?! ?[\d$])")
_CODE_BEFORE = re.compile(r"(?<!\d )\b(?P<code>[A-Z]{3}) $")
_NEXT_LABEL = re.compile(r"\([^)]*$|^[^\d(]*:$")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200b\u200e\u200f"))
_PART_OF_A_NUMBER = re.compile(
    # 1 | 299 zł, 1.837, 32 € and 1万2,800円 end a number.
    rf"(?:(?<![\w ])\d{{1,3}}{_APART}\x00\d{{3}}\b"
    rf"|\d(?:[.,] |{_APART})\x00\d\d(?![\d.,])|\d[万萬만，]\x00)"
    # $119. 95 and $1.2M start one.
    r"|(?<![.,]\d\d)(?<![.,]\d\d .)\x01[.,]? \d\d ?\W?$"
    r"|\d\x01 ?(?:[kKM]|mln|mn|bn|[Mm]illion|[Ll]akhs?|Cr(?:ore)?|juta|jt|rb|ribu|triệu|[万萬만])\b"
)
"""For an amount between the characters 0 and 1, with the text around it."""
_ONLY_A_DISCOUNT = re.compile(r"\W*(?:\d\d? ?%\W*(?:off)?\W*)?", re.IGNORECASE)
_LONGEST_LABEL, _LONGEST_AMOUNT = 60, 16


class VisibleText:
    """An element's visible text, with a line to each block, and the way back to the elements."""

    def __init__(self, document: Document, *scopes: Node) -> None:
        self._document = document
        self._starts: list[int] = []
        self._holders: list[Node] = []
        self._parts, self._length = ["\n"], 1
        gap, stack = "\n", list[Node | None](reversed(scopes))
        while stack:
            node = stack.pop()
            if node is None:
                gap = "\n"
            elif node.is_text_node:
                raw = (node.text_content or "").translate(_DIRECTION_MARKS)
                gap = gap or " " * raw[:1].isspace()
                if node.parent and (text := " ".join(raw.split())):
                    self._add(gap, text, node.parent)
                    gap = " " * raw[-1].isspace()
            elif self._is_drawn(node):
                if node.tag == "input" and (caption := caption_of(node)):
                    self._add("\n", caption, node)
                if not INLINE.fullmatch(node.tag or ""):
                    gap = "\n"
                    stack.append(None)
                stack += [*node.iter(include_text=True)][::-1]
        self.text = "".join(self._parts) + "\n"

    def _add(self, gap: str, text: str, holder: Node) -> None:
        """Shops put an amount's cents, or its separator, in an element of their own."""
        tail = "".join(self._parts[-4:])[-5:]
        if not self._holders:
            gap = ""
        elif tail[-1].isdecimal() and not re.search(r"[.,]\d\d$", tail) and _TWO_DIGITS.match(text):
            is_cents = _CENTS.search(" ".join([holder.tag or "", *class_names(holder)]))
            is_apart = self._is_another_line(gap, holder)
            gap = _RAISED if is_cents else gap if is_apart else _APART if gap == " " else _UNSURE
        elif re.search(r"\d(?:\0[.,](?:\d\d\b|$)|[.,]\0\d\d\b)", f"{tail}\0{text[:4]}"):
            gap = gap if self._is_another_line(gap, holder) else ""
        elif tail[-1].isdecimal() and text[0].isdecimal() and gap != "\n":
            gap = _APART
        elif not gap and text[0].isalnum() and re.search(r"[^\W\d]$|[.,]\d\d ?[€$£]$", tail):
            gap = " "  # Margins keep two elements apart, where the markup has no space.
        self._starts.append(self._length + len(gap))
        self._holders.append(holder)
        self._parts += gap, text
        self._length += len(gap) + len(text)

    def _is_another_line(self, gap: str, holder: Node) -> bool:
        """Blocks that hold no more than one amount are drawn side by side."""
        if gap != "\n":
            return False
        return len(common_holder(self._holders[-1], holder).text(strip=True)) > _LONGEST_AMOUNT

    def _is_drawn(self, node: Node) -> bool:
        # A stray element ends the head early, and leaves the title in the body.
        is_text = node.is_element_node and node.tag not in (*UNSHOWN, "head", "title")
        return is_text and "hidden" not in self._document.state(node)

    @cached_property
    def runs(self) -> list[tuple[int, str, Node]]:
        """Each piece of text, with its offset and its element."""
        return [*zip(self._starts, self._parts[2::2], self._holders, strict=True)]

    def holder(self, offset: int) -> Node:
        return self._holders[max(bisect_right(self._starts, offset) - 1, 0)]

    @cached_property
    def amounts(self) -> list[ShownAmount]:
        found = [one for match in _pattern().finditer(self.text) if (one := self._amount(match))]
        for at, amount in enumerate(found):
            previous, following = found[at - 1] if at else None, found[at + 1 : at + 2]
            self._describe(amount, previous, following[0] if following else None)
        for at, amount in enumerate(found):
            if amount.kind == "current" and is_replaced(amount, found[max(at - 3, 0) : at + 4]):
                amount.kind = "former"
        return found

    def _amount(self, match: re.Match[str]) -> ShownAmount | None:
        group = next(name for name in ("led", "trailed", "bare") if match[name])
        numeral, (start, end) = match[group], match.span()
        around = (
            f"{self.text[max(start - 5, 0) : start]}\x00{match[0]}\x01{self._rest_of_line(end)}"
        )
        is_unsure = _UNSURE in numeral or _PART_OF_A_NUMBER.search(around)
        numeral += f"{_RAISED}{match['cents']}" if match["cents"] else ""
        node = common_holder(self.holder(start), self.holder(end - 1))
        if group == "bare" and (
            _COUNTED.match(self.text, end) or not _is_bare_price(node, end - start)
        ):
            return None
        sign = (match["leader"] or match["trailer"] or "").strip()
        sign, start, end = self._with_code(sign, start, end)
        written = numeral.replace(_RAISED, ".").replace(_UNSURE, ".")
        kind: Literal["unsure", "current"] = "unsure" if is_unsure else "current"
        return ShownAmount(written, sign, node, start, end, _RAISED in numeral, kind=kind)

    def _with_code(self, sign: str, start: int, end: int) -> tuple[str, int, int]:
        """In $89.00 CAD and in AUD $89, the code is the sign, and a part of the amount."""
        after = _CODE_AFTER.match(self.text, end)
        before = _CODE_BEFORE.search(self.text, max(start - 5, 0), start)
        for found in (after, before) if sign and not sign.isalpha() else ():
            is_code = found and found["code"] in currencies.codes()
            if found and is_code and currencies.stands_for(sign, found["code"], "en"):
                return found["code"], min(start, found.start()), max(end, found.end())
        return sign, start, end

    def _rest_of_line(self, offset: int) -> str:
        return self.text[offset : offset + _LONGEST_LABEL].partition("\n")[0]

    def _describe(
        self, amount: ShownAmount, previous: ShownAmount | None, following: ShownAmount | None
    ) -> None:
        since = max(previous.end if previous else 0, amount.start - 2 * _LONGEST_LABEL)
        since = self._past_own_words(previous, amount, since) if previous else since
        *above, line = self.text[since : amount.start].replace(_APART, " ").split("\n")
        if not line.strip() and above and self._is_label(above[-1].strip(), amount):
            line = above[-1]
        amount.before = line.strip()[-_LONGEST_LABEL:]
        after, own_end = self._rest_of_line(amount.end), len(self.text)
        if following and following.start <= amount.end + len(after):
            own_end = self._past_own_words(amount, following, amount.end)
            shared = self.text[own_end : following.start].rstrip()
            after = self.text[amount.end : own_end] + _NEXT_LABEL.sub("", shared)
        amount.after = after.strip() or self._line_below(amount, following)
        # A label for screen readers may follow its amount.
        if not amount.before and own_end > amount.end and price_words.is_a_label(amount.after):
            amount.before, amount.after = amount.after, ""
        # Words between two amounts belong to the second if the first has its own before it.
        leads, trails = tax_named(amount.before[-30:]), tax_named(amount.after[:30])
        is_shared = previous and previous.after == amount.before and not tax_named(previous.before)
        amount.tax = trails if is_shared else leads or trails
        others = {n.mem_id for one in (previous, following) if one for n in lineage(one.node)}
        own = (n for n in islice(lineage(amount.node), NEAR_LEVELS) if n.mem_id not in others)
        amount.names = tuple(
            name
            for node in own
            if len(node.text(strip=True)) <= 2 * _LONGEST_LABEL
            for name in class_names(node)
        )
        holders = (self.holder(offset) for offset in (amount.start, amount.end - 1))
        is_own_words = self.holder(amount.end + 1) is self.holder(amount.end - 1)
        if any("struck" in self._document.state(node) for node in holders):
            amount.kind = "former"
        elif amount.kind == "current":
            amount.kind = price_words.kind(amount.before, amount.after, amount.names, is_own_words)
            ends_a_range = previous and previous.value < amount.value and len(amount.before) == 1
            if amount.before.endswith(("-", "−", "–")) and len(line) < 3 and not ends_a_range:
                amount.kind = "other"  # a discount

    def _past_own_words(self, previous: ShownAmount, amount: ShownAmount, offset: int) -> int:
        """Words in the previous amount's own element are no label of this one."""
        box = common_holder(previous.node, amount.node).mem_id
        for at in range(bisect_right(self._starts, offset) - 1, len(self._starts)):
            start, text, holder = self.runs[at]
            if start >= amount.start or common_holder(previous.node, holder).mem_id == box:
                break
            offset = max(offset, start + len(text))
        return offset

    def _line_below(self, amount: ShownAmount, following: ShownAmount | None) -> str:
        """It tells of the amount if they share a small box, or if it only speaks of tax."""
        start = amount.end + 1
        line = self._rest_of_line(start) if self.text[amount.end] == "\n" else ""
        end = start + len(line)
        if not line or line.endswith(":") or (following and following.start < end):
            return ""
        box = common_holder(amount.node, self.holder(start))
        if following and holds(box, following.node) and following.start == end + 1:
            return ""  # It may as well be the label of the next one.
        is_small = len(box.text(strip=True)) <= len(line) + _LONGEST_AMOUNT
        return line if is_small or is_about_tax(line) else ""

    def _is_label(self, line: str, amount: ShownAmount) -> bool:
        """The line above labels the amount if it ends in a colon, or they share a small box."""
        if not line or len(line) > _LONGEST_LABEL:
            return False
        above = self.holder(amount.start - 2)
        if any(node.tag == "h1" for node in islice(lineage(above), 3)):
            return False
        box = common_holder(above, amount.node)
        return line.endswith(":") or len(box.text(strip=True)) <= len(line) + _LONGEST_LABEL // 2

    def undercut(self, amount: ShownAmount) -> ShownAmount | None:
        """A lower price with no word between the two. A style sheet may strike the higher."""
        for other in self.amounts:
            if could_replace(other, amount):
                between = self.text[min(amount.end, other.end) : max(amount.start, other.start)]
                is_next = _ONLY_A_DISCOUNT.fullmatch(between) and are_neighbours(amount, other)
                former = (one.value for one in self.amounts if one.kind == "former")
                is_saving = amount.value + other.value in former
                if is_next and amount.is_net == other.is_net and not is_saving:
                    return other
        return None

    def current_price(self, point: str) -> str | None:
        """The text without former prices and repetitions, if it states one current price."""
        current = [amount for amount in self.amounts if amount.kind == "current"]
        if len({amount.value for amount in current}) != 1:
            return None
        text = self.text
        for amount in reversed(self.amounts):
            head, tail = text[: amount.start], text[amount.end :]
            if amount is current[0]:
                numeral = f"{amount.numeral[:-3]}{point}{amount.numeral[-2:]}"
                text = (
                    f"{head} {numeral if amount.is_raised else amount.numeral} {amount.sign} {tail}"
                )
            elif amount.kind in ("current", "former"):
                text = f"{head} {tail}"
        return price_words.without_labels(" ".join(text.split()))


def signed_numerals(text: str) -> list[str]:
    """The numbers in a plain text that have a currency's sign."""
    found = (match["led"] or match["trailed"] for match in _pattern().finditer(text))
    return [numeral for numeral in found if numeral]


def _is_bare_price(node: Node, length: int) -> bool:
    """A number with no known sign, alone in an element that is called a price."""
    boxes = (n for n in islice(lineage(node), 2) if len(n.text(strip=True)) <= length + 3)
    return any(price_words.is_bare_price(class_names(box)) for box in boxes)


@cache
def _pattern() -> re.Pattern[str]:
    sign, alone = currencies.sign_pattern(), r"(?<![\w.,])"
    return re.compile(
        rf"(?P<leader>{sign})\s?(?P<led>{_NUMERAL})"
        # In "5 $10" the sign is the next number's, but the French write 29.99 as 29€99.
        rf"|{alone}(?P<trailed>{_NUMERAL})(?:[.,:][-–])?(?!\s[$£€]\d(?!\d(?![\d.,])(?<=€..)))"
        rf"(?P<trailer> ?{sign}|\n{sign}(?=\n))"
        r"(?:(?<=€)(?<![.,]\d\d€)(?:\n?[.,])?(?P<cents>\d\d)(?![\d.,]))?"
        rf"|{alone}(?P<bare>{_NUMERAL})"
    )
