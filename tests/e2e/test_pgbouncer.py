from contextlib import closing

from tests.caller import email, someone
from tests.feed import FeedReader
from tests.pipeline.inbox.bell import NOTICE, events_of, streaming, token_of
from tests.servers import PgBouncer, eventually


def test_a_cluster_migrates_accepts_sends_and_streams_behind_pgbouncer(install, cluster, postgres, sendgrid, receiver):
    with closing(PgBouncer(postgres)) as pooler:
        zvonek = install(
            webhook_hosts=receiver.host,
            **sendgrid.settings,
            **cluster | {"database_url": pooler.url_for(cluster["database_url"])},
        )
        zvonek.serve()
        zvonek.start("worker")
        zvonek.ok("PUT", "/webhooks/app", {"url": receiver.url, "types": ["message.sent"]})
        key, people = zvonek.template(email() | NOTICE), [someone() for _ in range(100)]
        # The driver would prepare any statement on its sixth use.
        for event in [zvonek.post(key, person) for person in people[:10]]:
            assert zvonek.finished(event) == {"sent": 1, "delivered": 1}
        with streaming(zvonek.port, token_of(zvonek, people[0])) as stream:
            event = zvonek.post(key, *people, data={"title": "Pooled"})
            assert any(name == "item" and data["title"] == "Pooled" for _, name, data in events_of(stream))
        assert zvonek.finished(event) == {"sent": 100, "delivered": 100}
        assert len(sendgrid.mails) == 110
        told = FeedReader(zvonek, "limit=500&types=message.sent").news("message")
        assert sorted(told) == sorted(("message.sent", mail.id) for mail in sendgrid.mails)
        eventually(lambda: len(receiver.accepted) == 110)
        assert '"level": "error"' not in zvonek.log and "prepared statement" not in zvonek.log
        assert "behind a pooler" in zvonek.run("doctor").stdout
        zvonek.close()
