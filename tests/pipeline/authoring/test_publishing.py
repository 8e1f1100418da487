from datetime import timedelta

import pytest
from sqlalchemy import update

from pipeline.authoring import publishing
from pipeline.authoring.event_shapes import field_types
from pipeline.authoring.publishing.candidates import Candidate
from pipeline.authoring.publishing.shared_changes import WouldBreak
from pipeline.base import clock
from pipeline.models.events import Event
from templates_store.base.errors import BrokenTemplate, Conflict, Forbidden
from templates_store.checks import child
from templates_store.checks.urls import encode_urls
from templates_store.documents.layouts import Layout
from templates_store.documents.phrases import Phrase
from templates_store.documents.shared import SharedChange, load_shared
from templates_store.files.starters import STARTERS
from templates_store.store.approvals import list_requests
from templates_store.store.drafts import get_template, written_locales
from tests.caller import email, someone

LOCALES = ("en", "cs", "de", "fr", "pl", "sk", "uk", "es", "it", "nl")


def refusal(site, key, **body):
    reply = site.api("POST", f"/templates/{key}/publish", body)
    assert reply.status_code == 422, reply.text
    return reply.json["message"]


def candidate(site, key):
    with site.db.read() as conn:
        return Candidate.of(conn, key, "draft")


def warnings(site, key):
    checked = candidate(site, key)
    assert not checked.run().blocking()
    checked.add_warnings(site.service.settings)
    return [str(each) for each in checked.report.warnings]


def live_version(site, key):
    with site.db.read() as conn:
        return get_template(conn, key).live_version


def sent(site, key, **data):
    return site.message(site.outcome(key, someone(), data=data))["content"]


def change_events(site, **values):
    with site.db.write() as conn:
        conn.execute(update(Event).values(values))


def tomorrow():
    return (clock.now() + timedelta(days=1)).isoformat()


@pytest.mark.both_databases
def test_a_misspelt_and_a_new_field_are_both_named_and_live_mail_is_untouched(site):
    key = site.template(email("Hi {{ data.name }}"), sample={"name": "x"})
    for data in ({"name": "a"}, {"name": "a"}, {"name": "b", "due_date": "2027-01-01"}):
        site.send(key, someone(), data=data)
    site.post(key, someone(), data={"name": "c"}, send_at=tomorrow())
    site.draft(email("{{ data.nmae }}", "\n{{ data.due_date }}"), key, sample={"nmae": "x", "due_date": "x"})
    message = refusal(site, key)
    assert (
        "subject, line 1: `nmae` is missing in 4 of the last 4 events (1 still waiting): did you mean `name`?"
        in message
    )
    assert "en, email body, line 2: `due_date` is missing in 3 of the last 4 events" in message
    assert sent(site, key, name="d")["subject"] == "Hi d"


def test_force_passes_the_events_but_not_the_sample_and_is_for_admins(site):
    key = site.template()
    site.draft(email("{{ data.code }}"), key)
    assert "`code` is missing in the sample" in refusal(site, key, force=True)
    site.draft(email("{{ data.code }}"), key, sample={"code": 1})
    assert "no event shows" in refusal(site, key)
    with pytest.raises(Forbidden):
        publishing.publish(site.service, key, "editor", as_admin=False, force=True)
    assert site.ok("POST", f"/templates/{key}/publish", {"force": True}) == {"version": 2}


def test_a_failure_under_a_condition_is_counted_without_showing_values(site):
    key = site.template()
    for data in ({"n": 1, "code": "a"}, {"n": "hunter2", "code": "a"}, {"n": 1, "code": "hunter2"}):
        site.post(key, someone(), data=data)
    site.work()
    body = "{% if data.n %}{{ data.n | number }}\n{{ {'a': 1}[data.code] }}{% endif %}"
    message = refusal(site, site.draft(email(body=body), key))
    assert "line 1: `number` needs a number, in 1 of the last 3 events" in message
    assert "line 2: a looked-up value is missing" in message and "hunter2" not in message


def test_wiped_secrets_count_as_present_and_erased_events_not_at_all(site):
    rules = {"sample": {"login": {"code": 1}}, "secret_fields": ["login"]}
    key = site.template(email(), **rules)
    site.send(key, someone(), data={})
    change_events(site, cancelled_at=clock.now())
    event = site.send(key, someone(), data={"login": {"code": 5}})
    with site.db.write() as conn:
        wiped = {"data": {"login": "••••••"}, "secrets_wiped_at": clock.now()}
        conn.execute(update(Event).where(Event.id == event).values(wiped))
    site.template(email("{{ data.login.code | number }} {{ data.login.code > 0 }}"), key, **rules)
    assert live_version(site, key) == 2


def test_a_template_of_broadcasts_answers_to_waiting_events_alone(site):
    key = site.template()
    site.send(key, someone(), data={"old": 1})
    change_events(site, broadcast=True)
    site.template(email("{{ data.new }}"), key, sample={"new": 1})
    site.post(key, someone(), data={"new": 1}, send_at=tomorrow())
    change_events(site, broadcast=True)
    site.draft(email("{{ data.newer }}"), key, sample={"newer": 1})
    assert "`newer` is missing in the one waiting event" in refusal(site, key)


def test_a_channel_that_messages_wait_on_cannot_be_dropped(site):
    key = site.template()
    site.post(key, someone(), send_at=tomorrow())
    assert "email: messages are waiting" in refusal(site, site.draft({"sms": {"body": "Hi"}}, key))


def many_events(site, body):
    key = site.template()
    for n in range(45):
        site.post(key, someone(), data={"n": n})
    return site.draft(key=key, content={locale: email(body=body) for locale in LOCALES}, sample={"n": 1})


def test_a_long_check_runs_in_a_child_with_progress_and_stops_at_a_runaway(site):
    checked = candidate(
        site, many_events(site, "{% for a in range(999 if data.n == 30 else 1) %}{{ 'x' * 9999 }}{% endfor %}")
    )
    assert checked.check.is_long and list(checked.steps()) == list(range(1, 17))
    (risk,) = checked.report.risks
    assert "limit" in risk.text and "1 of 45 waiting events" in risk.text


def test_a_child_that_dies_blocks_publishing(site, monkeypatch):
    monkeypatch.setattr(child, "WALL_SECONDS", 0)
    assert "ran out of time" in refusal(site, many_events(site, "{{ data.n }}"), force=True)


def test_a_runaway_is_refused_once_not_once_for_each_locale(site):
    body = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    key = site.draft(content={locale: email(body=body) for locale in LOCALES})
    assert refusal(site, key).count("too much work") == 1
    assert site.api("POST", f"/templates/{key}/preview", {}).status_code == 422


LEAVE = '<a href="{{ unsubscribe_url }}">Leave</a>'


@pytest.mark.parametrize(
    "content, words",
    [
        (email(body=LEAVE + '<a href="">A</a>'), "a link has no address"),
        (email(body=LEAVE + '<a href="www.example.com">A</a>'), "`www.example.com` is broken"),
        (email(body=LEAVE + '<a href="https://{{ data.url }}">A</a>'), "is broken"),
        (email(body=LEAVE + '<a href="{{ data.url }}?email={{ data.name }}">A</a>'), "{{ data.name | urlencode }}"),
        (email(body="<p>Hi</p>"), "no unsubscribe link"),
        (email(body=LEAVE + '<img src="https://example.com/a.png">'), "no alt text"),
        (email(body=LEAVE + "ř" * 52_000), "Gmail"),
        (email(body=LEAVE + "{{ data.nmae | default('') }}"), "did you mean `data.name`"),
        (email(body=LEAVE + "*|FNAME|*"), "another tool"),
        (email(body="<div></div>", format="rich"), "`<div>` is not part"),
        ({"push": {"title": "A", "body": "ř" * 1600}}, "3,201 bytes"),
        ({"inapp": {"title": "A", "body": "B", "url": "example.com"}}, "not a whole address"),
        ({"sms": {"body": "ř" * 71}}, "2 SMS"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_likely_mistake_is_warned_of(site, content, words):
    (only,) = warnings(site, site.draft(content, sample={"name": "eva", "url": "https://example.com/"}))
    assert words in only


def test_starters_publish_without_a_warning(site):
    for key, document in STARTERS.items():
        publishing.save(site.service, key, document, "tests")
        assert warnings(site, key) == [], key
        for part in candidate(site, key).compiled.parts.get("email", {}).values():
            assert all("derived_text" in fields for fields in filter(None, (part.fields, part.digest)))


@pytest.mark.both_databases
def test_the_fields_of_real_events_are_named_with_their_types_and_no_values(site):
    key = site.template()
    site.post(key, someone(), data={"at": "2027-03-01", "n": None, "by": {"eva@example.com": 1}})
    site.post(key, someone(), data={"n": 1.5, "items": [{"url": "https://example.com/"}]})
    with site.db.read() as conn:
        assert field_types(conn, key) == {
            "at": "date",
            "by": "object",
            "items": "list",
            "items[].url": "url",
            "n": "number",
        }
        assert written_locales(conn) == ["en"]


def test_the_urlencode_fix_changes_only_values_inside_a_url(site):
    before = (
        '<a href="{{ data.url }}">{{ data.e }}</a> <a href="https://{{ data.host }}/?email={{ data.e }}&n={{ 1 ~ 2 }}">'
    )
    after = before.replace("={{ data.e }}", "={{ data.e | urlencode }}").replace("1 ~ 2", "(1 ~ 2) | urlencode")
    assert encode_urls(before) == encode_urls(after) == after
    key = site.draft(email(body=after), sample={"url": "", "host": "a", "e": "eva+shop@example.com"})
    assert "?email=eva%2Bshop%40example.com" in site.ok("POST", f"/templates/{key}/preview", {})["html"]


def change(site, *parts, as_admin=False):
    effects = publishing.change_shared(site.service, SharedChange.of(*parts), "somebody", as_admin=as_admin)
    return {effect.key: effect.outcome for effect in effects}


def layout(source):
    return Layout(key="default", name="Default", source=source)


@pytest.mark.both_databases
def test_a_shared_change_republishes_live_content_and_asks_an_admin_for_secrets(site):
    plain, other = site.template(email("Live", format="rich")), site.template()
    secret = site.template(email(format="rich"), secret_fields=["code"])
    site.draft(email("Unfinished {{", format="rich"), plain)
    assert change(site, layout("{{ content }} New foot")) == {plain: "republished", secret: "needs_admin"}
    assert sent(site, plain)["subject"] == "Live" and "New foot" in sent(site, plain)["html"]
    assert "New foot" not in sent(site, secret)["html"] and live_version(site, other) == 1
    with site.db.read() as conn:
        assert [(each.template_key, each.source) for each in list_requests(conn)] == [(secret, "refresh")]
    with pytest.raises(Forbidden):
        publishing.publish(site.service, secret, "editor", as_admin=False, source="refresh")
    assert change(site, layout("<body>Again {{ content }}</body>"), as_admin=True) == {
        plain: "republished",
        secret: "republished",
    }
    with site.db.read() as conn:
        assert list_requests(conn) == []


def test_a_shared_change_that_would_break_a_template_saves_nothing(site):
    change(site, Phrase(key="bye", texts={"en": {"other": "Bye"}}))
    key = site.template(email("{{ t('bye') }}", format="rich"))
    site.send(key, someone())
    for broken in (SharedChange(phrases={"bye": None}), SharedChange.of(layout("{{ content }}{{ data.x }}"))):
        with pytest.raises(WouldBreak):
            publishing.change_shared(site.service, broken, "admin", as_admin=True)
    with pytest.raises(BrokenTemplate, match="exactly once"):
        change(site, Layout(key="unused", name="Unused", source="<p></p>"))
    with site.db.read() as conn:
        assert "bye" in load_shared(conn).phrases and "data.x" not in load_shared(conn).layouts["default"].source
    assert change(site, Phrase(key="bye", texts={"en": {"other": "Ciao"}})) == {key: "republished"}
    assert sent(site, key)["subject"] == "Ciao"


def test_rollback_brings_back_the_old_layout_and_keeps_the_draft(site):
    key = site.template(email("One", format="rich"))
    change(site, layout("{{ content }} Bad foot"))
    site.draft(email("Unfinished"), key)
    assert site.ok("POST", f"/templates/{key}/rollback", {"version": 1}) == {"version": 3}
    assert "Bad foot" not in sent(site, key)["html"]
    assert site.ok("GET", f"/templates/{key}")["content"]["en"]["email"]["subject"] == "Unfinished"
    assert site.api("POST", f"/templates/{key}/rollback", {"version": 9}).status_code == 404


@pytest.mark.parametrize(
    "rules",
    [
        {"mandatory": True},
        {"priority": "critical"},
        {"secret_fields": ["a"]},
        {"english": email(**{"from": "a@example.com"})},
    ],
)
def test_neither_publishing_nor_rollback_lets_an_editor_past_the_admin_rule(site, rules):
    key = site.template()
    site.draft(key=key, **rules)
    with pytest.raises(Forbidden):
        publishing.publish(site.service, key, "editor", as_admin=False)
    publishing.publish(site.service, key, "admin", as_admin=True)
    with pytest.raises(Forbidden):
        publishing.rollback(site.service, key, 1, "editor", as_admin=False)


def test_only_what_the_reviewer_saw_goes_live(site):
    key = site.draft(email(format="rich"))
    seen = candidate(site, key)
    change(site, layout("{{ content }} Slipped in"))
    with pytest.raises(Conflict):
        publishing.publish(site.service, key, "admin", as_admin=True, seen=seen.fingerprint)
    with pytest.raises(Conflict), site.db.write() as conn:
        seen.make_live(conn, "admin", "", as_admin=True)
