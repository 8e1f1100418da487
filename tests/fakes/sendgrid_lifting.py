"""SendGrid with suppression lists that addresses can be taken off."""

import json
from urllib.parse import unquote

from tests.fakes.http import Reply
from tests.fakes.sendgrid import API_KEY, FakeSendGrid, refusal

PATHS = {
    **{f"/v3/suppression/{name}": name for name in ("bounces", "blocks", "invalid_emails", "spam_reports")},
    "/v3/asm/suppressions/global": "unsubscribes",
}


class LiftingSendGrid(FakeSendGrid):
    """`listed` holds pairs of a list's name and an address. `on_delete` replaces the answer to any deletion."""

    def __init__(self):
        super().__init__()
        self.listed, self.on_delete = set(), None

    def answer(self, request):
        if request.method != "DELETE" or request.headers["Authorization"] != f"Bearer {API_KEY}":
            return super().answer(request)
        if self.on_delete:
            return self.on_delete
        if request.path in PATHS:
            wanted = {(PATHS[request.path], each) for each in json.loads(request.body)["emails"]}
        else:
            path, _, address = request.path.rpartition("/")
            wanted = {(PATHS[path], unquote(address))}
        if not wanted & self.listed:
            return refusal(404, "Email does not exist")
        self.listed -= wanted
        return Reply(204)
