"""Fan-outs to measure, and the bare loops to measure them against."""

import http.client
import json
import smtplib
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

from pydantic import SecretStr
from sqlalchemy import insert, select, text

from pipeline.base.ids import new_id
from pipeline.models.events import Addressee, Event
from pipeline.recipients.topics import join_topic
from pipeline.worker.runners.rq import Waker
from tests.caller import email
from tests.servers import eventually

WINDOW = 32
_ROW = '<tr><td style="padding:8px;color:#333">Line of the order, with a few words</td><td align="right">42</td></tr>\n'
HTML = f'<h1>Hello {{{{ recipient.name }}}}</h1><table>{_ROW * 91}</table><a href="{{{{ unsubscribe_url }}}}">Leave</a>'
CONTENT = email("News for {{ recipient.name }}", HTML)


def seed_topic(site, size, preferences=None):
    """By SQL. Returns the topic's key."""
    topic = f"crowd{size}"
    numbers = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :size)"
    name = f"'{topic}-' || (10000000 + n)"
    address = f"{name} || '@example.com'"
    people = f"""INSERT INTO recipients (id, handle, email, email_key, name, attributes, preferences, created_at)
        {numbers} SELECT {name}, {name}, {address}, {address}, 'Eva ' || n, '{{}}', :preferences, CURRENT_TIMESTAMP
        FROM numbers"""
    with site.db.write() as conn:
        join_topic(conn, topic, [])
        people = people if site.db.embedded else people.replace(":preferences", "CAST(:preferences AS json)")
        conn.execute(text(people), {"size": size, "preferences": json.dumps(preferences or {})})
        conn.execute(text(f"INSERT INTO topic_members {numbers} SELECT '{topic}', {name} FROM numbers"), {"size": size})
        conn.execute(text("ANALYZE recipients"))
        conn.execute(text("ANALYZE topic_members"))
    return topic


def ruled_topic(site, size):
    """People with choices and quiet hours, under a cap, none of which stops the message."""
    quiet = {name: f"{datetime.now(UTC) + timedelta(hours=hours):%H:%M}" for name, hours in (("from", 6), ("to", 12))}
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 50, "per": "1h"}]}})
    return seed_topic(site, size, {"choices": {"other": {"email": False}}, "quiet_hours": quiet})


def copy_event(site, event_id, copies):
    with site.db.write() as conn:
        event = conn.execute(select(Event).where(Event.id == event_id)).one()._asdict()
        addressee = conn.execute(select(Addressee).where(Addressee.event_id == event_id)).one()._asdict()
        ids = [new_id("evt") for _ in range(copies)]
        conn.execute(insert(Event), [event | {"id": each} for each in ids])
        conn.execute(insert(Addressee), [addressee | {"event_id": each} for each in ids])


def start_workers(bench, site, count=1):
    """Starts RQ workers, and lets the site's own API calls wake them."""
    processes = bench.processes(site)
    started = [processes.start("worker") for _ in range(count)]
    eventually(lambda: processes.log.count("Working") >= count)
    site.service.settings.redis_url = SecretStr(processes.settings["redis_url"])
    site.service.wake = Waker(site.service)
    return started


def post_events(port, key, bodies):
    """One caller on one connection. Each call must be accepted. Returns how many there were."""
    headers, count = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}, 0
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        for body in bodies:
            connection.request("POST", "/api/v1/events", body, headers)
            reply = connection.getresponse()
            assert reply.read() and reply.status == 202
            count += 1
    return count


def fan_out_rate(site, sink, template, topic, size):
    """Messages a second, from the API call to the last one at the sink, which must get just what is marked sent."""
    sink.reset()
    began = time.time()
    event = site.post(template, topic=topic)
    eventually(lambda: sink.count >= size, 60 + size / 50)
    eventually(lambda: site.ok("GET", f"/events/{event}")["done"])
    assert site.counts(event) == {"sent": sink.count} == {"sent": size}
    return size / (sink.last_at - began)


def bare_rate(sink, protocol, size):
    """The same number of ready-made requests over a window of kept connections, and nothing else."""
    body = json.dumps({"html": HTML, "text": HTML[:4000]}).encode()

    def over_http(count):
        with closing(http.client.HTTPConnection("127.0.0.1", sink.http_port, timeout=30)) as connection:
            for _ in range(count):
                connection.request("POST", "/v3/mail/send", body)
                connection.getresponse().read()

    def over_smtp(count):
        with smtplib.SMTP("127.0.0.1", sink.smtp_port, "bench", 30) as connection:
            for _ in range(count):
                connection.sendmail("a@example.com", "b@example.com", body)

    sink.reset()
    began = time.time()
    with ThreadPoolExecutor(WINDOW) as pool:
        list(pool.map(over_smtp if protocol == "smtp" else over_http, [size // WINDOW] * WINDOW))
    return sink.count / (sink.last_at - began)
