"""Has release 0.1.0 write the rows that `multiply` makes a large database of.

It runs only in a checkout of that release: `python -P path/to/this/seed.py`, with `PYTHONPATH=.`.
The clock stands still in each period, so that a copy is moved in time by replacing one text.
"""

import sqlite3
import tempfile
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import time_machine

from pipeline import clock
from pipeline.delivery.digests import send_now
from pipeline.intake import fan_out
from pipeline.schema import migrate
from tests.caller import email
from tests.fakes.sendgrid import HARD, FakeSendGrid, refusal, told
from tests.site import Site

DOMAINS = ("example.com", "example.org", "example.net", "mail.example")
ORDER = {"number": "A-1042", "total": 1290, "items": [{"name": "Tea", "count": 2}, {"name": "Cup", "count": 1}]}


def person(name, number=0):
    return {"id": f"{name}-seedtag", "email": f"{name}.seedtag@{DOMAINS[number % 4]}", "name": "Eva Nováková"}


def set_up(site, sendgrid):
    notice = {"inapp": {"title": "Order {{ data.number }}", "body": "It is on its way."}}
    site.template(email("Order {{ data.number }}") | notice, "order", sample=ORDER)
    site.template(key="news", category="news", tracking={"opens": True, "clicks": True})
    site.template(key="delayed", channels=[{"channel": "email", "after": "10m"}])
    site.template(key="invoice")
    site.template(key="comments", channels=[{"channel": "email", "digest": {"window": "1h"}}])
    secret = {"sample": {"code": "1"}, "secret_fields": ["code"], "priority": "critical"}
    site.template(email(body="{{ data.code }}"), "code", **secret)
    site.add_staff("admin")


def past(site, sendgrid):
    """Twenty people and a hundred finished messages."""
    people = [person(f"p{number}", number) for number in range(20)]
    ids = [each["id"] for each in people]
    site.ok("POST", "/topics/past-seedtag/members", {"recipients": people})
    news = site.send("news", topic="past-seedtag")
    for each in ids:
        site.post("order", each, data=ORDER, references=[f"order-{each}"])
    for each in ids[:16]:
        site.post("code", each, data={"code": "4711"})
    for _ in range(2):
        comments = site.send("comments", *ids[:8])
    with site.db.write() as conn:
        for member in site.messages(comments):
            send_now(conn, member["digest_id"])
    site.work()
    mails = [{"id": mail.id, "address": mail.to} for mail in sendgrid.mails]
    site.tell(sendgrid, told("bounce", mails[0], **HARD), *(told("delivered", each) for each in mails[1:]))
    site.tell(sendgrid, *(told("open", each) for each in mails[1::3]), *(told("click", each) for each in mails[1:20:6]))
    site.tell(sendgrid, told("spamreport", mails[2]))
    leavers = [mail for mail in sendgrid.mails[3:] if mail.id in {each["id"] for each in site.messages(news)}][:2]
    for mail in leavers:
        link = mail.headers["List-Unsubscribe"].strip("<>")
        assert site.app.test_client().post(link, data={"List-Unsubscribe": "One-Click"}).status_code == 200
    site.ok("DELETE", f"/recipients/{leavers[0].to.partition('.')[0]}-seedtag")
    site.ok("PUT", "/suppressions/blocked.seedtag@example.com", {})
    site.ok("PUT", "/recipients/moved-seedtag", {"email": "before.seedtag@example.com"})
    site.ok("PUT", "/recipients/moved-seedtag", {"email": "after.seedtag@example.com"})
    site.ok("PATCH", "/recipients/moved-seedtag/preferences", {"choices": {"news": {"sms": False}}})
    # By then the secrets are wiped, so that the next period changes none of these rows.
    with time_machine.travel(clock.now() + timedelta(days=1), tick=False):
        site.work()


def waiting(site, sendgrid):
    """Within two hours, each `goes` is owed one mail, each `held` one after a resume, and no `stays` any."""
    site.send("invoice", person("goes-scheduled"), send_at=(clock.now() + timedelta(hours=1)).isoformat())
    site.send("invoice", person("stays-scheduled"), send_at=(clock.now() + timedelta(days=7)).isoformat())
    site.ok("PUT", "/pauses/template:news", {})
    site.send("news", person("held-1"), person("held-2", 1))
    for _ in range(3):
        site.send("comments", person("goes-digest-1"), person("goes-digest-2", 1))
    sendgrid.react = lambda mail: refusal(503)
    site.send("invoice", person("goes-retry"))
    site.post("code", person("stays-sending"), data={"code": "4711"})
    site.drain("fan_out")
    site.ok("POST", "/topics/all-seedtag/members", {"recipients": [person(f"goes-{n}", n) for n in range(10)]})
    site.post("delayed", topic="all-seedtag")
    fan_out.CHUNK = 5
    with site.db.write() as conn:
        fan_out._fan_out_chunks(conn, fan_out._next_chunks(conn, clock.now()))
    site.post("order", person("goes-accepted"), data=ORDER)


def keep_new_rows(folder, period):
    with closing(sqlite3.connect(folder / "seed.db", isolation_level=None)) as seed:
        seed.execute("ATTACH ? AS live", (str(folder / "zvonek.db"),))
        for (table,) in seed.execute("SELECT name FROM live.sqlite_master WHERE type = 'table'").fetchall():
            earlier = seed.execute("SELECT name FROM main.sqlite_master WHERE name GLOB ?", (f"*.{table}",)).fetchall()
            new = " EXCEPT ".join([f"SELECT * FROM live.{table}", *(f'SELECT * FROM "{each}"' for (each,) in earlier)])
            if table not in ("alembic_version", "sqlite_stat1") and seed.execute(new).fetchone():
                seed.execute(f'CREATE TABLE "{period}.{table}" AS {new}')


def main():
    with tempfile.TemporaryDirectory() as name, closing(FakeSendGrid()) as sendgrid:
        folder, site = Path(name), Site(data_dir=name, **sendgrid.settings)
        migrate(site.db)
        for day, period in enumerate((set_up, past, waiting), 1):
            with time_machine.travel(datetime.fromisoformat(f"2026-01-0{day}T12:00:00Z"), tick=False):
                period(site, sendgrid)
                if period is not waiting:
                    keep_new_rows(folder, period.__name__)
                    continue
                # As a kill would leave it: the provider has the mail, and its answer is not recorded.
                sendgrid.react = lambda mail: keep_new_rows(folder, "waiting")
                site.drain("email")
        with closing(sqlite3.connect(folder / "seed.db")) as seed:
            Path(__file__).with_name("0.1.0.sql").write_text("\n".join(seed.iterdump()) + "\n")


if __name__ == "__main__":
    main()
