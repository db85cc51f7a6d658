"""Models' answers by page, prompt and model, so that a replay asks nothing and reads the same."""

import json
from collections.abc import Iterable
from hashlib import sha256

from ekwscraper.assist.endpoint import complete
from ekwscraper.assist.question import Messages
from ekwscraper.store import Store
from ekwscraper.store.backend import SEPARATOR
from ekwscraper.store.rows import Row


class _Answer(Row):
    text: str


class Answers:
    def __init__(self, store: Store, source: str) -> None:
        self._table = store.state(f"answers/{source}", _Answer)

    def ask(self, page: str, messages: Messages, model: str) -> str:
        """The stored answer, or else the endpoint's. Raises Unanswered."""
        key = SEPARATOR.join((page, sha256(json.dumps(messages).encode()).hexdigest(), model))
        if stored := self._table.get(key):
            return stored.text
        answer = _Answer(text=complete(model, messages))
        return self._table.update(key, lambda first: first or answer).text

    def erase(self, pages: Iterable[str]) -> None:
        """Answers quote their pages, so they go when the pages with these ids go."""
        ids, keys = set(pages), self._table.keys()
        self._table.delete(key for key in keys if key.partition(SEPARATOR)[0] in ids)
