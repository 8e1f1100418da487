from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from pipeline.models.recipients import RecipientChange
from pipeline.recipients.categories import describe_category
from pipeline.recipients.preferences import merged, patch_between
from templates_store.base.orm import rows
from tests.caller import email

PATH = "/recipients/team/7/preferences"


@pytest.fixture
def eva(site):
    site.ok("PUT", "/recipients/team/7", {"email": "eva@example.com"})


def test_a_patch_merges_and_every_change_is_in_the_history(site, eva):
    site.ok("PATCH", PATH, {"choices": {"news": {"email": False}}, "quiet_hours": {"from": "22:00", "to": "07:00"}})
    for _ in range(2):
        site.ok(
            "PATCH", PATH, {"choices": {"news": {"email": None}, "*": {"sms": False}}, "quiet_hours": {"to": "06:00"}}
        )
    got = site.ok("GET", PATH)
    assert (got["choices"], got["quiet_hours"]) == ({"*": {"sms": False}}, {"from": "22:00", "to": "06:00"})
    assert site.ok("PATCH", PATH, {"quiet_hours": None})["quiet_hours"] is None
    with site.db.read() as conn:
        history = rows(conn, select(RecipientChange).order_by(RecipientChange.id))
    assert [(each.actor, each.way) for each in history] == [("key tests", "api")] * 3
    assert history[1].change["old"] == history[0].change["new"]
    assert "changed the preferences of" in site.staff("admin").page("/admin/audit/")


def test_a_bad_patch_is_refused_by_name_and_changes_nothing(site, eva):
    for patch, named in (
        ({"choices": {"news": {"fax": None}}}, "fax"),
        ({"choices": {"news": {"email": "no"}}}, "choices.news.email"),
        ({"choices": {"two words": {"email": False}}}, "two words"),
        ({"choices": {"news": {"sms": False}}, "quiet_hours": {"from": "22:00"}}, "quiet_hours.to"),
        ({"quiet_hours": {"from": "25:00", "to": "07:00"}}, "quiet_hours.from"),
        ({"quiet_hours": {"from": "07:00", "to": "07:00"}}, "must differ"),
        ({"choice": {}}, "choice"),
    ):
        reply = site.api("PATCH", PATH, patch)
        assert reply.status_code == 422 and named in reply.json["message"], reply.text
    assert site.ok("GET", PATH)["choices"] == {}
    assert site.api("PATCH", "/recipients/nobody/preferences", {}).status_code == 404


@pytest.mark.both_databases
def test_parallel_patches_all_stick(site, eva):
    wanted = {f"category-{number}": {"email": False} for number in range(12)}
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda key: site.ok("PATCH", PATH, {"choices": {key: wanted[key]}}), wanted))
    assert site.ok("GET", PATH)["choices"] == wanted


CHOICES = st.dictionaries(st.sampled_from("ab*"), st.dictionaries(st.sampled_from("xy"), st.booleans(), min_size=1))


@given(CHOICES, CHOICES)
def test_the_patch_between_two_states_leads_from_one_to_the_other(old, new):
    assert merged(old, patch_between(old, new)) == new


def test_categories_come_from_published_templates_and_speak_the_locale(site):
    site.template(category="account", mandatory=True)
    site.template(category="product-news")
    site.template({"sms": {"body": "x"}}, category="product-news", mandatory=True)
    site.template(email() | {"inapp": {"title": "x", "body": "x"}}, key="replies", name="Replies to you")
    site.draft(category="unpublished")
    with site.db.write() as conn:
        describe_category(conn, "product-news", "cs", "Novinky", "Jednou měsíčně.", "tests")
    assert [tuple(each.values())[:5] for each in site.ok("GET", "/categories?locale=cs_CZ")["items"]] == [
        ("product-news", "Novinky", "Jednou měsíčně.", ["email"], False),
        ("replies", "Replies to you", "", ["inapp", "email"], False),
        ("account", "Účet", "", ["email"], True),
    ]
    first = site.ok("GET", "/categories?limit=2")
    rest = site.ok("GET", f"/categories?limit=2&cursor={first['next']}")
    assert [len(first["items"]), len(rest["items"]), rest["next"]] == [2, 1, None]
    assert site.ok("GET", "/categories?locale=de")["items"][0]["name"] == "Product news"
