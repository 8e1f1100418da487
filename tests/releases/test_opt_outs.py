"""What people unsubscribed from under 0.1.0 is carried over to their addresses."""

import hashlib
from datetime import datetime, timedelta

import pytest
import sqlalchemy as sa
from alembic import command

from pipeline.runtime.schema import alembic_config, migrate
from tests.site import Site

START = datetime.fromisoformat("2026-01-01")
OFF, ALL_OFF = {"choices": {"news": {"email": False}}}, {"choices": {"*": {"*": False}}}
ALL_BUT_MAIL = {"sms": False, "push": False, "inapp": False}
SPREAD = {"*": {"sms": False, "push": False}, "news": {"email": False}}
# By id: the present address, and each change as its day, its way and the preferences after it.
PEOPLE = {
    "clicked": ("a@example.com", [(2, "one_click", OFF)]),
    "twin": ("a@example.com", []),
    "yes-before": ("a@example.com", [(1, "api", {"choices": {"news": {"email": True}}})]),
    "yes-after": ("a@example.com", [(1, "api", OFF), (3, "staff", {})]),
    "patched": ("b@example.com", [(1, "api", OFF)]),
    "came-back": ("c@example.com", [(1, "one_click", OFF), (2, "preference_centre", {})]),
    "left-and-moved": ("new@example.com", [(1, "preference_centre", ALL_OFF)]),
    "housemate": ("erased@example.com", []),
    "no-news": ("e@example.com", [(1, "api", {"choices": SPREAD})]),
    "quiet-housemate": ("quiet@example.com", []),
    "only-mail": ("d@example.com", [(1, "api", {"choices": {"*": ALL_BUT_MAIL, "news": {"sms": False}}})]),
}


def store_as_released(conn):
    stored = sa.MetaData()
    stored.reflect(conn, only=["recipients", "recipient_changes", "kept_opt_outs"])
    recipients, changes, kept = (stored.tables[name] for name in ("recipients", "recipient_changes", "kept_opt_outs"))

    def record(recipient_id, day, field, way, change, **more):
        values = {"recipient_id": recipient_id, "at": START + timedelta(day), "field": field, "change": change}
        conn.execute(changes.insert().values(**values, actor="somebody", way=way, note="", **more))

    for id, (address, history) in PEOPLE.items():
        states = [{}, *(state for _, _, state in history)]
        profile = {"email": address, "email_key": address, "attributes": {}, "preferences": states[-1]}
        conn.execute(recipients.insert().values(id=id, handle=id, created_at=START, **profile))
        for (day, way, new), old in zip(history, states, strict=False):
            record(id, day, "preferences", way, {"old": old, "new": new})
    moved = {"old": "old@example.com", "new": "new@example.com"}
    record("left-and-moved", 2, "email", "api", moved, former_key="old@example.com")
    conn.execute(kept.insert().values(address_hash=hashlib.sha256(b"erased@example.com").hexdigest(), **OFF))
    quiet = hashlib.sha256(b"quiet@example.com").hexdigest()
    conn.execute(kept.insert().values(address_hash=quiet, choices={"*": ALL_BUT_MAIL}))


@pytest.mark.both_databases
def test_unsubscribes_are_carried_over_to_their_addresses(database, request, tmp_path, sendgrid):
    url = request.getfixturevalue("postgres").create_database() if database == "postgresql" else None
    site, config = Site(data_dir=tmp_path, database_url=url, **sendgrid.settings), alembic_config()
    with site.db.write() as conn:
        config.attributes["connection"] = conn
        command.upgrade(config, "0001")
        store_as_released(conn)
    migrate(site.db)

    newcomers = [
        {"id": f"at-{name}", "email": f"{name}@example.com"} for name in ("a", "b", "c", "old", "new", "erased")
    ]
    messages = site.messages(site.send(site.template(key="news"), *PEOPLE, *newcomers))
    mailed = {each["recipient"] for each in messages if each["reason"] != "opted_out"}
    assert mailed == {"yes-after", "came-back", "housemate", "quiet-housemate", "only-mail", "at-b", "at-c"}
    # A channel that came later does not get past a refusal of all but one.
    site.ok("PUT", "/recipients/returned", {"email": "quiet@example.com"})
    for id, choices in {
        "only-mail": {"*": ALL_BUT_MAIL | {"chat": False}, "news": {"sms": False}},
        "no-news": SPREAD | {"news": {"email": False, "chat": False}},
        "returned": {"*": ALL_BUT_MAIL | {"chat": False}},
        "quiet-housemate": {},
    }.items():
        assert site.ok("GET", f"/recipients/{id}/preferences")["choices"] == choices, id
    site.service.close()
