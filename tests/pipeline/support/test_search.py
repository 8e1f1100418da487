from urllib.parse import urlencode

import pytest
from sqlalchemy import event as sql_event

from pipeline.support import search
from tests.caller import someone
from tests.pipeline.support.pages import person_url, tables_holding, words

SARKA = {"id": "CRM/../Ab 7", "name": "Šárka Marie Černá", "email": "sarka@example.com", "phone": "+420601123456"}


def look_for(visitor, query, **options):
    return visitor.get(f"/admin/people/?{urlencode({'q': query})}", **options)


@pytest.mark.both_databases
def test_each_thing_that_a_customer_may_give_leads_to_its_page(site):
    key, support = site.template(), site.staff("support")
    call = {"template": key, "to": [SARKA | {"email": "old@example.org"}], "references": ["Obj-2027/42"]}
    event = site.ok("POST", "/events", call, {"Idempotency-Key": "Signup-77"})["id"]
    site.send(key, someone(name="Jiří Dvořák"))
    site.send(key, SARKA)
    message = site.messages(event)[0]["id"]
    to_her = [" SARKA@Example.com ", "sarka @example.com", "Šárka <sarka@example.com>", "mailto:sarka@example.com"]
    to_her += ["OLD@example.org", "+420 601 123 456", "00420601123456", "601 123 456", "crm/../ab 7", SARKA["id"]]
    to_her += ["sarka  marie CERNA", "cerna", "Černá, Šárka", "sarka@exa"]
    to_her += ["(+420) 601 123 456", "tel:+420601123456", '"sarka@example.com"', "Email: sarka@example.com"]
    to_her += ["Eva Nová sarka@example.com", "Jméno: Šárka Marie Černá", "„Černá“", "Customer ID: CRM/../Ab 7"]
    for query in to_her:
        assert "Šárka Marie Černá</h1>" in look_for(support, query, follow_redirects=True).text, query
    provider_id = f"Sg{message[-20:]}"
    for query in (f" {message.upper()} ", f"<{message}@example.com>", provider_id.upper(), f"{provider_id}.filter-1.0"):
        assert look_for(support, query).location.endswith(f"/messages/{message}"), query
    for query in (event.upper(), "obj-2027/42 ", "#OBJ-2027/42", "signup-77", "Order number: Obj-2027/42"):
        assert look_for(support, query).location.endswith(f"/events/{event}"), query
    link = f'<a href="{look_for(support, "cerna").location}">Šárka Marie Černá</a>'
    assert link in support.page(f"/admin/events/{event}")
    site.post(key, SARKA, references=["Obj-2027/42"])
    assert look_for(support, "Obj-2027/42").text.count(link) == 2


def test_somebody_who_is_only_in_a_refused_call_is_found_by_id_and_address(site):
    support = site.staff("support")
    site.api("POST", "/events", {"template": "welcme", "to": [{"id": "u-77", "email": "Nova@example.com"}]})
    for query in ("u-77", "Email: nova@example.com"):
        page = words(look_for(support, query).text)
        assert "no template 'welcme' is published" in page and "a fault on our side kept it from being sent" in page
    assert not tables_holding(site, "nova@example.com")


@pytest.mark.both_databases
def test_every_filter_reads_pasted_text(site):
    admin = site.staff("admin")
    message = site.outcome(site.template(name="Čtvrtletní přehled"), SARKA)
    admin.submit("/admin/topics/", key="q", name="Čtvrtletní")
    site.ok("POST", "/topics/q/members", {"recipients": [SARKA["id"]]})
    site.ok("PUT", f"/suppressions/{SARKA['phone']}", {"note": "ŽÁDOST poštou"})
    for path, name, pasted, found in (
        ("templates/", "q", "ctvrt", "Čtvrtletní přehled"),
        ("topics/", "q", "čtvrt", "Čtvrtletní"),
        ("topics/members?key=q", "q", "Email: sarka@example.com", SARKA["name"]),
        ("messages/", "address", '"Sarka@example.com"', message["id"]),
        ("suppressions/", "q", "tel:601 123 456", "poštou"),
        ("suppressions/", "words", "žádost", "poštou"),
    ):
        url = f"/admin/{path}{'&' if '?' in path else '?'}"
        assert found in admin.page(url + urlencode({name: pasted})), path
        assert found not in admin.page(url + urlencode({name: "other@example.com"})), path


@pytest.mark.both_databases
def test_a_search_says_what_it_did_not_find_and_takes_any_text(site):
    support = site.staff("support")
    site.ok("POST", "/topics/all/members", {"recipients": [someone(name="<i>Eva</i> Nová") for _ in range(30)]})
    site.ok("PUT", "/suppressions/gone@example.com", {"note": "Asked by post"})
    many = look_for(support, "nova").text
    assert many.count("/admin/people/show") == search.SHOWN and "Only the first 25" in many and "<i>" not in many
    assert "in a search" in site.staff("admin").page("/admin/audit/").partition("<tbody>")[2]
    assert "never sent a notification to nobody@example.com" in look_for(support, "Nobody@example.com").text
    assert "Asked by post" in look_for(support, "gone@example.com").text
    for query in ("%%", "__", "' OR 1=1 --", "\u0301", ",,", "@", "<@>", "+++++++", "......", "\U0010ffff" * 400):
        assert "Nothing matches" in look_for(support, query).text, query
    assert look_for(support, "x" * 1001).status_code == 422
    assert 'role="search"' in support.page("/admin/") and 'role="search"' not in site.staff("editor").page("/admin/")


def test_neither_a_search_nor_a_persons_page_reads_a_growing_table_whole(site):
    site.send(key := site.template(), SARKA)
    support, statements = site.staff("support"), []
    sql_event.listen(site.db.engine, "before_cursor_execute", lambda *call: statements.append(call[2:4]))
    for query in ("sarka@example.com", "601123456", "cerna", "msg_" + "0" * 32):
        look_for(support, query)
    assert "Sent" in words(support.page(person_url(SARKA["id"], template=key)))
    growing = ("messages", "events", "event_references", "recipients", "recipient_changes", "receipts", "audit_entries")
    with site.db.read() as conn:
        reads = [each for each in statements if each[0].startswith(("SELECT", "WITH"))]
        steps = [step[3] for sql, values in reads for step in conn.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)]
    scans = [step for step in steps if step.startswith("SCAN") and step.split()[1] in growing]
    assert len(steps) > 40 and not [step for step in scans if "ix_events_pending" not in step]
    assert not [step for step in steps if "ix_messages_template_key" in step]


@pytest.mark.both_databases
def test_a_typing_mistake_suggests_the_person_without_opening_their_page(site):
    site.send(site.template(), SARKA)
    support = site.staff("support")
    for query in ("sarka@exmaple.com", "sarkaa@example.com", "sark@example.com", "Sarka Marie Cerma"):
        assert "Did you mean? Šárka Marie Černá" in words(look_for(support, query).text)
    for number in range(6):
        assert "More people" not in look_for(support, "Jan Novek").text
        site.ok("PUT", f"/recipients/namesake{number}", {"name": "Jan Novák"})
    many = words(look_for(support, "Jan Novek").text)
    assert many.count("Jan Novák") == 5 and "More people are as close" in many
    assert "Did you mean" not in look_for(support, "sorko@example.com").text
    assert " in a search" in site.staff("admin").page("/admin/audit/")
