"""An app's webhook endpoint, and a resolver that knows only loopback."""

import json
import socket
from ipaddress import ip_address

from tests.fakes.http import HttpFake, Reply


def look_up_loopback(name):
    if name in ("localhost", "127.0.0.1"):
        return [ip_address("127.0.0.1")]
    raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")


class FakeReceiver(HttpFake):
    """Set `react` to a function of the item, which returns a Reply, or None to accept it."""

    def __init__(self):
        super().__init__()
        self.requests, self.accepted, self.react = [], [], lambda item: None
        self.host = self.url.removeprefix("http://")

    def answer(self, request):
        self.requests.append(request)
        item = json.loads(request.body)
        if reply := self.react(item):
            return reply
        self.accepted.append(item)
        return Reply(204)
