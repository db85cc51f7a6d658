"""A wholesaler in windows-1251, with several sellers an item. A guest sees higher prices."""

import secrets
from dataclasses import replace
from html import escape
from typing import Any
from urllib.parse import parse_qsl

from ekwscraper.sandbox.server import Reply, Request
from ekwscraper.sandbox.shop import stock

ENCODING = "windows-1251"
PAGE_SIZE = 12
GOODS = ("Дрель", "Насос", "Реле", "Кабель", "Лампа", "Задвижка", "Компрессор")
NAMES = ("ООО «Вольт»", "Инструмент-Юг", "ТД Ёлка", "Электросбыт", "Стройбаза № 7", "Деталь")
SELLERS = dict(zip(stock.SELLERS, NAMES, strict=True))


class TradeShop:
    def __init__(self, items: int = 30, seed: int = 1, day: int = 0) -> None:
        self.products = stock.products_on(day, items, seed)
        self.user, self.password = "buyer@example.org", "пароль для песочницы"
        self.sessions: dict[str, bool] = {}
        """Whether each is logged in. Clear it to end them all."""
        self.logins = 0

    def truth(self) -> list[dict[str, Any]]:
        """What a right export holds, in the order of the keys."""
        return [
            {
                "sku": p.sku,
                "title": _title(p),
                "price": _decimal(p.price),
                "offers": [{"seller": SELLERS[s], "price": _decimal(n)} for s, n, _ in p.offers],
                "currency": "RUB",
            }
            for p in self.products
        ]

    def __call__(self, request: Request) -> Reply:
        session = request.cookies.get("sid", "")
        if request.path == "/login":
            return self._log_in(request, session) if request.method == "POST" else self.form()
        is_customer = self.sessions.get(session, False)
        if request.path == "/account":
            return self._page("<h1>Кабинет</h1>", True) if is_customer else _redirect("/login")
        shown = (p if is_customer else replace(p, price=p.price * 5 // 4) for p in self.products)
        number = request.query.get("page", "1")
        if request.path == "/catalog" and number.isdecimal():
            return self._page(_listing(list(shown), int(number)), is_customer)
        product = next((p for p in shown if p.path == request.path), None)
        return self._page(_item(product), is_customer) if product else Reply("Not found", 404)

    def form(self, complaint: str = "") -> Reply:
        self.sessions[session := secrets.token_hex(16)] = False
        form = (
            f'<h1>Вход</h1>{complaint}<form method="post" action="/login">'
            f'<input type="hidden" name="token" value="{_token(session)}">'
            '<input name="email" type="email"> <input name="secret" type="password">'
            '<input type="submit" name="do" value="Войти"></form>'
        )
        return replace(self._page(form, False), headers=_cookie(session))

    def _log_in(self, request: Request, session: str) -> Reply:
        self.logins += 1
        sent = dict(parse_qsl(request.body.decode(), encoding=ENCODING))
        wanted = {"email": self.user, "secret": self.password, "token": _token(session)}
        if session not in self.sessions or sent != wanted | {"do": "Войти"}:
            # As careless sites do.
            echo = escape(f"{sent.get('email')} / {sent.get('secret')}")
            return self.form(f"<p>Неверные данные: {echo}</p>")
        self.sessions[session := secrets.token_hex(16)] = True
        return _redirect("/account", **_cookie(session))

    def _page(self, main: str, is_customer: bool) -> Reply:
        customer = f'<b>{escape(self.user)}</b> <a class="logout" href="/logout">Выйти</a>'
        guest = '<a href="/login">Войти</a>'
        html = (
            f'<!doctype html>\n<html lang="ru"><head><meta charset="{ENCODING}">'
            f"<title>Оптовая база</title></head>\n<body>\n"
            f"<header>{customer if is_customer else guest}</header>\n"
            f"<main>\n{main}\n</main>\n</body></html>\n"
        )
        body = html.encode(ENCODING, "xmlcharrefreplace")
        return Reply(body, content_type=f"text/html; charset={ENCODING}")


def _listing(products: list[stock.Product], number: int) -> str:
    cards = "".join(
        f'<li class="card"><a href="{p.path}">{_title(p)}</a> <b>{_money(p.price)}</b></li>\n'
        for p in products[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    )
    more = number * PAGE_SIZE < len(products)
    link = f'<a rel="next" href="/catalog?page={number + 1}">Далее</a>' * more
    return f'<p class="total">Товаров: {len(products)}</p>\n<ul>\n{cards}</ul>\n{link}'


def _item(product: stock.Product) -> str:
    offers = "".join(
        f"<tr><td>{SELLERS[seller]}</td><td>{_money(price)}</td></tr>\n"
        for seller, price, _ in product.offers
    )
    return (
        f'<article>\n<h1>{_title(product)}</h1>\n<p>Артикул: <span class="sku">{product.sku}</span>'
        f'</p>\n<p><span class="price">{_money(product.price)}</span></p>\n<table class="offers">\n'
        f"<tr><th>Продавец</th><th>Цена</th></tr>\n{offers}</table>\n</article>"
    )


def _title(product: stock.Product) -> str:
    return f"{GOODS[int(product.sku[3:]) % len(GOODS)]} {product.title.split()[-1]}"


def _decimal(kopecks: int) -> str:
    return f"{kopecks // 100}.{kopecks % 100:02}"


def _money(kopecks: int) -> str:
    return f"{kopecks // 100:,}".replace(",", "\xa0") + f",{kopecks % 100:02} руб."


def _token(session: str) -> str:
    return session[::-1][:12]


def _cookie(session: str) -> dict[str, str]:
    return {"Set-Cookie": f"sid={session}; Path=/; HttpOnly"}


def _redirect(path: str, **headers: str) -> Reply:
    return Reply(status=303, headers={"Location": path, **headers})
