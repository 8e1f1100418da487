"""A push's data, badge and deep link."""

from datetime import timedelta

import pytest

from pipeline.base.settings import BadSetting
from pipeline.providers.registry import load_settings
from templates_store.store.units import with_translations
from tests.caller import someone
from tests.editor import Editor
from tests.pipeline.providers.pushing import register

SHIPPED = {"title": "Shipped", "body": "Soon", "url": "myapp://orders/{{ data.order | urlencode }}"}
FOR_THE_APP = {"badge": True, "data": {"screen": "order", "order_id": "{{ data.order }}"}}


def test_both_providers_carry_data_the_badge_and_a_deep_link(open_site, webpush, fcm, clock):
    settings = webpush.settings | fcm.settings | {"push_providers": "webpush,fcm", "link_schemes": "MyApp://"}
    site, eva = open_site(**settings), someone(locale="cs")
    for service in (webpush, fcm):
        register(site, eva, service.device("phone"))
    czech = {"push": SHIPPED | {"title": "Odesláno", "data": {"screen": "objednávka"}}}
    content = {"en": {"push": SHIPPED | FOR_THE_APP, "inapp": SHIPPED}, "cs": czech}
    key = site.template(content=content, sample={"order": 1})
    assert site.api("POST", "/events", {"template": key, "to": [eva]}).status_code == 422
    for order in (7, 8):
        # The push's turn comes before the inbox's, and must still count this event's item.
        event = site.post(key, eva, data={"order": order})
        site.drain("fan_out")
        site.drain("push")
        site.drain("inapp")
        clock.shift(timedelta(seconds=1))
        site.drain("push")
    for service in (webpush, fcm):
        assert [(push.title, push.url, push.badge, push.data) for push in service.pushes] == [
            ("Odesláno", "myapp://orders/7", 1, {"screen": "objednávka", "order_id": "7"}),
            ("Odesláno", "myapp://orders/8", 2, {"screen": "objednávka", "order_id": "8"}),
        ]
    pushed = next(each for each in site.messages(event) if each["channel"] == "push")
    assert "<code>order_id</code> is 8" in site.staff("support").page(f"/admin/messages/{pushed['id']}")

    key = site.template({"push": SHIPPED | FOR_THE_APP}, sample={"order": 1})
    assert {each["detail"] for each in site.messages(site.send(key, eva, data={"order": "9" * 2000}))} == {
        "Its data has 2,032 bytes, and a push has room for 1,500."
    }
    rules = [{"channel": "push", "digest": {"window": "1m"}}]
    key, jan = site.template({"push": SHIPPED | FOR_THE_APP}, sample={"order": 1}, channels=rules), someone()
    register(site, jan, fcm.device("his"))
    for order in (1, 2):
        site.send(key, jan, data={"order": order})
    clock.shift(timedelta(minutes=2))
    site.work()
    assert (fcm.pushes[-1].to, fcm.pushes[-1].data, fcm.pushes[-1].badge) == ("his", {"screen": "order"}, 0)


def test_a_link_that_would_be_dropped_is_not_shown_as_if_it_went(open_site, fcm):
    site, eva = open_site(**fcm.settings), someone()
    register(site, eva, fcm.device("phone"))
    key = site.draft({"push": SHIPPED | FOR_THE_APP, "inapp": SHIPPED}, sample={"order": 7})
    editor = Editor(site, key)
    for channel in ("push", "inapp"):
        shown = editor.preview(channel)
        assert not shown["fields"]["url"] and "`myapp` is not among the app's schemes" in shown["warnings"][0]
    review = editor.visitor.page(f"/admin/review/{key}")
    assert review.count("ZVONEK_LINK_SCHEMES") == 2 and "myapp://orders/7" not in review
    assert "The unread count" in review and "<code>order_id</code> is 7" in review
    key = site.template({"push": SHIPPED}, key, sample={"order": 7})
    message = site.outcome(key, eva, data={"order": 7})
    assert not {"url", "data", "badge"} & vars(fcm.pushes[0]).keys()
    assert "ZVONEK_LINK_SCHEMES" in site.staff("support").page(f"/admin/messages/{message['id']}")
    shown = Editor(open_site(link_schemes="myapp"), key).preview("push")
    assert (shown["fields"]["url"], shown["warnings"]) == ("myapp://orders/7", [])


def test_the_review_judges_links_and_data_by_real_events(site):
    push = {"title": "Shipped", "body": "{{ data.link }} {{ data.note }}"}
    sample = {"link": "https://example.com/7", "note": ""}
    key = site.template({"push": push}, sample=sample)
    for data in (sample, {"link": "hush://orders/7", "note": "x" * 1500}):
        site.post(key, someone(), data=data)
    chat = {"body": "Stop these: {{ preferences_url }}", "url": "{{ data.link }}"}
    site.draft({"push": push | {"url": "{{ data.link }}"}, "chat": chat}, key, sample=sample)
    review = site.staff("editor").page(f"/admin/review/{key}")
    assert review.count("link would be left out in 1 of") == 2 and "hush" not in review
    assert "any of them could use" in review
    site.draft({"push": push | {"data": {"note": "{{ data.note }}"}}}, key, sample=sample)
    refusal = site.api("POST", f"/templates/{key}/publish", {}).json["message"]
    assert "over the 1,500 bytes that a push has room for, in 1 of" in refusal


def test_data_is_checked_like_any_text_and_is_not_copied_into_translations(site):
    for data, words in (({"from": "x"}, "is taken"), ({"google_x": "x"}, "is taken"), ({"a b": "x"}, "a name starts")):
        reply = site.api("PUT", "/templates/t", {"content": {"en": {"push": SHIPPED | {"data": data}}}})
        assert reply.status_code == 422 and words in reply.text
    key = site.draft({"push": SHIPPED | {"data": {"n": "{{ data.ordr }}"}}}, sample={"order": 7})
    assert "push data.n, line 1" in site.api("POST", f"/templates/{key}/publish", {}).json["message"]
    editor = Editor(site, key)
    place = {"document": editor.document, "locale": "en", "channel": "push", "field": "data.n"}
    (miss,) = editor.preview("push")["near_misses"]
    assert editor.call("correct", **place, written=miss["written"]).json["content"]["en"]["push"]["data"] == {
        "n": "{{ data.order }}"
    }
    site.draft({"push": SHIPPED | FOR_THE_APP}, key, sample={"order": 7})
    shown = site.ok("POST", f"/templates/{key}/preview", {"channel": "push"})
    assert shown["data"] == {"screen": "order", "order_id": "7"}
    draft = {"content": {"en": {"push": SHIPPED | FOR_THE_APP | {"digest": SHIPPED | {"data": {"a": "b"}}}}}}
    translated = with_translations(draft, "cs", {"push.title": "Odesláno"})["content"]["cs"]["push"]
    assert translated == SHIPPED | {"title": "Odesláno", "digest": SHIPPED}
    with pytest.raises(BadSetting, match="ZVONEK_LINK_SCHEMES: a link that starts with javascript:"):
        load_settings(_env_file=None, link_schemes="myapp,JavaScript")
