"""Reports, as they are now and as they were frozen."""

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ekwscraper.desk.frozen import freeze, frozen_reports, shelves
from ekwscraper.desk.report import report
from ekwscraper.desk.rows import assess
from ekwscraper.web.context import likely_user, store
from ekwscraper.web.desk.common import blueprint, find_list, listed_number, words


@blueprint.get("/lists/<id>/report")
def one_report(id: str) -> str:
    number = listed_number(listed := find_list(id))
    row = assess(store(), listed, [number])[number]
    return render_template(
        "desk/report.html",
        listed=listed,
        row=row,
        report=report(store(), words(), listed, row),
        frozen=frozen_reports(store(), number),
        who=likely_user(),
    )


@blueprint.get("/lists/<id>/reports")
def all_reports(id: str) -> str:
    listed = find_list(id)
    rows = assess(store(), listed, listed.numbers).values()
    reports = [report(store(), words(), listed, row) for row in rows]
    return render_template("desk/reports.html", listed=listed, reports=reports)


@blueprint.post("/lists/<id>/report")
def freeze_report(id: str) -> ResponseReturnValue:
    number = listed_number(listed := find_list(id))
    who, purpose = (request.form.get(name, "").strip()[:200] for name in ("who", "purpose"))
    frozen = freeze(store(), listed, number, who or likely_user(), purpose)
    return redirect(url_for(".frozen_report", id=frozen.id, number=number), 303)


@blueprint.get("/frozen")
def all_frozen() -> str:
    frozen = [one for shelf in shelves(store()).values() for one in shelf.frozen]
    frozen.sort(key=lambda one: one.reports["en"].made, reverse=True)
    return render_template("desk/shelf.html", frozen=frozen)


@blueprint.get("/frozen/<id>")
def frozen_report(id: str) -> str:
    for frozen in frozen_reports(store(), request.args.get("number", "")):
        if frozen.id == id:
            return render_template("desk/frozen.html", frozen=frozen)
    return abort(404, words()("There is no such frozen report."))
