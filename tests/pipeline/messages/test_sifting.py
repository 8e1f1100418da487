"""A page of the message list does bounded work whatever its filter, and the pages together hold every match."""

from datetime import timedelta
from itertools import chain

import pytest
from sqlalchemy import select

from pipeline.base.ids import new_id
from pipeline.messages import rollups, sifting
from pipeline.messages.changes import add_messages
from pipeline.messages.lookup import MessageFilter
from pipeline.models.messages import Message
from templates_store.base.orm import row
from tests.caller import someone
from tests.dashboard.admin.listing import opened, text_of
from tests.work_done import rows_read


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(sifting, "STRETCH", 10)
    monkeypatch.setattr(sifting, "MOST_READ", 20)
    monkeypatch.setattr(sifting, "MOST_COUNTERS", 60)


class History:
    """Copies of one sent message, at so many minutes before it."""

    def __init__(self, site):
        self.site, self.copies = site, 0
        site.outcome(site.template(), someone())
        with site.db.read() as conn:
            self.first = row(conn, select(Message))

    def add(self, minutes, waited=0, **values):
        made = []
        for each in minutes:
            at, self.copies = self.first.created_at - timedelta(minutes=each), self.copies + 1
            times = {"created_at": at, "dated_at": at + timedelta(minutes=waited)}
            made.append(self.first.with_values({"id": new_id("msg", at), "copy": self.copies, **times, **values}))
        with self.site.db.write() as conn:
            add_messages(conn, made)
        return [each.id for each in made]

    def pages(self, wanted, by_date, insist=False):
        cursor = None
        for _ in range(100):
            with self.site.db.read() as conn:
                found = sifting.sift_messages(conn, wanted, cursor, 3, by_date=by_date, insist=insist and not cursor)
            yield [each.id for each in found.items]
            if not (cursor := found.next):
                return
        pytest.fail("The pages do not end.")


@pytest.mark.both_databases
def test_the_pages_hold_every_match_and_cost_no_more_in_a_longer_history(site, sendgrid):
    history = History(site)
    history.add(range(1, 150, 2))
    history.add([3, 70, 70, 70, 70, 148], channel="sms", provider="twilio", address_key="+420601123456")
    history.add([140], waited=135, brand="shop")
    history.add([90], address_key="a@rare.example", opened_at=history.first.created_at)
    rollups.compact(site.db)
    history.add(
        [120], address_key="a@rare.example", status="skipped", reason="muted", opened_at=history.first.created_at
    )
    start = history.first.created_at - timedelta(minutes=141)
    rare = [{"channel": "sms"}, {"brand": "shop"}, {"channel": "push"}, {"status": "sent", "channel": "sms"}]
    on_screen = [{"provider": "twilio"}, {"domain": "Rare.example"}, {"mark": "opened"}, {"reason": "muted"}]
    on_screen += [{"domain": "rare.example", "status": "sent,failed"}, {"reason": "nonsense"}]
    on_screen += [{"channel": "sms", "since": start, "until": start + timedelta(minutes=100)}]
    cases = [(each, False) for each in rare] + [(each, True) for each in rare + on_screen]
    for values, by_date in cases:
        wanted = MessageFilter(**values)
        order = [Message.dated_at.desc()] * by_date + [Message.id.desc()]
        with site.db.read() as conn:
            right = list(conn.scalars(select(Message.id).where(*wanted.conditions()).order_by(*order)))
        assert list(chain(*history.pages(wanted, by_date))) == right, values
        assert right or values in ({"channel": "push"}, {"reason": "nonsense"})
        if values in rare:
            insisting = list(history.pages(wanted, by_date, insist=True))
            assert (list(chain(*insisting)), bool(insisting[0])) == (right, bool(right)), values

    def work():
        if not site.db.embedded:
            with site.db.autocommit() as conn:
                conn.exec_driver_sql("ANALYZE messages")
        with rows_read(site.db) as read:
            for values, by_date in cases:
                next(history.pages(MessageFilter(**values), by_date))
            with site.db.read() as conn:
                sifting.sift_total(conn, MessageFilter(domain="rare.example"), 1001)
        return read.count

    before = work()
    history.add([200 + n / 2 for n in range(400)])
    rollups.compact(site.db)
    assert work() < before + 400


def test_a_first_page_and_a_thorough_count_stop_after_the_work_of_a_few_pages(site, sendgrid, monkeypatch):
    monkeypatch.setattr(sifting, "PATIENCE", 3)
    history, shop = History(site), MessageFilter(brand="shop")
    history.add([n / 10 for n in range(1, 100)])
    # The counters lead to the day on which it went, and its id lies behind all the others.
    [late] = history.add([200], waited=199, brand="shop")
    history.add([300] * 30)
    first, *others = history.pages(shop, by_date=False, insist=True)
    assert (first, list(chain(*others))) == ([], [late])

    support = site.staff("support")
    assert "At least 59 messages" in support.page("/admin/messages/total?brand=default")
    assert "131 messages" in support.page("/admin/messages/total?status=sent,delivered,bounced")


def test_the_screen_says_how_far_it_has_searched_and_the_api_finds_an_old_match_at_once(site, sendgrid):
    history, support = History(site), site.staff("support")
    history.add(range(1, 30), status="skipped", reason="muted")
    [old] = history.add([40], brand="shop", address_key="a@rare.example")
    assert [each["id"] for each in site.ok("GET", "/messages?brand=shop")["items"]] == [old]
    assert site.ok("GET", "/messages?channel=push") == {"items": [], "next": None}
    assert site.api("GET", "/messages?channel=sms&cursor=WyJ4X3giXQ").status_code == 422

    first = opened(support, "/admin/messages/?domain=rare.example")
    assert "No match in this part of the history" in text_of(first) and "Searched back to" in text_of(first)
    assert text_of(first.get_element_by_id("total")) == "Not counted"
    second = opened(support, first.xpath("//a[contains(., 'Search further back')]/@href")[0])
    assert second.xpath(f"//a[contains(@href, '{old}')]") and "Searched back to" not in text_of(second)
