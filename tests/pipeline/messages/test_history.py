import json
from datetime import UTC, datetime, timedelta

from pipeline.messages.history import read_history, stored_entry, without_details

MADE = datetime(2027, 3, 1, 8, 0, 0, 123456, UTC)


def test_entries_of_this_release_and_of_the_first_read_alike_and_lose_only_their_details():
    # Another machine's clock may put a change before the creation.
    early, late = MADE - timedelta(microseconds=1), MADE + timedelta(days=400, microseconds=7)
    meant = [
        {"at": MADE, "status": "waiting", "reason": "retry", "detail": "eva@example.com is busy", "provider": "smtp"},
        {"at": early, "status": "sent", "provider": "smtp"},
        {"at": late, "status": "skipped", "detail": "Eva asked"},
    ]
    bare = [{name: value for name, value in each.items() if name != "detail"} for each in meant]
    short = [stored_entry(MADE, **each) for each in meant]
    old = [each | {"at": each["at"].isoformat()} for each in meant]
    assert short[1] == [-1, "sent", "smtp"]
    for stored in (short, old, [old[0], *short[1:]]):
        assert read_history(MADE, json.loads(json.dumps(stored))) == meant
        assert read_history(MADE, without_details(MADE, stored)) == bare
