"""Durable `POST /events` from 16 clients, beside a bare Flask route that commits one row on the same server."""

import http.client
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

from flask import Flask, request
from sqlalchemy import create_engine, text

from tests.bench.harness import seconds
from tests.e2e.install import ZVONEK

CLIENTS = 16


def bare_app():
    app = Flask("bare")
    engine = create_engine(
        os.environ["ZVONEK_DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:"), pool_size=20
    )
    add = text("INSERT INTO bare (body) VALUES (:body) RETURNING id")
    app.get("/healthz")(lambda: "ok")

    @app.post("/api/v1/events")
    def post():
        with engine.begin() as conn:
            return {"id": conn.scalar(add, {"body": json.dumps(request.json)})}, 202

    return app


def run(bench):
    site, calls = bench.site(), 400 if bench.full else 60
    with site.db.write() as conn:
        conn.execute(text("CREATE TABLE bare (id bigserial PRIMARY KEY, body text)"))
    ours, bare = bench.processes(site), bench.processes(site, rq=False)
    ours.serve()
    options = ["--threads", 32, "--bind", f"127.0.0.1:{bare.port}", "--pythonpath", Path.cwd(), "--no-control-socket"]
    bare.until_healthy(bare.start(*options, f"{__name__}:bare_app()", program=Path(ZVONEK).with_name("gunicorn")))
    person = {"id": "42", "email": "eva@example.com", "name": "Eva"}
    body = json.dumps({"template": site.template(), "to": [person], "data": {"order": 7}})
    headers = {"Authorization": f"Bearer {site.key}", "Content-Type": "application/json"}

    def client(port):
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            for _ in range(calls):
                connection.request("POST", "/api/v1/events", body, headers)
                reply = connection.getresponse()
                assert reply.read() and reply.status == 202

    def rate(port):
        with ThreadPoolExecutor(CLIENTS) as pool:
            return CLIENTS * calls / seconds(lambda: list(pool.map(client, [port] * CLIENTS)))

    mine, theirs = bench.medians(partial(rate, ours.port), partial(rate, bare.port))
    bench.report(
        "POST /events", f"{mine:.0f}/s against {theirs:.0f}/s, {mine / theirs:.0%}", "60%", mine / theirs >= 0.6
    )
