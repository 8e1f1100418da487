from datetime import timedelta

import pytest

from tests.caller import someone


@pytest.mark.both_databases
def test_any_service_can_report_by_either_id(open_site, smtp, clock):
    site, people = open_site(**smtp.settings), [someone() for _ in range(4)]
    queue_ids = dict(zip((each["email"] for each in people), ("4Abc1", "4Abc2", "REUSED", "REUSED"), strict=True))
    smtp.replies["DATA"] = lambda address: f"250 2.0.0 Ok: queued as {queue_ids[address]}"
    template = site.template()
    by_address = {each["address"]: each for each in site.messages(site.send(template, *people))}
    read, dead, twin, _ = (by_address[each["email"]] for each in people)
    (unsent,) = site.messages(site.send(template, someone(email=None)))
    assert (read["provider_id"], unsent["provider_id"]) == ("4Abc1", None)

    def report(*items):
        return site.ok("POST", "/receipts", {"items": items})

    items = [
        {"message": read["id"], "kind": "clicked", "detail": "HTTPS://eva:hush@example.com/reset?code=hushhush"},
        {"message": dead["id"], "kind": "clicked", "detail": "myapp://reset?code=hushhush"},
        {"message": read["id"], "kind": "delivered", "at": "2999-01-01T00:00:00Z"},
        {"provider_id": "4ABC2", "kind": "hard_bounce", "detail": "550 No such user\0"},
        {"provider_id": "<4Abc2>", "kind": "delivered"},
        {"provider_id": "REUSED", "kind": "hard_bounce"},
        {"provider_id": "never-given", "kind": "complained"},
        {"message": unsent["id"], "kind": "delivered"},
    ]
    assert report(*items) == report(*items) == {"matched": 5, "unmatched": 3}
    states = [site.message(each)["status"] for each in (read, dead, twin, unsent)]
    assert states == ["delivered", "bounced", "sent", "skipped"]
    told = [(each["receipt"], each["detail"]) for each in site.message(read)["history"] if each["receipt"]]
    assert sorted(told) == [("clicked", "HTTPS://example.com"), ("delivered", None)]
    assert "hushhush" not in str(site.message(dead))
    assert [(each["address"], each["note"]) for each in site.ok("GET", "/suppressions")["items"]] == [
        (dead["address"], "550 No such user")
    ]
    site.assert_rollups_match_rows()

    # A repeat is no new evidence against an address that has been lifted since.
    site.ok("DELETE", f"/suppressions/{dead['address']}")
    clock.shift(timedelta(minutes=1))
    report(*items)
    assert site.ok("GET", "/suppressions")["items"] == []

    bad = [
        {"message": twin["id"], "kind": "bounce"},
        {"kind": "opened"},
        "delivered",
        {"message": "\0", "kind": "opened"},
    ]
    answer = report(*bad, {"message": twin["id"], "kind": "complained"})
    assert (answer["matched"], answer["unmatched"]) == (1, 0) and [x["index"] for x in answer["invalid"]] == [
        0,
        1,
        2,
        3,
    ]
    assert (
        answer["invalid"][0]["error"].startswith("kind: ") and "message or provider_id" in answer["invalid"][1]["error"]
    )
    assert site.ok("GET", f"/suppressions/{twin['address']}")["reason"] == "complaint"
    for refused in (bad, items[:1] * 1001):
        assert site.api("POST", "/receipts", {"items": refused}).status_code == 422
    sending = {"Authorization": f"Bearer {site.new_key('send', 'read')}"}
    assert site.api("POST", "/receipts", {"items": items}, sending).status_code == 403
