from decimal import Decimal
from random import Random

import pytest
from num2words import num2words

from ekwscraper.errors import UserError
from ekwscraper.sources.ekw.number import check_digit, find_numbers, is_valid, parse_number
from ekwscraper.sources.ekw.privacy import quote, redact, redact_field, redact_name
from ekwscraper.sources.ekw.words import read_words

NUMBER = "KR1P/00980001/" + check_digit("KR1P", "980001")
DIGIT = NUMBER[-1]


def test_check_digit_by_hand():
    # K=21 R=27 1 P=26, then 0 0 9 8 0 0 0 1, under the weights 1, 3, 7.
    assert str((21 + 81 + 7 + 26 + 9 + 24 + 7) % 10) == DIGIT


@pytest.mark.parametrize(
    "typed",
    [
        "kr1p/980001/{}",
        " KR1P / 00980001 / {} ",
        "KR1P-00980001–{}",
        "KR1P 980001 {}",
        "KR1P00980001{}",
        "\ufeffKW nr KR1P\\00980001\\{}.",
        "KR1P\xa0/\u200b00980001/{}",
    ],
)
def test_numbers_as_people_type_them(typed):
    assert parse_number(typed.format(DIGIT)) == NUMBER


def test_a_wrong_check_digit_is_named_and_not_corrected():
    wrong = f"{NUMBER[:-1]}{(int(DIGIT) + 1) % 10}"
    with pytest.raises(UserError, match=f"{wrong} has a wrong check digit") as error:
        parse_number(wrong)
    assert NUMBER not in str(error.value)
    assert find_numbers(wrong) == [wrong]
    assert not is_valid(wrong)


@pytest.mark.parametrize("typed", ["", "KR1P/00980001", "KR1P9800015", "KQ1P/1/1", "KR1P/1/20/001"])
def test_what_is_no_number(typed):
    with pytest.raises(UserError, match="is not a register number"):
        parse_number(typed)


def test_prose_yields_register_numbers_and_no_journal_numbers():
    text = f"DZ. KW./KR1P/00001234/20/001, DZ. KW. / KR1P / 12 / 9 / 1, kr1p / 980001 / {DIGIT}."
    assert find_numbers(f"{text} ({NUMBER})") == [NUMBER]


def test_words_agree_with_an_independent_speller():
    rng = Random(1)
    for amount in [*range(130), *(rng.randrange(10 ** rng.randint(3, 13)) for _ in range(600))]:
        assert read_words(num2words(amount, lang="pl")).amount == amount


@pytest.mark.parametrize(
    ("words", "amount", "currency"),
    [
        ("JEDEN TYSIĄC DWA 55/100", "1002.55", ""),
        ("STO ZŁOTYCH I 05/100", "100.05", "ZŁOTYCH"),
        ("STO 00/100 ZŁOTYCH", "100", "ZŁOTYCH"),
        ("DWA ZŁOTE, PIĘĆDZIESIĄT JEDEN GROSZY", "2.51", "ZŁOTE"),
        ("DWADZIEŚCIA I PIĘĆ SETNYCH", "20.05", ""),
        ("SŁOWNIE: DWUSTU PIĘCIU TYSIĘCY ZŁ 7 GR.", "205000.07", "ZŁ"),
        ("STODWADZIEŚCIATYSIECY", "120000", ""),
        ("MILION FRANKÓW SZWAJCARSKICH DZIESIĘĆ CENTYMÓW", "1000000.10", "FRANKÓW SZWAJCARSKICH"),
        ("ZŁOTYCH OŚMNAŚCIE MILJONÓW XX/100", "18000000", "ZŁOTYCH"),
        ("DWA ZŁOTE GROSZY PIĘĆ", "2.05", "ZŁOTE"),
        ("PIĘĆDZIESIĄT GROSZY", "0.50", ""),
        ("TRZYSTA EURO DWA EUROCENTY", "300.02", "EURO"),
        ("PIĘĆ MILIONÓW STARYCH ZŁOTYCH", "5000000", "STARYCH ZŁOTYCH"),
    ],
)
def test_words_as_clerks_type_them(words, amount, currency):
    spelled = read_words(words)
    assert (spelled.amount, spelled.currency) == (Decimal(amount), currency)


def test_digits_choose_only_between_what_the_words_can_mean():
    def meant(digits):
        return str(read_words("STO DWADZIEŚCIA PIĘĆ GROSZY", Decimal(digits)).amount)

    assert [meant(d) for d in ("100.25", "120.05", "125")] == ["100.25", "120.05", "100.25"]


@pytest.mark.parametrize("words", ["", "ZŁOTYCH", "STO STO", "PIĘĆ DWADZIEŚCIA", "TYSIĄC MILION"])
def test_words_that_are_no_sum(words):
    assert read_words(words) is None


@pytest.mark.parametrize(
    "text",
    [
        "NA RZECZ JANA NOWAKA, SYNA ZENONA I IRMINY, PESEL 44051401359",
        "EWA NOWAK C. ZENONA I IRMINY (PESEL: 440514 01359)",
        "JAN NOWAK S.ZENONA I IRMINY 44051401359",
        "JAN NOWAK (S. ZENONA, IRMINY)",
        "NA RZECZ: JAN NOWAK (ZENON, IRMINA) ORAZ EWA NOWAK (ZENON ADAM, IRMINA EWA)",
        "JANA NOWAKA (ZENONA I IRMINY)",
        "Jan Nowak (Zenon, Irmina, PESEL 44051401359)",
        "CÓRCE ZENONA ADAMA I IRMINY",
        "IMIONA RODZICÓW: ZENON I IRMINA",
        "IMIĘ OJCA: ZENON, IMIĘ MATKI: IRMINA",
        "IMIONA OJCA I MATKI: ZENON, IRMINA.",
        "JAN NOWAK, ZENON, IRMINA, 44051401359",
        "Jan Nowak, syn Zenona i Irminy",
    ],
)
def test_parents_and_pesel_leave_free_text(text):
    left = redact(text).upper()
    assert not any(private in left for private in ("ZENON", "IRMIN", "440514", "01359"))


@pytest.mark.parametrize(
    "text",
    [
        "BANK S.A. ORAZ NOWAK S.C. JAN I EWA, ART. 910 K.P.C. ORAZ INNE",
        "PRZY UL. S. ŻEROMSKIEGO, UMOWA NR 99999999999, REGON 01234567800000",
        "SŁUŻEBNOŚĆ GRUNTOWA (PRZEJŚCIA, PRZEJAZDU) I DWA POMIESZCZENIA (POKÓJ, KUCHNIA)",
        "NALEŻNOŚCI UBOCZNE (ODSETKI, KOSZTY), BANK (WARSZAWA, POLSKA)",
        "REP.C. / NOTA / 123456 / 26",
    ],
)
def test_other_text_stays(text):
    assert redact(text) == text


def test_names_of_firms_stay():
    name = "NOWAK I SYN SPÓŁKA JAWNA, PARAFIA MATKI BOŻEJ, C. WYMYŚLONY"
    assert redact_name(name) == name
    assert "ZENON" not in redact_name("JAN NOWAK S. ZENONA I IRMINY")
    assert redact_name("JAN NOWAK (ZENON, IRMINA)") == "JAN NOWAK ([omitted])"


def test_a_label_can_announce_personal_data():
    assert redact_field("Rodzice", "ZENON, IRMINA") == "[omitted]"
    assert redact_field("Osoba (nazwisko, imię ojca)", "NOWAK, ZENON") == "NOWAK, [omitted]"
    assert quote("Imię ojca | ZENON") == "'Imię ojca | …'"
