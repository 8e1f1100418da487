"""The body of a SendEmail request, which holds the whole mail in base64."""

from binascii import b2a_base64
from collections.abc import Iterator

from pydantic_core import to_json

from pipeline.providers.body import BLOCK, Body
from templates_store.base.orm import Json


def raw_mail_request(fields: Json, mail: Body) -> Body:
    head, tail = to_json(fields)[:-1] + b',"Content":{"Raw":{"Data":"', b'"}}}'
    if len(mail) > BLOCK:
        return _EncodedAsWritten(head, mail, tail)
    # A body is read twice, to sign it and to send it. An ordinary mail is small enough to be encoded only once.
    return Body(b"".join((head, b2a_base64(bytes(mail), newline=False), tail)))


class _EncodedAsWritten(Body):
    """Encodes the mail block by block as it is written, so that no message holds a copy of an attachment."""

    def __init__(self, head: bytes, mail: Body, tail: bytes) -> None:
        super().__init__(head, tail)
        self._mail = mail

    def __len__(self) -> int:
        return super().__len__() + -(-len(self._mail) // 3) * 4

    def __bytes__(self) -> bytes:
        return b"".join(self)

    def __iter__(self) -> Iterator[bytes]:
        (encoded, tail), rest = self.pieces, b""
        for block in self._mail:
            # Base64 can be continued only after a multiple of three bytes.
            rest += block
            whole = len(rest) // 3 * 3
            encoded, rest = encoded + b2a_base64(rest[:whole], newline=False), rest[whole:]
            if len(encoded) >= BLOCK:
                yield encoded
                encoded = b""
        yield encoded + b2a_base64(rest, newline=False) + tail
