"""Whole pages: the form, the result, and the shell around a section."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from ekwscraper.reading.values.dates import WARSAW
from ekwscraper.sandbox.viewer import cover, current, full
from ekwscraper.sandbox.viewer.markup import spaced, text
from ekwscraper.sandbox.viewer.parts import SECTIONS, Entity, Party, View
from ekwscraper.sandbox.viewer.register import Register

BASE = "/eukw_prz/KsiegiWieczyste/"
STATIC = "/eukw_prz/eukw202601010000/"
TABS = {"cover": "OKLADKA", "I-O": "DIO", "I-Sp": "DIS", "II": "DII", "III": "DIII", "IV": "DIV"}
BUTTONS: dict[View, str] = {"current": "przyciskWydrukZwykly", "full": "przyciskWydrukZupelny"}
_HEAD = f"""<meta http-equiv="Content-Type" content="text/html; charset=UTF-8">
<script type="text/javascript" src="/TSPD/?type=17"></script>
<link href="{STATIC}css/style.css" type="text/css" rel="stylesheet">
<script src="{STATIC}js/scripts.js" type="text/javascript"></script>"""
_RESULT_HEADING = "Wynik wyszukiwania księgi wieczystej"


def roles(view: View) -> tuple[str, ...]:
    return ("cover", *SECTIONS) if view == "full" else SECTIONS


def render(register: Register, at: datetime, view: View = "current") -> dict[str, str]:
    """What one visit at this time shows, by role. A closed register has only the full view."""
    view = "full" if register.closure else view
    uuid = str(uuid5(NAMESPACE_URL, f"{register.number} {at.isoformat()}"))
    sections = {role: section(register, role, view, at, uuid) for role in roles(view)}
    return {"result": result(register, uuid), **sections}


def save(register: Register, folder: Path, at: datetime) -> list[Path]:
    """Write the pages of one visit as files named like `KR1P-98000007-3 IV.html`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for role, html in render(register, at).items():
        paths.append(folder / f"{register.number.replace('/', '-')} {role}.html")
        paths[-1].write_bytes(html.encode())
    return paths


def section(register: Register, role: str, view: View, at: datetime, uuid: str) -> str:
    place = register.place
    code, serial, digit = register.number.split("/")
    name = next((name for name in SECTIONS if name == role), None)
    renderer = full.content if view == "full" else current.content
    content = renderer(register, name) if name else cover.content(register)
    visit = {"uuid": uuid, BUTTONS[view]: ""}
    number = {"kodWydzialu": code, "nrKw": serial, "cyfraK": digit}
    tabs = "".join(
        f'<td><form method="post" action="{BASE}pokazWydruk">\n'
        f"{_hidden({**visit, 'dzialKsiegi': TABS[tab], **number})}"
        f'<input value="{"Okładka" if tab == "cover" else f"Dział {tab}"}" type="submit">\n'
        "</form></td>"
        for tab in roles(view)
    )
    back = _hidden({"uuid": uuid, "kodEci": code, "numerKw": serial, "cyfraKontrolna": digit})
    # Other tools report that the full view has neither the bold number nor the type.
    shown = f"<b>{register.number}</b>" if view == "current" else register.number
    kind = f'<h3 align="center">{register.type}</h3>' if view == "current" else ""
    return f"""<html><head>{_HEAD}</head>
<body>
<h2 style="font-weight:normal" align="center">TREŚĆ KSIĘGI WIECZYSTEJ NR
\t{shown}, STAN Z DNIA {at.astimezone(WARSAW):%Y-%m-%d %H:%M}</h2>
<h4 align="center">
\tprowadzonej przez {place.court}, {place.division:<10}WYDZIAŁ KSIĄG WIECZYSTYCH - {code}</h4>
{kind}
<table id="nawigacja"><tr>{tabs}</tr></table>
<div id="contentDzialu">
{content}</div>
<table width="100%"><tr><td width="100%" align="left">
<form method="post" action="{BASE}pokazPodglad">
{back}<input value="Powrót" name="Wykaz" class="text1" type="submit">
</form>
</td></tr></table>
</body></html>"""


def form(codes: Iterable[str], captcha: bool = False) -> str:
    options = "".join(f'<option value="{code}">{code}</option>' for code in sorted(codes))
    puzzle = """<div id="g-recaptcha2"><textarea name="g-recaptcha-response"></textarea></div>
<div id="recaptchaResponseErrors"></div>"""
    return _portal(
        "Znajdź księgę wieczystą po kryteriach",
        f"""<form id="kryteriaWKW" action="wyszukiwanieKW" method="post">
<select id="kodWydzialu" name="kodEci" class="required">
<option value="" selected="selected">Wybierz</option>{options}</select>
<input id="kodWydzialuInput" class="required hide" type="text" maxlength="4"> /
<input id="numerKsiegiWieczystej" name="numerKw" type="text" value="" maxlength="8"> /
<input id="cyfraKontrolna" name="cyfraKontrolna" type="text" value="" maxlength="1">
<span id="cyfraKontrolna--cyfra-kontrolna" class="error hide">Nieprawidłowa cyfra kontrolna!</span>
{puzzle if captcha else ""}
<button id="wyszukaj" name="wyszukaj" type="submit" value="Submit">Wyszukaj Księgę</button>
<button name="powrotDoMenuGlownego" type="submit" value="Submit">Wróć do Menu Głównego</button>
</form>""",
    )


def result(register: Register, uuid: str) -> str:
    place, closure = register.place, register.closure
    code, serial, digit = register.number.split("/")
    address = (
        f"{place.province}, M. {place.town}, {place.town}, {register.street}, {register.house}"
    )
    facts = {
        "Numer księgi wieczystej": register.number,
        "Typ księgi wieczystej": register.type,
        "Oznaczenie wydziału prowadzącego księgę wieczystą": (
            f"{place.division:<10}WYDZIAŁ KSIĄG WIECZYSTYCH {place.town}"
        ),
        "Data zapisania księgi wieczystej": f"{register.bases[0].entered:%Y-%m-%d}",
        "Data zamknięcia księgi wieczystej": f"{closure.basis.entered:%Y-%m-%d}"
        if closure
        else "---",
        "Położenie": f"<p>{address}</p>",
        "Właściciel / użytkownik wieczysty / uprawniony": "".join(
            f"<p>{text(_listed_name(holder.party))}</p>" for holder in register.holders
        ),
    }
    rows = "".join(
        f'<div class="form-row"><div class="label-column-50"><label> {label} </label></div>\n'
        f'<div class="content-column-50"><div class="left">\n{value:<60}\n</div></div></div>\n'
        for label, value in facts.items()
    )
    button = BUTTONS["current"] + "Disabled" * bool(closure)
    state = ' disabled="disabled"' * bool(closure)
    return _portal(
        _RESULT_HEADING,
        f"""<div class="section">{rows}</div>
<div class="section"><form id="command" action="pokazWydruk" method="post">
{_hidden({"kodWydzialu": code, "nrKw": serial, "cyfraK": digit, "uuid": uuid})}
<button name="{button}" id="{button}" class="left"{state}>Przeglądanie aktualnej treści KW</button>
<button name="{BUTTONS["full"]}" id="{BUTTONS["full"]}">Przeglądanie zupełnej treści KW</button>
</form></div>
{_way_back("navButtons")}""",
    )


def not_found(number: str) -> str:
    return _portal(
        _RESULT_HEADING,
        f"""<div class="form-row"><div class="section"><p>
Księga o numerze: <span class="strong">{text(spaced(number))}</span> nie została odnaleziona.
</p></div></div>{_way_back("command")}""",
        title="EUKW - Wykaz Ksiąg Wieczystych",
    )


def application_error() -> str:
    return _portal("Błąd", "<p>Wystąpił błąd w trakcie przetwarzania operacji.</p>")


def _portal(heading: str, body: str, title: str = "EUKW - Prezentacja Księgi Wieczystej") -> str:
    return f"""<!DOCTYPE html>
<html lang="pl-PL"><head><title>{title}</title>{_HEAD}<!-- Google reCaptcha --></head>
<body><div id="wrapper"><div id="content-wrapper" class="l-row"><div class="content">
<div class="form-row"><h1 class="h3">{heading}</h1></div>
{body}
</div></div>
<div id="footer" class="l-row"><span class="summary">Wersja 3.99.0.1 , 01-01-2026</span></div>
</div></body></html>"""


def _way_back(form_id: str) -> str:
    return f"""<div class="section">
<form id="{form_id}" action="{BASE}wyszukiwanieKW" method="post">
<button type="submit" id="powrotDoKryterii" name="powrotDoKryteriow">Wróć do Kryteriów</button>
</form></div>"""


def _hidden(fields: Mapping[str, str]) -> str:
    inputs = (f'<input value="{v}" name="{k}" type="hidden">' for k, v in fields.items())
    return "".join(inputs).replace(' value=""', "")


def _listed_name(party: Party) -> str:
    if isinstance(party, Entity):
        return party.name
    return f"{party.surname} {party.second_surname} {party.given} {party.second_given}"
