"""Durable `POST /events` from 16 clients, beside a bare Flask route that commits one row on the same server."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psycopg
from flask import Flask, request
from sqlalchemy import create_engine, text

from tests.bench.harness import seconds
from tests.bench.load import post_events
from tests.e2e.install import ZVONEK, Install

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
    calls = 400 if bench.full else 60
    sides = {"Zvonek": zvonek(bench, ZVONEK), "the bare route": bare_route(bench)}
    if bench.beside:
        sides["the other release"] = zvonek(bench, bench.beside)
    rates = dict(zip(sides, bench.medians(*(partial(rate, calls, *side) for side in sides.values())), strict=True))
    bare = rates.pop("the bare route")
    for name, each in rates.items():
        bench.report(name, f"{each:.0f}/s against {bare:.0f}/s, {each / bare:.0%}", "60%", each / bare >= 0.6)


def zvonek(bench, program):
    install = bench.served(program)
    return install.port, install.key, install.template()


def bare_route(bench):
    url = bench.postgres.create_database()
    with psycopg.connect(url) as conn:
        conn.execute("CREATE TABLE bare (id bigserial PRIMARY KEY, body text)")
    bare = bench.keep(Install(bench.folder(), database_url=url))
    options = ["--threads", 32, "--bind", f"127.0.0.1:{bare.port}", "--pythonpath", Path.cwd(), "--no-control-socket"]
    bare.until_healthy(bare.start(*options, f"{__name__}:bare_app()", program=Path(ZVONEK).with_name("gunicorn")))
    return bare.port, "", "order"


def rate(calls, port, key, template):
    person = {"id": "42", "email": "eva@example.com", "name": "Eva"}
    body = json.dumps({"template": template, "to": [person], "data": {"order": 7}})
    client = partial(post_events, port, key)
    with ThreadPoolExecutor(CLIENTS) as pool:
        return CLIENTS * calls / seconds(lambda: list(pool.map(client, [[body] * calls] * CLIENTS)))
