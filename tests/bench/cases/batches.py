"""Events accepted a second in batches of 100, beside the same events as single calls, from the same clients."""

import http.client
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from tests.bench.harness import seconds

CLIENTS, BATCH = 4, 100


def run(bench):
    for database in ("postgresql", "sqlite"):
        measure(bench, database, 2000 if bench.full else 200)


def measure(bench, database, events_a_client):
    """With Redis and no worker, so that only accepting is measured. Each event has a key and a new recipient."""
    site, numbers = bench.site(database), itertools.count()
    server = bench.processes(site)
    server.serve()
    template, headers = site.template(), {"Authorization": f"Bearer {site.key}", "Content-Type": "application/json"}

    def event():
        name = f"person{next(numbers)}"
        return name, {"template": template, "to": [{"id": name, "email": f"{name}@example.com"}], "data": {"order": 7}}

    def post(connection, path, body, more):
        connection.request("POST", f"/api/v1{path}", json.dumps(body), headers | more)
        reply = connection.getresponse()
        assert b"error" not in reply.read() and reply.status == 202

    def singly(connection):
        for key, body in (event() for _ in range(events_a_client)):
            post(connection, "/events", body, {"Idempotency-Key": key})

    def in_batches(connection):
        for _ in range(events_a_client // BATCH):
            events = [body | {"idempotency_key": key} for key, body in (event() for _ in range(BATCH))]
            post(connection, "/events/batch", {"events": events}, {})

    def client(send):
        with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
            send(connection)

    def rate(send):
        with ThreadPoolExecutor(CLIENTS) as pool:
            return CLIENTS * events_a_client / seconds(lambda: list(pool.map(client, [send] * CLIENTS)))

    batched, single = bench.medians(partial(rate, in_batches), partial(rate, singly))
    figures = f"{batched:.0f}/s against {single:.0f}/s, {batched / single:.1f} times"
    bench.report(f"batches of {BATCH} on {database}", figures, "4 times", batched >= 4 * single)
