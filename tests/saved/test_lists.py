import re

import pytest
import xlsxwriter

from ekwscraper.errors import UserError
from ekwscraper.reading import lists
from ekwscraper.reading.lists import KeySyntax, Listed, read_list
from ekwscraper.sources.ekw.listing import REGISTER_NUMBERS
from ekwscraper.sources.ekw.number import check_digit

A, B, C = (f"XY1Z/{n:08}/{check_digit('XY1Z', str(n))}" for n in (12345, 777, 98765432))
WRONG = A[:-1] + str((int(A[-1]) + 1) % 10)


def ten_digits(text):
    if not re.fullmatch(r"[0-9]{1,10}", text):
        raise UserError(f"{text!r} is not a KRS number.")
    return text.zfill(10)


KRS = KeySyntax("KRS number", ten_digits, re.compile(r"(nr |numer )?krs( number)?", re.I))


@pytest.fixture
def read(tmp_path):
    def read(content, syntax=REGISTER_NUMBERS, encoding="utf-8"):
        path = tmp_path / "lista księg"
        if isinstance(content, str):
            path.write_bytes(content.encode(encoding))
        else:
            with xlsxwriter.Workbook(path) as book:
                for name, rows in content.items():
                    sheet = book.add_worksheet(name)
                    for line, row in enumerate(rows):
                        sheet.write_row(line, 1, row)
        return read_list(str(path), syntax)

    return read


def keys(rows):
    return [row.key for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}\n{C}",
        f"{A}\r{B}\r\r{C}\r",
        f"{A}, {B}; {C},\n",
        f"{A} {B}\t{C}",
        f"Księgi, marzec 2026\n\n1. {A}\n2. {B} (garaż)\nKraków\n3) KW {C}\nRazem: 3",
        f"{A.lower()}\n{B.replace('/00000', '-').replace('/', '-')}\n{C.replace('/', ' / ')}",
        f"\u200b{A}\xa0\n{B.replace('/', '')}\n'{C.replace('/', ' ')}",
        "sep=;\nPortfel, stan na 2026-03-01\n"
        f"Umowa;Nr KW;Saldo\nK/1;{A};1,5\nK/2;{B};2\nK/3;{C};3\n"
        "Suma;;6,5",
        f'loan,register,note\n1,{A},"a; b"\n'
        f'loan,register,note\n2,"{B}\n{C}",DZ.KW./XY1Z/00001234/20/1',
        "\n".join(
            ["sąd;numer;cyfra", *(n.replace("/", ";").replace(";000", ";") for n in (A, B, C))]
        ),
        f"Umowa;KW lokalu;KW garażu\n1;{A};{B}\n2;{C};",
    ],
)
def test_a_list_reads_the_same_however_it_is_kept(read, text):
    assert keys(read(text)) == [A, B, C]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_rows_keep_their_line_and_other_columns(read, encoding):
    text = f"Portfel\n\nUmowa\tKsięga wieczysta\tMiasto\n007\t{A}\tŁódź\n008\t{A}\t\n"
    assert read(text, encoding=encoding) == [
        Listed(A, 4, "", {"Umowa": "007", "Miasto": "Łódź"}),
        Listed(A, 5, "", {"Umowa": "008"}),
    ]


def test_every_sheet_of_a_workbook_is_read(read):
    split = ["XY1Z", 777, int(B[-1])]
    book = {
        "Opis": [["Raport"], ["Pozycji", 2]],
        "Marzec": [[], ["Umowa", "KW"], [1001, A]],
        "Kwiecień": [["Kod", "Numer", "Cyfra", "Umowa"], [*split, 1002]],
    }
    assert read(book) == [
        Listed(A, 3, "Marzec", {"Umowa": "1001"}),
        Listed(B, 2, "Kwiecień", {"Umowa": "1002"}),
    ]


MISTAKES = [WRONG, "XY1Z/00012345", "XYIZ/00012345/6", "XY1Z/000123456/6", "XY1Z/0001234O/6"]
MISTAKES += ["00012345/6", "12345", "XYIZ 00012345 6", f"{B} XYIZ/00012345/6"]


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize(
    ("template", "line"),
    [
        ("KW;KW garażu\n{A};{}", 2),
        ("{}\n{A}", 1),
        ("{A}\n{}", 2),
        ("Umowa;Księga\n1;{}\n2;{A}", 2),
        ("{A},{A}\n{A},{A},{}", 2),
    ],
)
def test_a_mistake_is_reported_wherever_it_stands(read, template, line, mistake):
    with pytest.raises(UserError, match=f"line {line}: "):
        read(template.format(mistake, A=A))


def test_all_mistakes_are_reported_at_once(read):
    with pytest.raises(UserError) as error:
        read({"a": [["Umowa", "KW"], [1, WRONG], [2, A], [3, "brak"]], "b": [[B], ["XY1Z/1"]]})
    assert re.findall(
        r"sheet '(.)', line (\d): .*?(check digit|has no|is not)", str(error.value)
    ) == [
        ("a", "2", "check digit"),
        ("a", "4", "has no"),
        ("b", "2", "is not"),
    ]


def test_a_list_may_be_typed_in_place():
    assert keys(read_list(f"{A.lower()}, {B} {C};" * 20, REGISTER_NUMBERS)) == [A, B, C] * 20
    with pytest.raises(UserError, match=r"(?s)item 2: .*check digit.*item 3: 'and'"):
        read_list(f"{A},{WRONG},and", REGISTER_NUMBERS)


@pytest.mark.parametrize(
    "name", ["lista.xslx", "lista", "./2026", "C:\\listy\\3", "XY1Z-777-1.csv"]
)
def test_a_mistyped_file_name_is_not_taken_for_a_list(name):
    with pytest.raises(UserError, match="There is no file"):
        read_list(name, REGISTER_NUMBERS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no register number"),
        ("Nr KW\n", "holds no register number"),
        ("PK\x03\x04 not a zip", "cannot be opened as a workbook"),
        ("%PDF-1.7", "neither text nor a workbook"),
        (f'{A};"open\n{B};x', "line 1: check the quotation marks"),
        (f"{A}\n{B}\n{C}", "the limit is 2"),
    ],
)
def test_an_unusable_file_gets_its_cause(read, monkeypatch, text, message):
    monkeypatch.setattr(lists, "MAX_KEYS", 2)
    with pytest.raises(UserError, match=message):
        read(text)


@pytest.mark.parametrize(
    "content",
    [
        "Spółki 2026\n0000012345\n678\n",
        "0000012345, 0000000678",
        'Umowa;NIP;Nr KRS\n1;9800000001;="0000012345"\n2;9800000002;678',
        "Total Alfa;12345\nBeta 2000;678\nRazem;2",
        {"Notatki": [["bez liczb"]], "Spółki": [["NIP", "KRS"], [9800000001, 12345], [98, 678]]},
    ],
)
def test_keys_that_look_like_any_number_go_by_column(read, content):
    assert keys(read(content, KRS)) == ["0000012345", "0000000678"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1;12345\n2;678", "Put “KRS number” above"),
        ("9800000001;0000012345\n9800000002;0000000678", "Put “KRS number” above"),
        ({"a": [["KRS"], [1]], "b": [[2026]]}, "sheet 'b'"),
        ("KRS;Nr KRS\n1;2", "Several columns"),
        ("KRS\n12345\n12 345\n", "line 3"),
        ("12345\n1234O\n", "line 2"),
        ("12345\n678 Alfa\n", "line 2"),
        ("12345\nAlfa 678\n", "line 2"),
        ("Alfa 12345\n678\n", "line 1"),
    ],
)
def test_an_ambiguous_column_is_not_guessed(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content, KRS)
