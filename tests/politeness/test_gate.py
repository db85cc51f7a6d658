import asyncio
import hashlib
import re
import socket
from datetime import date

import pytest

from ekwscraper.config import bundled_files
from ekwscraper.errors import UserError
from ekwscraper.politeness.compliance import Compliance, gaps, load_record, template
from ekwscraper.politeness.gate import Gate, record_faults, vetted
from ekwscraper.politeness.identity import contact
from ekwscraper.politeness.refusals import Stop, Unfetched
from ekwscraper.reading.yaml_file import parse_yaml
from ekwscraper.sandbox.server import Reply
from tests import ledger
from tests.politeness.stand_in import CONTACT, KEYS, RECORD, StandIn, make_certificate

REAL = RECORD.replace("127.0.0.1", "shop.example, 'cdn.example:8443'").replace("[/]", "[/item]")
TODAY = date(2025, 6, 1)


def record(text):
    return parse_yaml(text, "record.yaml", Compliance)


@pytest.fixture
def with_contact(monkeypatch):
    monkeypatch.setenv("EKWSCRAPER_CONTACT", "ops@example.org")


@pytest.mark.parametrize(
    ("url", "check"),
    [
        ("https://shop.example/item/1?x=../y", None),
        ("http://SHOP.example/item;jsessionid=1", None),
        ("https://cdn.example:8443/item/a", None),
        ("https://cdn.example/item/a", "other_site"),
        ("https://shop.example:8080/item/1", "other_site"),
        ("https://shop.example.other.example/item/1", "other_site"),
        ("http://127.0.0.1/item/1", "other_site"),
        ("http://10.0.0.1/item/1", "other_site"),
        ("https://shop.example/items", "other_path"),
        ("https://shop.example/item/../admin", "other_path"),
        ("https://shop.example/item/%2e%2e/admin", "other_path"),
        ("https://shop.example/item/..;/admin", "other_path"),
        ("https://other.example\\@shop.example/item/1", "other_scheme"),
        ("file:///item/1", "other_scheme"),
        ("data:,item", "other_scheme"),
        ("ftp://shop.example/item/1", "other_scheme"),
        ("http://[broken/item", "other_scheme"),
    ],
)
def test_only_listed_hosts_ports_and_paths_pass(with_contact, url, check):
    gate = Gate("s", "https://shop.example", record(REAL))
    try:
        gate.check(url)
    except Unfetched as failure:
        assert failure.violation.check == check
    else:
        assert check is None


@pytest.mark.parametrize(
    "address", ["10.1.2.3", "127.0.0.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::ffff:10.0.0.1"]
)
def test_a_listed_name_must_not_resolve_to_a_private_address(address):
    assert vetted("shop.example", ["93.184.216.34"]) == "93.184.216.34"
    with pytest.raises(Unfetched):
        vetted("shop.example", ["93.184.216.34", address])


def test_the_gate_vets_what_the_name_service_says(with_contact, monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: [(2, 1, 6, "", ("127.0.0.1", 443))])
    gate = Gate("s", "https://shop.example", record(REAL))
    with pytest.raises(Unfetched, match="private_address"):
        asyncio.run(gate.address(gate.check("https://shop.example/item/1")))


def test_only_a_stand_in_may_exceed_the_agreed_rate(with_contact):
    real = Gate("s", "https://shop.example", record(REAL))
    assert [(x.start, x.ceiling) for x in map(real.limits, (None, 50, 0.2))] == [
        (0.5, 2),
        (0.5, 2),
        (0.2, 0.2),
    ]
    limits = Gate("s", "http://127.0.0.1:1", record(RECORD)).limits(50)
    assert (limits.start, limits.ceiling) == (50, 50)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("by: tester", "by: ' '", "lacks reviewed.by"),
        ("on: 2025-01-02", "on: 2026-01-02", "reviewed.on is in the future"),
        ("rate: 2", "rate:", "lacks rate"),
        ("{verdict: allows}", "{verdict: Unclear}", "needs written permission"),
        ("{verdict: allows}", "{verdict: forbids}", "needs written permission"),
        ("02, verdict: allows", "02, verdict: disallows", "overrides_robots"),
        ("rate: 2", "rate: 2\npermission: {overrides_robots: true}", "needs written permission"),
        ("rate: 2", "rate: 2\npermission: {file: gone.pdf}", "cannot be read"),
        ("rate: 2", "rate: 2\nquiet_hours: 22:00-06:00", "lacks timezone"),
    ],
)
def test_each_gap_in_a_record_is_named(tmp_path, old, new, said):
    assert gaps(record(RECORD), tmp_path, TODAY) == []
    assert said in " ".join(gaps(record(RECORD.replace(old, new)), tmp_path, TODAY))


def test_a_permission_is_pinned_by_its_hash(tmp_path):
    (tmp_path / "yes.txt").write_bytes(b"You may.")
    pinned = f"permission: {{file: yes.txt, sha256: {hashlib.sha256(b'You may.').hexdigest()}}}"
    permitted = record(RECORD.replace("{verdict: allows}", "{verdict: forbids}") + pinned)
    assert gaps(permitted, tmp_path, TODAY) == []
    (tmp_path / "yes.txt").write_bytes(b"You may not.")
    assert "is not that of" in gaps(permitted, tmp_path, TODAY)[0]


@pytest.mark.parametrize("line", ["hosts: '*.example'", "paths: item", "quiet_hours: night"])
def test_a_mistake_in_a_record_names_its_line(line):
    with pytest.raises(UserError, match=r"record\.yaml:2"):
        record(f"rate: 1\n{line}")


def test_the_template_approves_nothing(tmp_path):
    blank = record(template("https://shop.example/a"))
    assert blank.hosts == ("shop.example",)
    assert "reviewed.by" in gaps(blank, tmp_path, TODAY)[0]
    assert not record(template("http://127.0.0.1:8000")).lists_loopback


def test_bundled_records_claim_no_review_and_cover_every_source(with_contact):
    for name in bundled_files("selectors"):
        bundled = load_record(name)
        assert bundled.refused or not record_faults(name, bundled)
        assert not (bundled.reviewed.by or bundled.robots.checked)
    with pytest.raises(Stop) as stop:
        Gate("ekw", "https://przegladarka-ekw.ms.gov.pl", load_record("ekw"))
    assert "ekwscraper import ekw" in stop.value.violation.message
    krs = Gate("krs", "https://api-krs.ms.gov.pl", load_record("krs"))
    assert krs.check("https://api-krs.ms.gov.pl/api/krs/OdpisAktualny/0000000000")


def test_a_real_host_needs_a_record_and_a_contact():
    with pytest.raises(Stop) as stop:
        Gate("s", "https://shop.example", None)
    assert re.search("no compliance record.*EKWSCRAPER_CONTACT", stop.value.violation.message)


@pytest.mark.parametrize("text", ["", "me", "a@b.example\r\nX: y", "a@b.example) Mozilla ("])
def test_what_is_no_contact(monkeypatch, text):
    monkeypatch.setenv("EKWSCRAPER_CONTACT", text)
    assert contact() is None


def test_a_record_that_lists_loopback_is_enforced_there(product, site):
    product.configure("compliance/site.yaml", RECORD.replace("rate: 2", ""))
    done = product.crawl("site", site.url)
    assert (done.code, site.log) == (5, [])
    assert "not_permitted" in done.text and "lacks rate" in done.text
    assert "EKWSCRAPER_CONTACT" in done.text
    assert product.run("compliance", "site", "ekw").code == 5

    product.configure("compliance/site.yaml", RECORD)
    assert product.run("compliance", "site", "ekw").code == 0
    product.env |= CONTACT
    assert product.crawl("site", site.url, "-s", "USER_AGENT=Mozilla").code == 0
    (agent,) = {request.headers["user-agent"] for request in site.log}
    assert re.fullmatch(r"ekwscraper/\S+ \(\+ops@example\.org\)", agent)


def test_an_answer_that_leads_astray_costs_its_subject_only(product, site, tmp_path):
    (tmp_path / "local").write_text('{"key": "k02", "value": "local"}', encoding="utf-8")
    with StandIn().serving() as other:
        product.env["http_proxy"] = other.url
        targets = [f"{other.url}/k01", (tmp_path / "local").as_uri(), "http://[x", "/k04", "/k00"]
        for key, target in zip(KEYS[1:], targets, strict=False):
            site.answers[f"/{key}"] = Reply(status=302, headers={"Location": target})
        site.answers["/k06"] = Reply("not packed", headers={"Content-Encoding": "gzip"})
        done = product.crawl("ledger", site.url, keys=",".join(KEYS[1:7]))
    assert (done.code, other.log) == (3, [])
    counts = product.runs("ledger")[0]["counts"]
    assert (counts["disallowed"], counts["unfetched"], counts["records"]) == (3, 2, 1)


@pytest.mark.parametrize(
    "setting",
    [
        'DOWNLOADER_MIDDLEWARES={"ekwscraper.middlewares.compliance.ComplianceGate": null}',
        "DOWNLOAD_VERIFY_CERTIFICATES=False",
    ],
)
def test_a_setting_is_no_way_round(product, site, setting):
    done = product.crawl("site", site.url, "-s", setting)
    assert (done.code, site.log) == (2, [])
    assert setting.partition("=")[0] in done.err


def test_changed_terms_withdraw_the_approval(product, site):
    def terms(text, token):
        site.answers["/terms"] = Reply(f"<script>t={token}</script><h1>Terms</h1><p>{text}</p>")

    product.env |= CONTACT
    product.configure("selectors/site.yaml", f"{ledger.SITE}base_url: {site.url}")
    named = RECORD.replace("{verdict: allows}", f"{{verdict: allows, url: '{site.url}/terms'}}")
    product.configure("compliance/site.yaml", named)
    terms("Robots are welcome.", 1)
    digest = re.search("[0-9a-f]{64}", product.run("compliance", "site", "--live").out)[0]
    assert site.asked() == ["robots.txt", "terms"]
    product.configure("compliance/site.yaml", named.replace("url:", f"sha256: {digest}, url:"))
    terms("Robots  are welcome.", 2)
    assert product.crawl("site", site.url).code == 0

    site.asked()
    terms("Robots must ask first.", 3)
    for requests in ["robots.txt", "terms"], []:
        done = product.crawl("site", site.url)
        assert (done.code, "withdrawn" in done.text, site.asked()) == (5, True, requests)
    assert "site: withdrawn" in product.run("compliance", "site").out
    assert not any(row["_meta"]["stale"] for row in product.export("site"))


def test_live_notices_that_robots_txt_has_closed(product, site):
    product.env |= CONTACT
    product.configure("compliance/site.yaml", RECORD.replace("127.0.0.1", site.url))
    site.answers["/robots.txt"] = Reply("User-agent: *\nDisallow: /")
    done = product.run("compliance", "site", "--live")
    assert (done.code, "robots.txt disallows" in done.out) == (5, True)


@pytest.mark.parametrize(
    ("address", "trusted", "code"), [("127.0.0.1", 0, 5), ("127.0.0.1", 1, 0), ("127.0.0.2", 1, 5)]
)
def test_tls_is_verified(product, site, tmp_path, address, trusted, code):
    certificate = make_certificate(tmp_path / "made.pem", address)
    product.env["EKWSCRAPER_CA_FILE"] = str(certificate) * trusted
    with StandIn().serving(certificate) as secure:
        done = product.crawl("site", secure.url)
    assert (done.code, bool(secure.log)) == (code, not code)
    assert ("EKWSCRAPER_CA_FILE" in done.text) == bool(code)
