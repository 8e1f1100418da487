"""What holds for push through either provider."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.base import clock as time
from pipeline.base.ids import new_id
from pipeline.providers.protocol import OutboundMessage
from pipeline.providers.push import PAYLOAD_BYTES, encoded, payload_of, push_arrival
from pipeline.providers.registry import AllSettings
from pipeline.recipients.devices import DEVICES_IN_USE
from tests.caller import someone
from tests.fakes.http import Reply
from tests.pipeline.providers.pushing import PUSH, in_use, register


@pytest.fixture(params=["webpush", "fcm"])
def service(request):
    return request.getfixturevalue(request.param)


@pytest.mark.both_databases
def test_three_devices_one_gone_one_busy_and_one_passed_on(open_site, service, clock):
    site, eva, jan = open_site(**service.settings), someone(), someone()
    gone, busy, _ = (register(site, eva, service.device(name)) for name in ("gone", "busy", "shared"))
    service.unregister("gone")
    service.react = lambda push: Reply(503)
    key = site.template(PUSH)
    event = site.post(key, eva)
    site.drain("fan_out")
    his = register(site, jan, service.device("shared"))
    site.work()
    assert site.states(event) == [("failed", "dead_device"), ("waiting", "retry"), ("skipped", "no_address")]
    assert (in_use(site, eva), in_use(site, jan)) == ([busy], [his])
    service.react = lambda push: None
    clock.shift(timedelta(minutes=1))
    site.work()
    assert [push.to for push in service.pushes] == ["busy"]
    assert register(site, eva, service.device("gone")) == gone
    assert site.counts(site.send(key, eva)) == {"sent": 2}


def test_a_push_carries_its_link_life_and_urgency_and_is_shortened_to_fit(open_site, service):
    site, eva = open_site(**service.settings), someone()
    register(site, eva, service.device("phone"))
    content = {"push": {"title": "Kůň & <b>", "body": "{{ data.text }}", "url": "https://example.com/?a=1&b=2"}}
    key = site.template(content, sample={"text": ""}, priority="critical", expires_after="30m")
    message = site.outcome(key, eva, data={"text": "ž🔔" * 2000})
    (push,) = service.pushes
    assert (push.id, push.title, push.url) == (message["id"], "Kůň & <b>", "https://example.com/?a=1&b=2")
    assert push.is_urgent and 1500 < push.ttl <= 1800
    assert push.body.startswith("ž🔔" * 400) and push.body.endswith("…")


def test_one_failing_device_opens_no_circuit_but_an_outage_does(open_site, service):
    site, eva = open_site(**service.settings), someone()
    register(site, eva, service.device("cursed"))
    service.react, key = lambda push: Reply(500), site.template(PUSH)
    events = [site.post(key, eva) for _ in range(25)]
    site.work()
    assert {state for event in events for state in site.states(event)} == {("waiting", "retry")}
    others = [someone() for _ in range(22)]
    for person in others:
        register(site, person, service.device(person["id"]))
    assert ("waiting", "provider_down") in site.states(site.send(key, *others))


def test_each_device_goes_through_its_own_provider(open_site, webpush, fcm):
    site, eva = open_site(**webpush.settings | fcm.settings | {"push_providers": "webpush,fcm"}), someone()
    register(site, eva, fcm.device("phone"))
    register(site, eva, webpush.device("laptop"))
    assert [message["provider"] for message in site.messages(site.send(site.template(PUSH), eva))] == ["fcm", "webpush"]
    assert [push.to for push in fcm.pushes + webpush.pushes] == ["phone", "laptop"]


@pytest.mark.both_databases
def test_devices_are_bounded_private_and_removed_alone(site):
    eva, jan = {"id": "shop/eva"}, someone()
    ids = [register(site, eva, {"provider": "fcm", "token": f"secret-{n:04}"}) for n in range(DEVICES_IN_USE + 1)]
    assert in_use(site, eva) == ids[:0:-1]
    assert "secret" not in site.api("GET", "/recipients/shop/eva/devices").text
    assert site.api("DELETE", f"/recipients/{jan['id']}/devices/{ids[-1]}").status_code == 404
    site.ok("DELETE", f"/recipients/shop/eva/devices/{ids[-1]}")
    assert in_use(site, eva) == ids[-2:0:-1]
    for body, named in (
        ({"provider": "fcm"}, "token"),
        ({"provider": "apns"}, "provider"),
        ({"provider": "webpush", "token": "t"}, "subscription"),
    ):
        reply = site.api("POST", "/recipients/shop/eva/devices", body)
        assert reply.status_code == 422 and named in reply.json["message"]


SETTINGS = AllSettings(_env_file=None)
_PIECES = ["a", "ž", "e\u0301", '"', "\x01", "👩\u200d👩\u200d👧", "👍🏽"]
_texts = st.tuples(st.sampled_from(_PIECES), st.integers(0, 4000))


@given(_texts, _texts, st.integers(0, 3000))
def test_a_payload_fits_and_is_cut_between_characters(title, body, url_length):
    fields = {"title": title[0] * title[1], "body": body[0] * body[1], "url": "/" + "u" * url_length}
    payload = payload_of(OutboundMessage(new_id("msg"), "push", "", fields, time.now()))
    assert len(encoded(payload)) <= PAYLOAD_BYTES
    assert len(push_arrival(SETTINGS, fields).warnings) == sum(
        payload.get(name) != text for name, text in fields.items()
    )
    assert payload.get("url") in (fields["url"], None)
    for name, (piece, _) in (("title", title), ("body", body)):
        assert payload[name] == fields[name] or payload[name].replace(piece, "") == "…"
