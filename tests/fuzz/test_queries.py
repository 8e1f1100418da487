"""Conditions, searches and cursors, from the request to the database."""

import json
from base64 import urlsafe_b64encode
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import strategies as st
from sqlalchemy import select

from pipeline.base import clock
from pipeline.base.search_text import read_search
from pipeline.models.recipients import Recipient
from pipeline.recipients.segments import fitting_after
from templates_store.base.errors import Invalid
from templates_store.base.orm import rows
from templates_store.conditions.matching import Matcher, holds
from templates_store.conditions.schema import OPS, PROFILE_FIELDS, comparisons, parse_condition, without_data
from templates_store.conditions.sentences import describe
from tests.fuzz.mangling import ODD_VALUES, mangled_json, mangled_text
from tests.fuzz.running import LENGTH, both_databases_at_length, fuzz
from tests.fuzz.text_targets import SEARCH_FRAGMENTS, SEARCHES

(_SENTENCES,) = Path(__file__).parents[1].glob("templates_store/conditions/*.json")
CONDITIONS = [condition for condition, _ in json.loads(_SENTENCES.read_text()) if condition]
FIELDS = {each["field"].split(".")[-1] for each in comparisons(CONDITIONS)}
VALUES = [
    "DE",
    "pro",
    "1 290,5 Kč",
    1290.5,
    7,
    True,
    "ano",
    "28. 3. 2026",
    "2026-03-28T08:00:00+01:00",
    ["a", 1],
    "30d",
]
WORDS = [*OPS, *PROFILE_FIELDS, *VALUES]
NOW = datetime(2026, 3, 28, tzinfo=UTC)


def test_a_condition_is_refused_or_else_can_be_judged_and_read_back():
    def check(case):
        written, value = case
        try:
            condition = parse_condition(written, "where")
        except Invalid:
            return "refused"
        assert parse_condition(json.loads(json.dumps(condition, allow_nan=False)), "where") == condition
        assert describe(condition).encode() or not condition
        fields = dict.fromkeys(FIELDS, value)
        facts = {"recipient": {"created_at": NOW, "attributes": fields}, "data": fields | {"order": fields}}
        matcher = Matcher(condition, NOW)
        list(matcher.unreadable(facts))
        fits = matcher.holds(facts)
        assert matcher.holds(facts) == fits == (not condition or holds([{"any": [condition]}], *facts.values(), NOW))
        assert not fits or holds(without_data(condition), facts["recipient"], None, NOW)
        return "holds" if fits else "does not hold"

    cases = st.tuples(mangled_json(CONDITIONS, WORDS), st.sampled_from(VALUES + ODD_VALUES))
    assert set(fuzz("conditions", cases, check)) - {"refused"}


@pytest.fixture
def site(site):
    """Has people with every kind of attribute, and more than one page of every list."""
    values = [*VALUES, None, "", {}, 2**63, 10**30, 1e308, "0001-01-01T00:00:00+23:59", "😀"]
    people = [
        {"id": f"p{n}", "name": SEARCHES[n % len(SEARCHES)], "attributes": dict.fromkeys(FIELDS, value)}
        for n, value in enumerate(values)
    ]
    people[0] |= {"email": "eva@example.com", "phone": "+420601123456"}
    site.ok("POST", "/topics/all/members", {"recipients": people})
    site.send(site.template(), "p0", "p1", references=["A-1042"])
    site.ok("PUT", "/suppressions/eva@example.com", {"note": "Straße"})
    return site


def segments(site):
    with site.db.read() as conn:
        people = rows(conn, select(Recipient).order_by(Recipient.id))

    def check(written):
        reply = site.api("PUT", "/topics/tried", json.dumps({"where": written}).encode())
        if reply.status_code != 200 or written is None:
            assert reply.status_code in (200, 400, 409, 422), reply.text
            return "refused"
        condition = site.ok("GET", "/topics/tried")["where"]
        expected = [each.id for each in people if holds(condition, vars(each), None, clock.now())]
        with site.db.read() as conn:
            assert fitting_after(conn, condition, "", 100).ids == expected
        assert reply.json["count"] == len(expected)
        return "some fit" if expected else "nobody fits"

    about_people = json.loads(json.dumps(CONDITIONS).replace('"data.', '"recipient.attributes.'))
    return fuzz("segments", mangled_json(about_people, WORDS), check, cost=4)


def searches(site):
    pages = ["people/?q", "suppressions/?q", "templates/?q", "topics/?q", "audit/?subject", "messages/?address"]
    admin = site.staff("admin")
    with site.db.read() as conn:
        names = conn.scalars(select(Recipient.name).order_by(Recipient.id)).all()

    def check(case):
        page, pasted = case
        status = admin.get(f"/admin/{page}={quote(pasted)}").status_code
        try:
            sought = read_search(pasted)
        except Invalid:
            assert status in (200, 422)
            return "refused"
        assert status in (200, 302, 303) or (status == 422 and "\0" in pasted)
        with site.db.read() as conn:
            found = conn.scalars(select(Recipient.name).where(sought.within(Recipient.name)).order_by(Recipient.id))
            expected = [name for name in names if sought.is_in(name)]
            assert found.all() == expected
        return "found" if expected else "not found"

    # Each screen costs the short pass the loading of its page.
    cases = st.tuples(st.sampled_from(pages if LENGTH else pages[:1]), mangled_text(SEARCHES, SEARCH_FRAGMENTS))
    return fuzz("searches", cases, check, cost=8)


def cursors(site):
    lists = ["messages?", "messages?since=2020-01-01T00:00:00Z&", "messages?status=sent&", "changes?", "alerts?"]
    lists += ["topics?", "topics/all/members?", "templates?", "suppressions?", "categories?"]
    given = [cursor for each in lists if (cursor := site.ok("GET", f"/{each}limit=1")["next"])]
    positions = mangled_json([["2026-03-28 08:00:00+00:00", "a"], ["a"], ["1"], ["1", "2"]])

    def check(case):
        status = site.api("GET", f"/{case[0]}cursor={quote(case[1])}").status_code
        assert status in (200, 409, 410, 422)
        return "a page" if status == 200 else "refused"

    packed = positions.map(lambda position: urlsafe_b64encode(json.dumps(position).encode()).decode())
    return fuzz("cursors", st.tuples(st.sampled_from(lists), mangled_text(given) | packed), check, cost=2)


@both_databases_at_length
def test_mangled_segments_searches_and_cursors_are_answered_or_refused(site):
    for target in (segments, searches, cursors):
        assert set(target(site)) - {"refused"}
