"""The receivers in docs/webhooks.md, run as they are printed."""

import json
import re
import subprocess
import sys
from pathlib import Path

from flask import Flask

from tests.fakes.http import Reply

FLASK, DJANGO = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[3] / "docs/webhooks.md").read_text(), re.S)

# In a process of its own, since Django's settings can be made only once.
AROUND_DJANGO = """
import json, sys
import django
from django.conf import settings
from django.test import Client

handled = []
handle = handled.append
settings.configure(
    ROOT_URLCONF="__main__", ALLOWED_HOSTS=["*"], MIDDLEWARE=["django.middleware.csrf.CsrfViewMiddleware"]
)
django.setup()
{recipe}
client = Client(enforce_csrf_checks=True)
replies = [client.post("/zvonek", body, "application/json", headers=headers) for body, headers in json.load(sys.stdin)]
print(json.dumps([[each.status_code for each in replies], handled]))
"""


def test_both_receivers_take_what_zvonek_posts_and_nothing_else(open_site, receiver, monkeypatch):
    site, handled, shop = open_site(webhook_hosts=receiver.host), [], Flask("shop")
    monkeypatch.setenv("SHOP_WEBHOOK_SECRET", site.ok("PUT", "/webhooks/shop", {"url": receiver.url})["secret"])
    exec(FLASK, recipe := {"__name__": "shop", "handle": handled.append})
    shop.register_blueprint(recipe["zvonek"])

    def to_flask(body, headers):
        return shop.test_client().post("/zvonek", data=body, headers=headers).status_code

    receiver.react = lambda item: Reply(to_flask(receiver.requests[-1].body, dict(receiver.requests[-1].headers)))
    site.ok("PUT", "/suppressions/eva@příklad.cz", {})
    site.drain("webhooks")
    assert handled == site.ok("GET", "/changes")["items"] and site.ok("GET", "/webhooks/shop")["accepted_at"]

    ((body, headers),) = [(each.body.decode(), dict(each.headers)) for each in receiver.requests]
    forged = [(body.replace("eva", "jan"), headers), (body, {}), (body, headers | {"webhook-signature": "nonsense"})]
    assert [to_flask(*each) for each in forged] == [401] * 3 and len(handled) == 1
    script, requests = AROUND_DJANGO.format(recipe=DJANGO), json.dumps([(body, headers), *forged])
    ran = subprocess.run([sys.executable, "-c", script], input=requests, capture_output=True, text=True)
    assert json.loads(ran.stdout or "null") == [[204, 401, 401, 401], handled], ran.stderr
