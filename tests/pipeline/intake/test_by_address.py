import pytest

from pipeline.recipients.erased_addresses import erased_among
from tests.caller import someone

PHONE = "+420601123456"


def refusal(site, key, *to):
    reply = site.api("POST", "/events", {"template": key, "to": to})
    assert reply.status_code == 422
    return reply.json["message"]


@pytest.mark.both_databases
def test_an_address_names_its_holder_or_a_new_recipient_and_updates_nobody(site):
    key, eva = site.template(), someone(phone=PHONE)
    site.send(key, eva)

    answer = site.ok("POST", "/events", {"template": key, "to": [{"email": eva["email"].upper(), "name": "Other"}]})
    guest = site.outcome(key, {"email": "Guest@Example.com", "name": "Guest"})

    assert [each["recipient"] for each in site.messages(answer["id"])] == [eva["id"]]
    assert answer["warnings"] == [f"to.0 has no id, so it left the recipient '{eva['id']}' as they were. Ignored: name"]
    assert site.ok("GET", f"/recipients/{eva['id']}").items() >= eva.items()
    assert site.outcome(key, {"phone": "00420 601 123 456"})["recipient"] == eva["id"]
    assert (guest["recipient"], guest["status"]) == ("guest@example.com", "sent")
    assert site.ok("GET", "/recipients/guest@example.com")["name"] == "Guest"
    jan = someone()
    assert [each["recipient"] for each in site.messages(site.send(key, {"email": jan["email"]}, jan))] == [jan["id"]]


def test_an_address_that_leaves_doubt_is_refused(site):
    key = site.template()
    site.send(key, {"email": "moved@example.com"}, {"email": "cleared@example.com"}, {"email": "merged@example.com"})
    site.send(key, {"id": "a", "email": "two@example.com", "phone": PHONE}, {"id": "b", "email": "two@example.com"})
    site.ok("PUT", "/recipients/moved@example.com", {"email": "new@example.com"})
    site.ok("PUT", "/recipients/cleared@example.com", {"email": None})
    site.ok("POST", "/recipients/a/merge", {"from": "merged@example.com"})

    assert "to.1: several recipients have this address" in refusal(site, key, "x", {"email": "two@example.com"})
    assert "has since changed" in refusal(site, key, {"email": "moved@example.com"})
    assert "has since changed" in refusal(site, key, {"email": "cleared@example.com"})
    assert "was merged" in refusal(site, key, {"email": "merged@example.com"})
    assert "another email" in refusal(site, key, {"email": "stranger@example.com", "phone": PHONE})
    assert "not an e-mail address" in refusal(site, key, {"email": "eva at example.com"})
    assert site.api("GET", "/recipients/x").status_code == 404


def test_an_erased_guest_who_comes_back_keeps_their_refusal(site):
    key, guest = site.template(), {"email": "guest@example.com"}
    site.send(key, guest)
    site.ok("PATCH", "/recipients/guest@example.com/preferences", {"choices": {"*": {"email": False}}})
    site.ok("DELETE", "/recipients/guest@example.com")
    assert "guest@" not in site.api("GET", "/messages").text

    assert site.outcome(key, guest)["status"] == "skipped"
    with site.db.read() as conn:
        assert not erased_among(conn, ["guest@example.com"])
