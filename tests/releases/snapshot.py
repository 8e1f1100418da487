"""Keeps a small database and the public surface of the version in pyproject.toml: `python -m tests.releases.snapshot`.

Run it last thing before a release, and never again for that version.
"""

import base64
import json
import sqlite3
import tempfile
import tomllib
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from pipeline.authoring.publishing import change_shared
from pipeline.base import clock
from pipeline.delivery.digests.opening import send_now
from pipeline.runtime.schema import migrate
from templates_store.documents.blocks import Block
from templates_store.documents.shared import SharedChange
from tests.caller import email
from tests.fakes.http import Reply
from tests.fakes.receiver import FakeReceiver
from tests.pictures import picture
from tests.releases.surface import surface
from tests.site import Site

HERE = Path(__file__).parent
EVA = {"id": "eva", "email": "eva@example.com", "phone": "+420601123456", "name": "Eva Nováková", "locale": "cs"}
JAN = {"id": "jan", "email": "jan@example.com", "name": "Jan", "attributes": {"plan": "team"}}
NOTICE = {"title": "Order {{ data.n }}", "body": "Shipped"}
INVOICE = b"%PDF-1.4 \xff\x00 an invoice"
ON_TEAM_PLAN = [{"field": "recipient.attributes.plan", "op": "is", "value": "team"}]


def basics(site):
    """Like the other parts, returns the API's paths that show what it stored."""
    czech = email(
        '{{ data.n | plural(one="# kus", few="# kusy", other="# kusů") }}',
        "<p>{{ data.n | number }}</p>",
        format="rich",
    )
    content = {"en": email() | {"inapp": NOTICE, "push": NOTICE, "sms": {"body": "{{ data.n }}"}}, "cs": czech}
    site.template(key="order", content=content, sample={"n": 1})
    site.template(
        email(body="{{ data.code }}"), "code", sample={"code": "1"}, secret_fields=["code"], priority="critical"
    )
    site.template(key="comments", channels=[{"channel": "email", "digest": {"window": "1h"}}], expires_after="3650d")
    site.ok("POST", "/topics/all/members", {"recipients": [EVA, {"id": "gone", "email": "bounce@capture.test"}]})
    site.ok("POST", "/recipients/eva/devices", {"provider": "fcm", "token": "a-token"})
    site.ok("PATCH", "/recipients/eva/preferences", {"choices": {"order": {"sms": False}}})
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 10, "per": "1h"}]}})
    site.ok("PUT", "/pauses/channel:sms", {})
    events = [
        site.send("order", topic="all", data={"n": 3}, references=["A-7"]),
        site.send("code", "eva", data={"code": "4711"}),
    ]
    events += [site.send("comments", "eva") for _ in range(2)]
    with site.db.write() as conn:
        send_now(conn, site.messages(events[-1])[0]["digest_id"])
    site.work()
    site.staff("admin")
    events.append(site.send("comments", "eva"))
    return [*(f"/events/{event}" for event in events), "/suppressions", "/policy", "/pauses"]


def branded_mail(site):
    """With an image, a block and an attachment: one that was sent, and one that waits for two hours."""
    image = site.ok("POST", "/images?name=logo.png", picture())["url"]
    block = Block(key="signature", name="Signature", content={"en": f'<p><img src="{image}" alt="Logo">Yours</p>'})
    change_shared(site.service, SharedChange.of(block), "tests", as_admin=True)
    site.ok("PUT", "/brands/run", {"name": "Run"})
    body = '<p><a href="https://example.com/paid">{{ brand.name }}</a></p>{{ block("signature") }}'
    site.template(email("Invoice", body, format="rich"), "invoice", tracking={"opens": True, "clicks": True})
    file = {
        "name": "Faktura č. 17.pdf",
        "content_type": "application/pdf",
        "content": base64.b64encode(INVOICE).decode(),
    }
    times = ({}, {"send_at": (clock.now() + timedelta(hours=2)).isoformat()})
    events = [site.send("invoice", JAN, brand="run", attachments=[file], **when) for when in times]
    return [*(f"/events/{event}" for event in events), "/brands", "/brands/run", "/template-files"]


def journeys(site):
    """Jan's follow-up waits for two hours. Eva reached the goal, which stopped hers."""
    site.template(email("Tips"), "tips")
    site.template(key="welcome", goal="paid", follow_ups=[{"template": "tips", "after": "2h", "unless": "clicked"}])
    events = [site.send("welcome", person) for person in ("jan", "eva")]
    site.ok("POST", "/goals", {"goal": "paid", "recipient": "eva"})
    site.template(email("Old"), "offer")
    site.draft(email("New"), "offer")
    site.ok("POST", "/templates/offer/publish", {"share": 50})
    site.ok("PUT", "/topics/teams", {"name": "Teams", "where": ON_TEAM_PLAN})
    events.append(site.send("offer", topic="teams"))
    return [*(f"/events/{event}" for event in events), "/templates/offer/experiment", "/topics", "/topics/teams"]


def people(site):
    site.template(key="news", category="news")
    site.ok("PUT", "/categories/beta", {"opt_in": True})
    site.ok("PATCH", "/recipients/jan/preferences", {"muted": {"post-7": True}, "digests": {"news": "weekly"}})
    site.send("news", "jan")
    site.send("news", {"email": "jan@example.org"})
    site.ok("POST", "/recipients/jan/merge", {"from": "jan@example.org"})
    site.send("news", {"id": "left", "email": "left@example.com"})
    site.ok("PATCH", "/recipients/left/preferences", {"choices": {"news": {"email": False}}})
    site.ok("DELETE", "/recipients/left")
    site.ok("PUT", "/suppressions/bounce@capture.test", {"note": "Asked by phone"})
    assert site.api("POST", "/events", {"template": "no-such", "to": [JAN]}).status_code == 422
    site.template({"chat": {"body": "A new order"}}, "alert")
    hook = {"provider": "slack", "url": f"http://{site.settings['chat_hosts']}/hook", "label": "#orders"}
    site.ok("POST", "/recipients/jan/devices", hook)
    site.send("alert", "jan")
    parts = ("", "/preferences", "/devices")
    return ["/categories", *(f"/recipients/{id}{part}" for id in ("eva", "jan") for part in parts)]


def main():
    release = tomllib.loads((HERE.parents[1] / "pyproject.toml").read_text())["project"]["version"]
    with tempfile.TemporaryDirectory() as folder, closing(FakeReceiver()) as receiver:
        site = Site(data_dir=folder, webhook_hosts=receiver.host, chat_hosts=receiver.host, tracking="own")
        migrate(site.db)
        # The app refuses the bounce, which so waits for a retry.
        receiver.react = lambda item: Reply(500) if item["type"] == "message.bounced" else None
        secret = site.ok("PUT", "/webhooks/app", {"url": receiver.url})["secret"]
        paths = [path for part in (basics, branded_mail, journeys, people) for path in part(site)]
        paths += [f"/messages/{message['id']}" for message in site.ok("GET", "/messages?limit=500")["items"]]
        paths += [f"/templates/{template['key']}" for template in site.ok("GET", "/templates")["items"]]
        answers = {path: site.ok("GET", path) for path in [*paths, "/stats", "/changes?limit=500", "/webhooks/app"]}
        with closing(sqlite3.connect(Path(folder, "zvonek.db"))) as connection:
            (HERE / f"{release}.sql").write_text("\n".join(connection.iterdump()) + "\n")
        kept = answers | {"webhook secret": secret}
        (HERE / f"{release}.json").write_text(json.dumps(kept, indent=1, ensure_ascii=False) + "\n")
        (HERE / "surfaces" / f"{release}.txt").write_text("\n".join(surface(site)) + "\n")
    print(f"Kept release {release} in {HERE}.")


if __name__ == "__main__":
    main()
