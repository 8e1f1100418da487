"""What each release stored must open whole: the API says of it all that it said then, and its work goes on."""

import base64
import json
import re
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from standardwebhooks import Webhook as Verifier

from pipeline.runtime.schema import migrate
from tests.pictures import picture
from tests.releases.large.multiply import copy_to_postgresql
from tests.releases.snapshot import HERE, INVOICE
from tests.site import PASSWORD, Site, Visitor


def only(answer, like):
    """The answer without the fields that later releases have added."""
    if isinstance(like, dict):
        return {name: only(answer[name], like[name]) for name in like}
    return [only(*pair) for pair in zip(answer, like, strict=True)] if isinstance(like, list) else answer


@pytest.fixture(params=sorted(path.stem for path in HERE.glob("*.sql")))
def release(request):
    return request.param


@pytest.fixture
def upgraded(release, database, tmp_path, request, clock, sendgrid, receiver):
    """The release's database, upgraded by the database under test, at the moment that it was kept."""
    with closing(sqlite3.connect(tmp_path / "zvonek.db")) as connection:
        connection.executescript("PRAGMA synchronous=OFF;" + (HERE / f"{release}.sql").read_text())
        (latest,) = connection.execute("SELECT max(dated_at) FROM messages").fetchone()
    clock.move_to(datetime.fromisoformat(f"{latest}Z") + timedelta(seconds=1))
    url = request.getfixturevalue("postgres").create_database() if database == "postgresql" else None
    if url:
        copy_to_postgresql(tmp_path, url)
    site = Site(data_dir=tmp_path, database_url=url, webhook_hosts=receiver.host, **sendgrid.settings)
    with closing(site.service):
        migrate(site.db)
        yield site


@pytest.mark.both_databases
def test_a_released_database_migrates_opens_and_goes_on_sending(release, upgraded, clock, sendgrid, receiver):
    site, answers = upgraded, json.loads((HERE / f"{release}.json").read_text())
    secret = answers.pop("webhook secret", None)
    for path, answer in answers.items():
        assert only(site.ok("GET", path), answer) == answer, path
    logged_in = Visitor(site.app).submit("/login", follow=False, email="admin@example.com", password=PASSWORD)
    assert logged_in.status_code == 303

    if secret:
        site.ok("PUT", "/webhooks/app", {"url": receiver.url})
    clock.shift(timedelta(hours=3))
    site.work()
    (digested,) = (
        each
        for each in answers.values()
        if (each.get("template"), each.get("reason")) == ("comments", "digest") and each["event"]
    )
    assert site.message(digested)["status"] == "sent" and len(sendgrid.to("eva@example.com")) == 1
    if release != "0.1.0":
        check_later_features(site, sendgrid, receiver, secret)


def check_later_features(site, sendgrid, receiver, secret):
    invoice, tips = sorted(sendgrid.to("jan@example.com"), key=lambda mail: mail.subject)
    assert (invoice.subject, tips.subject) == ("Invoice", "Tips")
    assert base64.b64decode(invoice.payload["attachments"][0]["content"]) == INVOICE
    assert ">Run<" in invoice.html and "Yours" in invoice.html
    image = site.app.test_client().get(re.search(r'src="([^"]+/images/[^"]+)"', invoice.html)[1])
    assert image.data[:24] == picture()[:24]

    items = [Verifier(secret).verify(each.body, dict(each.headers)) for each in receiver.requests]
    assert [item["type"] for item in items].count("message.bounced") == 1

    assert site.states(site.send("tips", "jan", topic="post-7")) == [("skipped", "muted")]
    assert site.outcome("tips", "jan@example.org")["recipient"] == "jan"
    assert site.outcome("news", {"id": "back", "email": "left@example.com"})["reason"] == "opted_out"
    site.assert_rollups_match_rows()
