import ast
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

from pipeline.base import clock
from pipeline.intake import fan_out
from pipeline.recipients.profiles import Origin, Person, save_people
from pipeline.runtime import audit_actions
from pipeline.runtime.audit_actions import About, Action
from tests.caller import email, someone
from tests.fakes.sendgrid import HARD, refusal, told
from tests.pipeline.support.pages import person_url, tables_holding, words

EVA = {"id": "crm/Rumpel", "email": "rumpel@example.com", "phone": "+420601987654", "name": "Rumpel Stiltskin"}
TRACES = ("rumpel", "stiltskin", "601987654", "spinning")
CONTENT = email(body="<p>{{ data.note }}</p>") | {"inapp": {"title": "{{ recipient.name }}", "body": "{{ data.note }}"}}


@pytest.fixture
def history(site, sendgrid):
    """Leaves traces of one person in every place that can hold some. Returns the event shared with another."""
    key = site.template(CONTENT, "news", sample={"note": "x"})
    digested = site.template(email(), "digested", channels=[{"channel": "email", "digest": {"window": "1h"}}])
    old = EVA | {"email": "rumpel.old@example.com", "attributes": {"hobby": "spinning"}}
    call = {"template": key, "to": [old], "data": {"note": "spinning"}, "references": ["order of Rumpel"]}
    first = site.ok("POST", "/events", call | {"cancel_key": "rumpel"}, {"Idempotency-Key": "welcome-rumpel"})["id"]
    site.work()
    (mail,) = (each for each in site.messages(first) if each["channel"] == "email")
    site.tell(sendgrid, told("bounce", mail, **HARD | {"reason": "550 5.1.1 <rumpel.old@example.com> is unknown"}))
    shared = site.send(key, EVA, someone(name="Bystander"), data={"note": "for both"}, references=[EVA["id"], "A-1"])
    site.send(digested, EVA), site.send(digested, EVA)
    site.send(key, EVA, data={"note": "spinning later"}, send_at=(clock.now() + timedelta(days=1)).isoformat())
    site.api("POST", "/events", {"template": key, "to": [EVA | {"attributes": "Stiltskin"}]})
    site.ok("POST", "/topics/all/members", {"recipients": [EVA["id"]]})
    site.ok("POST", f"/recipients/{EVA['id']}/devices", {"provider": "fcm", "token": "rumpel-token"})
    choices = {"choices": {"news": {"email": False}, "offers": {"email": True}}, "muted": {"about-rumpel": True}}
    site.ok("PATCH", f"/recipients/{EVA['id']}/preferences", choices)
    site.ok("PUT", "/recipients/guest-rumpel", {"email": "rumpel.guest@example.com"})
    site.ok("POST", f"/recipients/{EVA['id']}/merge", {"from": "guest-rumpel"})
    support = site.staff("support")
    support.submit("/admin/suppressions/add", address=EVA["phone"], note="Rumpel called")
    support.submit("/admin/suppressions/lift", address=old["email"], note="Rumpel asked")
    support.submit(f"/admin/messages/{mail['id']}/resend", note="For Rumpel")
    site.work()
    support.page("/admin/people/?q=example"), support.page(person_url(EVA["id"]))
    sendgrid.react = lambda mail: refusal(503, f"Cannot reach {mail.to}")
    unlucky = site.template(key="unlucky", follow_ups=[{"template": digested, "after": "1d"}])
    site.send(unlucky, EVA, data={"note": "spinning again"})
    site.ok("POST", "/goals", {"goal": "paid", "recipient": EVA["id"]})
    sendgrid.react = lambda mail: None
    return shared


@pytest.mark.both_databases
def test_an_export_holds_all_of_theirs_and_an_erasure_leaves_none_of_it(site, sendgrid, history, clock):
    export = site.ok("GET", f"/recipients/{EVA['id']}/export")
    assert {name for name, part in export.items() if not part} <= {"address_opt_outs"}
    assert export["recipient"]["attributes"] == {"hobby": "spinning"}
    assert {"note": "spinning"} in [message.get("data") for message in export["messages"]]
    assert not any(other in json.dumps(export) for other in ("Bystander", "person", "support@example.com"))
    assert site.staff("support").submit(person_url(EVA["id"], "export")).json["messages"] == export["messages"]
    messages, sent = len(site.ok("GET", "/messages")["items"]), len(sendgrid.mails)
    assert len(tables_holding(site, *TRACES)) >= 12

    site.ok("DELETE", f"/recipients/{EVA['id']}")

    assert not tables_holding(site, *TRACES)
    assert site.api("DELETE", f"/recipients/{EVA['id']}").status_code == 404
    clock.shift(timedelta(days=2))
    site.work()
    left = site.ok("GET", "/messages")["items"]
    assert (len(left), len(sendgrid.mails)) == (messages, sent) and "waiting" not in {each["status"] for each in left}
    site.assert_rollups_match_rows()
    theirs = next(each for each in site.messages(history) if each["recipient"] and each["channel"] == "email")
    assert "for both" in site.message(theirs)["content"]["html"]
    admin = site.staff("admin")
    assert admin.get("/admin/people/?q=a-1").location.endswith(history)
    for message in left:
        admin.page(f"/admin/messages/{message['id']}")


@pytest.mark.both_databases
def test_whoever_complained_or_opted_out_is_not_mailed_after_an_erasure_and_an_import(site, sendgrid):
    key, other, complainer, leaver = site.template(), site.template(), someone(), someone()
    site.tell(sendgrid, told("spamreport", site.outcome(key, complainer)))
    site.send(key, leaver)
    site.ok("PATCH", f"/recipients/{leaver['id']}/preferences", {"choices": {key: {"email": False}}})
    for person in (complainer, leaver):
        site.ok("DELETE", f"/recipients/{person['id']}")
    assert not tables_holding(site, complainer["email"], leaver["email"])
    with site.db.write() as conn:
        again = [Person(id=f"new-{each['id']}", email=each["email"].upper()) for each in (complainer, leaver)]
        save_people(conn, again, Origin("tests", "import"))
    assert [site.outcome(key, each.id)["reason"] for each in again] == ["suppressed", "opted_out"]
    assert site.outcome(other, again[1].id)["status"] == "sent"
    mover = someone()
    site.send(key, mover)
    assert site.outcome(key, mover | {"email": leaver["email"]})["reason"] == "opted_out"
    assert "They have turned off" in words(site.staff("support").page(person_url(mover["id"])))


def test_an_erasure_during_a_send_leaves_the_message_bare_and_retries_nothing(site, sendgrid, clock):
    def erase_meanwhile(mail):
        site.ok("DELETE", f"/recipients/{EVA['id']}")
        return refusal(503, f"Cannot reach {mail.to}")

    sendgrid.react = erase_meanwhile
    event = site.send(site.template(), EVA)
    clock.shift(timedelta(minutes=5))
    sendgrid.react = lambda mail: None
    site.send(site.template(), someone())
    assert site.states(event) == [("skipped", "cancelled")]
    assert not tables_holding(site, *TRACES)


@pytest.mark.both_databases
def test_erasures_while_a_topic_fans_out_and_sends_leave_no_trace(site, monkeypatch):
    monkeypatch.setattr(fan_out, "CHUNK", 5)
    crowd = [someone(id=f"{n:02}-{'rumpel' if n % 3 else 'stays'}", email=f"n{n}@example.com") for n in range(45)]
    leaving = [each for each in crowd if "rumpel" in each["id"]]
    site.ok("POST", "/topics/all/members", {"recipients": crowd})
    event = site.post(site.template(CONTENT, sample={"note": "x"}), topic="all", data={"note": "for all"})
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(site.work)
        for person in leaving:
            site.ok("DELETE", f"/recipients/{person['id']}")
        working.result()
    site.work()
    assert not tables_holding(site, "rumpel", *(each["email"] for each in leaving))
    kept = Counter(each["status"] for each in site.messages(event) if each["recipient"])
    assert kept == {"sent": 15, "delivered": 15}
    site.assert_rollups_match_rows()


def test_an_erasure_spares_what_only_shares_their_name_or_address(site):
    site.template(key="welcome")
    for recipient_id in ("welcome", "housemate"):
        site.ok("PUT", f"/recipients/{recipient_id}", {"email": "home@example.com"})
    site.ok("PUT", "/suppressions/home@example.com", {"note": "Moved out"})
    site.ok("DELETE", "/recipients/welcome")
    assert site.ok("GET", "/suppressions/home@example.com")["note"] == "Moved out"
    assert "published" in words(site.staff("admin").page("/admin/audit/?subject=welcome"))


def test_only_an_admin_erases_on_screen_and_only_when_sure(site):
    site.ok("PUT", "/recipients/eva", {"name": "Eva"})
    admin, url = site.staff("admin"), person_url("eva", "erase")
    assert site.staff("support").submit(url, note="Ticket 7", confirmation="erase").status_code == 403
    unsure = admin.fill(person_url("eva"), "erase", note="Ticket 7", confirmation="yes")
    assert unsure.status_code == 422 and 'value="Ticket 7"' in unsure.text
    assert "is erased" in admin.submit(url, note="Ticket 7", confirmation="erase").text
    assert site.api("GET", "/recipients/eva").status_code == 404 and "Ticket 7" in admin.page("/admin/audit/")


def test_erasure_knows_every_audit_entry_whose_subject_is_a_recipient():
    root = Path(audit_actions.__file__).parents[2]
    sources = [path.read_text() for package in ("dashboard", "pipeline") for path in (root / package).rglob("*.py")]
    nodes = (node for source in sources if "audit.record" in source for node in ast.walk(ast.parse(source)))
    calls = [node.args for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "audit.record"]
    about_one = [
        each[2]
        for each in calls
        if each[3:] and any(word in ast.unparse(each[3]) for word in ("recipient_id", "recipient.id", "person.id"))
    ]
    written = {Action[action.attr] for action in about_one if isinstance(action, ast.Attribute)}
    assert {action.about for action in written} == {About.RECIPIENT}
