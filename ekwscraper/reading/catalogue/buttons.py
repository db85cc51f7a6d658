"""The button to buy with."""

import re
from itertools import islice

from ekwscraper.reading.catalogue.nodes import Node, class_names, lineage

BUY = re.compile(
    r"add to (?:cart|basket|bag|trolley)|buy(?: it)? now|(?:dodaj )?do koszyka|kup teraz"
    r"|in den (?:warenkorb|einkaufswagen)|ajouter au panier|aggiungi al carrello|comprar"
    r"|(?:añadir|agregar) (?:al carrito|a la cesta)|adicionar ao carrinho|in winkelwagen"
    r"|(?:přidat |vložit )?do košík[ua]|koupit|(?:добавить )?в корзину|купить|купити|sepete ekle"
    r"|köp|kjøp|(?:læg|legg|lägg)(?: till)? i \w*(?:kurv|korg|vagn)\w*|lisää ostoskoriin"
    r"|dodaj [uv] (?:košaric[uo]|korpu)|(?:προσθήκη )?στο καλάθι|į krepšelį|(?:додати )?[ву] кошик"
    r"|voeg toe aan winkel\w+|in (?:het )?winkelmand\w*|장바구니|הוסף לסל|add to shopping \w+"
    r"|kosárba|adaug[aă] [iî]n co[sș]|カートに入れる|加入購物車|加入购物车",
    re.IGNORECASE,
)
_NAMED_BUY = re.compile(r"add[-_]?to[-_]?(?:cart|basket|bag)|(?:btn|button)[-_](?:cart|buy)", re.I)


def is_buy_button(text: str, node: Node) -> bool:
    if BUY.fullmatch(text):
        return True
    names = (name for control in _controls(node) for name in class_names(control))
    return len(text) < 30 and any(map(_NAMED_BUY.search, names))


def caption_of(field: Node) -> str:
    """What an input element shows, if it is a button."""
    attributes = field.attributes
    name = {"submit": "value", "button": "value", "image": "alt"}.get(attributes.get("type") or "")
    return " ".join((attributes.get(name or "") or "").split())


def is_control(node: Node) -> bool:
    return bool(_controls(node))


def is_disabled(node: Node) -> bool:
    return any(
        "disabled" in (*control.attributes, *class_names(control)) for control in _controls(node)
    )


def _controls(node: Node) -> list[Node]:
    return [one for one in islice(lineage(node), 3) if one.tag in ("a", "button", "input")]
