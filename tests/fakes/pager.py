"""A chat webhook, PagerDuty's Events API and a heartbeat monitor."""

import json
from collections import defaultdict

from tests.fakes.http import HttpFake, Reply

CHAT, PAGERDUTY, HEARTBEAT = "/chat?token=s3cret", "/v2/enqueue", "/ping"


class FakePager(HttpFake):
    """`got` has the bodies taken at each path. A path in `down` answers 503."""

    def __init__(self):
        super().__init__()
        self.got, self.down = defaultdict(list), set()

    @property
    def settings(self):
        return {
            "alert_webhook_url": self.url + CHAT,
            "alert_pagerduty_url": self.url,
            "alert_pagerduty_key": "routing-key",
            "heartbeat_url": self.url + HEARTBEAT,
        }

    def answer(self, request):
        if request.path in self.down:
            return Reply(503)
        self.got[request.path].append(json.loads(request.body or "null"))
        return Reply(202)

    def states(self, kind):
        return [body["state"] for body in self.got[CHAT] if body["kind"] == kind]
