"""Chat as a channel."""

import logging
import re
import threading
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from sqlalchemy import func, select

from pipeline.delivery.claim import due_on
from pipeline.models.operations import Circuit, RateAllowance
from pipeline.monitoring.health.status import Health
from tests.caller import someone
from tests.editor import Editor
from tests.fakes.chat import SECRET
from tests.fakes.http import Reply
from tests.pipeline.providers.pushing import in_use, register

CHAT = {"chat": {"body": "{{ data.text }}"}}
SECOND = timedelta(seconds=1)


@pytest.fixture
def site(open_site, chat):
    return open_site(**chat.settings)


@pytest.fixture
def clock():
    """It stands still, so that only the test opens a hook's gate."""
    with time_machine.travel(datetime.now(UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture
def key(site):
    return site.template(CHAT, sample={"text": ""})


def member(site, hook):
    person = someone()
    register(site, person, hook)
    return person


def pass_time(site, clock, seconds, step=0.5):
    for _ in range(int(seconds / step)):
        clock.shift(SECOND * step)
        site.drain("chat")


def test_a_hook_is_written_to_and_retired_and_its_url_shows_nowhere(site, chat, key, clock, caplog):
    caplog.set_level(logging.DEBUG)
    eva = member(site, hook := chat.hook("team", "mattermost"))
    sent = site.outcome(key, eva, data={"text": "Look @channel"})
    assert (sent["status"], sent["address"]) == ("sent", f"Mattermost at {chat.settings['chat_hosts']}")
    assert [(post.text, post.pings) for post in chat.posts] == [("Look @channel", [])]
    chat.delete("team")
    clock.shift(SECOND)
    dead = site.outcome(key, eva, data={"text": "x"})
    assert (dead["reason"], in_use(site, eva)) == ("dead_device", [])
    admin, devices = site.staff("admin"), f"/recipients/{eva['id']}/devices"
    pages = [admin.page(f"/admin/people/show?recipient_id={eva['id']}"), admin.page(f"/admin/messages/{dead['id']}")]
    assert "1 chat message went to a hook that is gone" in admin.page("/admin/health/")
    assert "No hook of theirs" in pages[0] and "your browser" not in pages[1]
    pages += [site.api("GET", path).text for path in (devices, f"/messages/{dead['id']}")]
    pages += [site.api("GET", f"/recipients/{eva['id']}/export").text, admin.page("/admin/audit/"), caplog.text]
    for wrong in (
        {"url": f"http://localhost/{SECRET}"},
        {"url": hook["url"] * 99},
        {"token": "t"},
        {"provider": "irc"},
    ):
        pages.append((refused := site.api("POST", devices, hook | wrong)).text)
        assert refused.status_code == 422
    assert not [page for page in pages if SECRET in page]


@pytest.mark.both_databases
def test_a_shared_hook_is_paced_in_order_while_others_pass(site, chat, key, clock):
    chat.least_gap, hook = 0.9, chat.hook("team")
    team, alone = [member(site, hook) for _ in range(3)], member(site, chat.hook("alone"))
    events = [site.send(key, team[number % 3], data={"text": str(number)}) for number in range(5)]
    site.send(key, alone, data={"text": "other"})
    assert [post.text for post in chat.posts] == ["0", "other"]
    assert "at the rate that Slack allows" in site.messages(events[-1])[0]["detail"]
    with site.db.read() as conn:
        assert [due_on("chat")(conn, datetime.now(UTC) + wait * SECOND) for wait in (0, 1)] == [False, True]
    pass_time(site, clock, 7)
    assert ([post.text for post in chat.posts[2:]], chat.throttled) == (["1", "2", "3", "4"], 0)

    # What is urgent does not stand behind a backlog, and a cancelled backlog holds nobody up.
    clock.shift(SECOND)
    backlog = [site.post(key, *team, data={"text": "bulk"}) for _ in range(5)]
    site.work()
    site.send(site.template(CHAT, sample={"text": ""}, priority="critical"), team[0], data={"text": "urgent"})
    pass_time(site, clock, 1)
    assert [post.text for post in chat.posts[6:]] == ["bulk", "urgent"]
    for event in backlog:
        site.ok("POST", "/cancellations", {"event": event})
    clock.shift(7 * SECOND)
    site.send(key, *team[:2], data={"text": "new"})
    pass_time(site, clock, 1)
    assert [post.text for post in chat.posts[8:]] == ["new", "new"]
    site.assert_rollups_match_rows()
    clock.shift(timedelta(days=2))
    site.work()
    with site.db.read() as conn:
        assert conn.scalar(select(func.count()).select_from(RateAllowance)) == 0


def test_a_newcomer_does_not_take_the_turn_of_the_first_in_line(site, chat, key, clock):
    team = member(site, chat.hook("team"))
    for text in "abc":
        site.send(key, team, data={"text": text})
    pass_time(site, clock, 2)
    # The gate has opened again, and `c` is not due yet.
    clock.shift(SECOND / 10)
    site.send(key, team, data={"text": "d"})
    pass_time(site, clock, 3)
    assert [post.text for post in chat.posts] == list("abcd")


def test_failing_hooks_rest_and_open_no_circuit(site, chat, key, clock):
    people = [member(site, chat.hook("down")) for _ in range(22)]
    chat.react = lambda post: Reply(503, headers={"Retry-After": 60}) if post.to == "down" else None
    assert set(site.states(site.send(key, *people, data={"text": "x"}))) == {("waiting", "retry")}
    clock.shift(30 * SECOND)
    behind = site.outcome(key, people[0], data={"text": "x"})
    assert (behind["status"], behind["reason"], chat.requests) == ("waiting", "queued", 22)
    assert site.outcome(key, member(site, chat.hook("up")), data={"text": "x"})["status"] == "sent"
    with site.db.read() as conn:
        assert conn.scalar(select(func.count()).select_from(Circuit)) == 0


@pytest.mark.both_databases
def test_one_failing_hook_is_no_outage_however_many_share_it(site, chat, key, clock):
    def trouble():
        with site.db.read() as conn:
            return next(each.trouble for each in Health(conn, site.service).providers if each.channel == "chat")

    chat.react, hook = lambda post: Reply(503, headers={"Retry-After": 1}), chat.hook("down")
    for _ in range(3):
        site.send(key, member(site, hook), data={"text": "x"})
        clock.shift(2 * SECOND)
    assert (chat.requests, trouble()) == (3, None)
    site.send(key, *(member(site, chat.hook(name)) for name in "ab"), data={"text": "x"})
    assert "HTTP 503" in trouble().words


def test_slow_hooks_get_one_message_at_a_time_and_do_not_fill_the_window(open_site, chat, clock):
    site, arrived = open_site(**chat.settings, send_window=1), []
    slow, quick = member(site, chat.hook("slow")), member(site, chat.hook("quick"))
    key, stuck, passed = site.template(CHAT, sample={"text": ""}), threading.Event(), threading.Event()

    def react(post):
        arrived.append(post.to)
        if post.to == "slow":
            stuck.set()
            passed.wait(10)
        else:
            passed.set()

    chat.react = react
    site.post(key, slow, data={"text": "x"})
    site.drain("fan_out")
    sender = threading.Thread(target=site.drain, args=["chat"])
    sender.start()
    assert stuck.wait(30)
    clock.shift(2 * SECOND)
    for person in (slow, slow, quick):
        site.post(key, person, data={"text": "x"})
    site.drain("fan_out")
    sender.join()
    assert arrived[:2] == ["slow", "quick"]


def test_a_merge_keeps_a_shared_hook_once_with_what_waits_for_it(site, chat, key, clock):
    shared, own = chat.hook("shared"), chat.hook("own", "discord")
    eva, twin = member(site, shared), member(site, shared)
    theirs = register(site, twin, own)
    site.post(key, twin, data={"text": "one"})
    site.drain("fan_out")
    site.ok("POST", f"/recipients/{eva['id']}/merge", {"from": twin["id"]})
    assert register(site, eva, own) == theirs and len(in_use(site, eva)) == 2
    site.work()
    assert sorted(post.to for post in chat.posts) == ["own", "shared"]


def test_translations_digests_and_preferences(site, chat, clock):
    eva = someone(locale="cs")
    register(site, eva, chat.hook("team", "google_chat"))
    content = {
        "en": CHAT,
        "cs": {"chat": {"body": "Ahoj {{ data.text }}", "url": "https://example.com/{{ data.text }}"}},
    }
    rules = [{"channel": "chat", "digest": {"window": "1m"}}]
    key = site.template(content=content, sample={"text": ""}, channels=rules)
    for text in "ab":
        site.send(key, eva, data={"text": text})
        clock.shift(SECOND)
    clock.shift(61 * SECOND)
    site.work()
    (post,) = chat.posts
    assert post.text == "2 nová oznámení\nAhoj a https://example.com/a\nAhoj b https://example.com/b"
    editor = Editor(site, key)
    editor.part("chat")["digest"] = editor.call("digest", document=editor.document, channel="chat", locale="en").json
    assert editor.preview("chat", digest_count=5)["fields"]["title"] == "5 new notifications"
    site.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"choices": {"*": {"chat": False}}})
    assert site.outcome(key, eva, data={"text": "c"})["reason"] == "opted_out"


def test_a_template_with_secrets_has_no_chat_by_any_way(site, key):
    def refusal(action, **body):
        reply = site.api("POST", f"/templates/{key}/{action}", body)
        return reply.status_code == 422 and "once had secret fields" in reply.json["message"]

    site.draft(CHAT, key, sample={"text": ""}, secret_fields=["text"])
    assert refusal("publish", force=True)
    site.template({"sms": CHAT["chat"]}, key, sample={"text": ""}, secret_fields=["text"])
    assert refusal("rollback", version=1)
    site.draft(CHAT, key, sample={"text": ""})
    assert refusal("publish")
    assert "once had secret fields" in Editor(site, key).preview("chat")["warnings"][0]


def test_a_test_goes_only_to_a_hook_that_staff_have_verified(site, chat):
    editor = Editor(site, site.draft(CHAT, sample={"text": "Sample"}))
    assert editor.destination("chat", "POST", device={"provider": "fcm", "token": "t"}).status_code == 422
    assert editor.destination("push", "POST", device=chat.hook("mine")).status_code == 422
    asked = editor.destination("chat", "POST", device=chat.hook("mine", "teams"))
    assert (asked.json["verified"], asked.json["noun"]) == ([], "hook")
    entered = editor.destination("chat", "PUT", code=re.search(r"\d{6}", chat.posts[0].text)[0])
    assert editor.test(chat.hook("other")["url"], "chat").status_code == 403
    sent = editor.test(entered.json["verified"][0]["id"], "chat")
    assert [(post.to, post.text) for post in chat.posts[1:]] == [("mine", "Sample")]
    assert SECRET not in asked.text + entered.text + sent.text + site.staff("admin").page("/admin/audit/")
