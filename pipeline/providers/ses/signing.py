"""AWS's Signature Version 4. botocore's signer would cost more processor time than a whole send through SendGrid."""

import hashlib
import hmac
import time
from functools import lru_cache
from urllib.parse import quote

from botocore.credentials import ReadOnlyCredentials

from pipeline.providers.body import Body

ALGORITHM = "AWS4-HMAC-SHA256"
# For more bytes than this, and always in `hmac.digest`, Python lets go of the GIL. In a busy worker, getting it back
# takes longer than hashing a mail.
_HASHED_AT_ONCE = 2047


def signed_headers(
    credentials: ReadOnlyCredentials, region: str, method: str, host: str, target: str, body: Body | None
) -> dict[str, str]:
    """`target` is the path and the query as they are sent, with every value percent-encoded."""
    stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    # In alphabetical order, as the signature wants them.
    headers = {"host": host, "x-amz-date": stamp}
    if credentials.token:
        headers["x-amz-security-token"] = credentials.token
    path, _, query = target.partition("?")
    names, scope = ";".join(headers), f"{stamp[:8]}/{region}/ses/aws4_request"
    request = (
        method,
        quote(path),
        "&".join(sorted(query.split("&"))),
        "".join(f"{name}:{value}\n" for name, value in headers.items()),
        names,
        _hash(body or Body()),
    )
    text = "\n".join((ALGORITHM, stamp, scope, hashlib.sha256("\n".join(request).encode()).hexdigest()))
    signature = hmac.new(_key(credentials.secret_key, scope), text.encode(), "sha256").hexdigest()
    given = f"Credential={credentials.access_key}/{scope}, SignedHeaders={names}, Signature={signature}"
    return headers | {"Authorization": f"{ALGORITHM} {given}"}


def _hash(body: Body) -> str:
    digest = hashlib.sha256()
    for block in body:
        for at in range(0, len(block), _HASHED_AT_ONCE):
            digest.update(block[at : at + _HASHED_AT_ONCE])
    return digest.hexdigest()


@lru_cache(maxsize=4)
def _key(secret: str, scope: str) -> bytes:
    key = f"AWS4{secret}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    return key
