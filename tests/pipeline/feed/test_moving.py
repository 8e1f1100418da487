"""A cursor and a webhook after a restore, and after a move to PostgreSQL."""

from contextlib import closing

import pytest

from tests.commands import zvonek
from tests.feed import FeedReader
from tests.pipeline.backup.test_backup import restored_copy
from tests.pipeline.feed.test_feed import publish
from tests.site import Site


def versions(feed):
    return [version for _, version in feed.news("version")]


@pytest.mark.both_databases
def test_a_restore_keeps_earlier_cursors_and_refuses_those_it_has_undone(site, request, tmp_path):
    early, late = FeedReader(site), FeedReader(site)
    publish(site, 1)
    assert versions(early) == [1]
    publish(site, 2)
    settings, _ = restored_copy(site, request, tmp_path)
    publish(site, 3)
    _, second, third = late.items()
    with closing((copy := Site(**settings)).service):
        assert copy.api("GET", f"/changes?cursor={late.cursor}").status_code == 410
        # Now the copy has other changes at the positions that the late cursor has passed.
        publish(copy, 4, 5)
        assert "before a restore" in copy.api("GET", f"/changes?cursor={late.cursor}").json["message"]
        early.caller = copy
        again, *new = early.items()
        assert again == second and len(new) == 2 and third["id"] not in str(new)


def test_a_cursor_and_a_webhook_go_on_after_a_move(open_site, receiver, postgres):
    old = open_site(webhook_hosts=receiver.host)
    old.ok("PUT", "/webhooks/shop", {"url": receiver.url})
    feed = FeedReader(old)
    publish(old, 1)
    assert versions(feed) == [1]
    publish(old, 2)
    old.service.close()
    settings = old.settings | {"database_url": postgres.create_database()}
    assert zvonek(settings, "move-to-postgresql").exit_code == 0
    with closing((new := Site(**settings)).service):
        publish(new, 3)
        feed.caller = new
        assert versions(feed) == [2, 3]
        new.drain("webhooks")
        assert sorted(each["data"]["version"] for each in receiver.accepted) == [1, 2, 3]
