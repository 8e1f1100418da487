import pytest
from sqlalchemy import delete, update

from pipeline.base import clock
from pipeline.messages.rollups import compact
from pipeline.models.messages import Message
from pipeline.models.tracking import VersionRollup
from templates_store.base.models import Version
from tests.caller import email, someone
from tests.fakes.sendgrid import told


def counts(site, query):
    stats = site.ok("GET", f"/stats?{query}")
    return {name: n for name, n in (stats["counts"] | {"opened": stats["opened"]}).items() if n}


@pytest.mark.both_databases
def test_each_version_counts_its_own_messages_and_none_from_before_such_counts(site, sendgrid):
    key = site.template(email("One"))
    before = site.outcome(key, someone())
    compact(site.db)
    with site.db.write() as conn:
        # As the upgrade leaves them.
        conn.execute(update(Message).values(cohort=None))
        conn.execute(delete(VersionRollup))
        conn.execute(update(Version).values(counted_since=clock.now()))
    site.send(key, someone())
    site.template(email("Two"), key)
    first, _, _ = site.messages(site.send(key, someone(), someone(), someone(email=None)))
    site.tell(sendgrid, *(told(kind, each) for each in (before, first) for kind in ("delivered", "open")))

    for _ in ("as deltas", "compacted"):
        assert counts(site, f"template={key}&version=1") == {"sent": 1}
        assert counts(site, f"template={key}&version=2") == {"sent": 1, "delivered": 1, "opened": 1}
        assert counts(site, f"template={key}") == {"sent": 2, "delivered": 2, "opened": 2, "skipped": 1}
        compact(site.db)
    since = before["created_at"].replace("+", "%2B")
    assert counts(site, f"template={key}&version=1&since={since}") == {"sent": 1}
    assert site.ok("GET", f"/stats?template={key}&version=1")["counted_since"]
    assert site.ok("GET", f"/stats?template={key}&version=2")["counted_since"] is None
    assert site.api("GET", "/stats?version=1").status_code == 422
    assert site.api("GET", f"/stats?template={key}&version=3").status_code == 404
