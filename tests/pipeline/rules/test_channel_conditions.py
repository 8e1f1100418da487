import tomllib
from datetime import timedelta

from templates_store.documents.document import parse_document
from templates_store.files.toml_text import dump_toml
from tests.caller import email, someone

FREE = {"field": "recipient.attributes.plan", "op": "is", "value": "free"}
LARGE = {"field": "data.total", "op": "more_than", "value": 1000}
BOTH = email() | {"inapp": {"title": "Hello", "body": "Hello"}}


def test_a_condition_is_judged_at_sending_and_the_next_channel_takes_over(site, clock):
    rules = [{"channel": "email", "after": "1h", "if": [FREE, LARGE]}, {"channel": "inapp"}]
    key = site.template(BOTH, channels=rules, routing="first", sample={"total": 1})
    eva, jan, odd = (someone(attributes={"plan": plan}) for plan in ("Free", "free", {"free": []}))
    event = site.send(key, eva, jan, odd, data={"total": "1 290,50"})
    site.ok("PUT", f"/recipients/{jan['id']}", {"attributes": {"plan": "pro"}})
    clock.shift(timedelta(minutes=61))
    site.work()
    messages = {(each["recipient"], each["channel"]): each for each in site.messages(event)}
    assert [messages[each["id"], "email"]["reason"] for each in (eva, jan, odd)] == [None, "condition", "condition"]
    assert messages[jan["id"], "inapp"]["status"] == "delivered"
    detail = site.message(messages[jan["id"], "email"])["detail"]
    assert detail == "It goes only if plan is “free” and the event’s total is more than 1000."


def test_explain_says_what_it_cannot_know_without_data(site):
    vip = {"field": "recipient.attributes.vip", "op": "is", "value": True}
    key = site.template(channels=[{"channel": "email", "if": [FREE, {"any": [LARGE, vip]}]}], sample={"total": 1})
    for plan in ("free", "pro"):
        site.ok("PUT", f"/recipients/{plan}", {"email": f"{plan}@example.com", "attributes": {"plan": plan}})

    def explained(recipient, **more):
        (item,) = site.ok("POST", "/explain", {"template": key, "recipient": recipient, **more})["items"]
        return item["reason"] or item.get("only_if") or item["verdict"]

    sentence = "plan is “free” and (the event’s total is more than 1000 or vip is yes)"
    assert [explained("pro"), explained("free")] == ["condition", sentence]
    assert [explained("free", data={"total": total}) for total in (5, 5000)] == ["condition", "send"]
    page = site.staff("support").page(f"/admin/people/show?recipient_id=free&template={key}")
    assert "It depends" in page and f"It goes only if {sentence}." in page


def test_a_misspelt_field_is_refused_and_the_review_reads_the_condition(site):
    key = site.template(sample={"total": 1})
    wrong = {"content": {"en": email()}, "channels": [{"channel": "email", "if": [FREE | {"op": "equals"}]}]}
    assert "channels.0.if: there is no op `equals`" in site.api("PUT", f"/templates/{key}", wrong).text
    site.draft(key=key, channels=[{"channel": "email", "if": [LARGE | {"field": "data.totl"}]}], sample={"total": 1})
    refused = site.api("POST", f"/templates/{key}/publish", {})
    assert refused.status_code == 422 and "did you mean `total`?" in refused.text
    site.ok("PUT", "/recipients/eva", {"attributes": {"plan": "free"}})
    site.draft(key=key, channels=[{"channel": "email", "if": [FREE | {"field": "recipient.attributes.plna"}]}])
    assert "did you mean `recipient.attributes.plan`?" in site.api("POST", f"/templates/{key}/publish", {}).text
    site.draft(key=key, channels=[{"channel": "email", "if": [FREE]}], sample={"total": 1})
    assert "if plan is “free”" in site.staff("editor").page(f"/admin/review/{key}")


def test_a_condition_survives_a_template_file():
    rule = {"channel": "email", "if": [FREE, {"any": [LARGE, [FREE, {"field": "data.a", "op": "exists"}]]}]}
    written = {"content": {"en": email()}, "channels": [rule]}
    assert parse_document(tomllib.loads(dump_toml(parse_document(written).stored()))).stored() == written
