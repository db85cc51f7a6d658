"""Twenty invented registers of one lender, and what a month does to them."""

from datetime import date, datetime, timedelta

from openpyxl import Workbook

from ekwscraper.sandbox.viewer import BANKS, WARSAW, clean

LENDER, RIVAL = BANKS[:2]


def portfolio():
    registers = [clean(seed) for seed in range(1, 21)]
    registers[2].add_mortgage(120_000, creditor=RIVAL)
    for place, register in enumerate(registers[:18]):
        currency = "CHF" if place == 5 else "PLN"
        register.add_mortgage(300_000 + place * 15_000, currency, creditor=LENDER)
    for register, other in (registers[18:], registers[:17:-1]):
        joint = register.add_mortgage(2_000_000, kind="HIPOTEKA UMOWNA ŁĄCZNA", creditor=LENDER)
        joint.joint_with = other.number
    return registers


def a_month_passes(registers):
    for register in registers:
        register.today = datetime.now(WARSAW).replace(hour=9, minute=0, second=0) - timedelta(5)
    registers[0].add_pending()
    registers[1].strike(registers[1].mortgages[0])
    registers[2].add_enforcement()
    registers[2].add_mortgage("48211.30", kind="HIPOTEKA PRZYMUSOWA")


def write_list(path, registers):
    sheet = (book := Workbook()).active
    sheet.append(["Nr umowy", "Nr KW", "Saldo", "Data umowy", "Uwagi"])
    for place, register in enumerate(registers, 1):
        sheet.append([f"{place:05}", register.number, 1000.5 * place, date(2020, 1, place)])
    sheet["E2"] = "=1+1"
    sheet["E2"].data_type = "s"
    book.save(path)
    return path
