"""What the stand-ins for Amazon SES, Postmark and Mailgun have in common."""

import email
import email.policy
from dataclasses import dataclass, field

from tests.fakes.http import HANG_UP, HttpFake

SENDERS = {"help@example.com", "news@example.com"}


@dataclass
class Mail:
    id: str
    to: str
    sender: tuple
    """The name and the address."""
    reply_to: str | None
    subject: str
    text: str
    html: str
    headers: dict
    files: list
    """The name, media type and bytes of each."""
    tracks: tuple
    """Whether opens are tracked, and clicks."""
    request: dict = field(repr=False)
    provider_id: str = ""

    @classmethod
    def of_mime(cls, raw, **rest):
        mail = email.message_from_bytes(raw, policy=email.policy.default)
        (sender,) = mail["From"].addresses
        return cls(
            sender=(sender.display_name, sender.addr_spec),
            reply_to=mail["Reply-To"] and mail["Reply-To"].addresses[0].addr_spec,
            subject=mail["Subject"],
            text=mail.get_body("plain").get_content(),
            html=mail.get_body("html").get_content(),
            headers=dict(mail.items()),
            files=[
                (each.get_filename(), each.get_content_type(), each.get_payload(decode=True))
                for each in mail.iter_attachments()
            ],
            **rest,
        )


class FakeMailService(HttpFake):
    """Set `react` to a function of the Mail. It returns None to accept, HANG_UP to accept silently, or a refusal.

    `listed` maps an address on the service's suppression lists to our word for its reason. `on_list_call` may return
    a Reply in place of the answer to any call to those lists.
    """

    def __init__(self):
        super().__init__()
        self.mails, self.listed, self.page_size = [], {}, 2
        self.react = lambda mail: None
        self.on_list_call = lambda: None

    def take(self, mail, accepted):
        reply = self.react(mail)
        if reply is None or reply is HANG_UP:
            self.mails.append(mail)
        return reply or accepted

    def mail_of(self, message):
        return next(mail for mail in reversed(self.mails) if mail.id == message["id"])
