"""The OpenID Connect client: asks the identity provider who somebody is, wherever that provider puts its claims."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from authlib.common.errors import AuthlibBaseError
from flask import Flask
from joserfc.errors import JoseError

from dashboard.staff.roles import ROLES
from pipeline.base.addresses import parse_email
from pipeline.base.settings import Settings
from templates_store.base.orm import Json

FAULTS = (AuthlibBaseError, JoseError, OSError, ValueError, KeyError)
ROLE_PREFIX = "zvonek-"


def make_client(app: Flask, settings: Settings) -> Any:
    """Authlib checks the state, the nonce, PKCE and the ID token. It fetches nothing before the first log-in."""
    # Slow to import, and most installations never need it.
    from authlib.integrations.flask_client import OAuth

    assert settings.oidc_client_secret
    scopes = " ".join(["openid", *settings.oidc_scopes]).split()
    return OAuth(app).register(
        "sso",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret.get_secret_value(),
        server_metadata_url=f"{settings.oidc_issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(scopes)),
            "code_challenge_method": "S256",
            "default_timeout": settings.provider_timeout.total_seconds(),
            # requests reads HTTPS_PROXY and NO_PROXY by itself, but not this.
            "verify": os.environ.get("SSL_CERT_FILE") or True,
        },
    )


@dataclass(frozen=True)
class EmailClaim:
    address: str | None
    verified: bool | None
    """None if the provider does not say."""


class Identity:
    """The person behind a provider's verified answer. Userinfo is fetched only for what the ID token leaves out."""

    def __init__(self, client: Any, tokens: Json) -> None:
        self._client, self._tokens = client, tokens
        self._id_token: Json = tokens["userinfo"]
        self.subject = hashlib.sha256(f"{self._id_token['iss']} {self._id_token['sub']}".encode()).hexdigest()
        self.stated_email = _email_in(self._id_token)
        """As the ID token alone has it."""

    def email(self) -> EmailClaim:
        """The address and the word that it is verified always come from the same source."""
        if self.stated_email.address and self.stated_email.verified is not None:
            return self.stated_email
        for found in (_email_in(self._userinfo), self.stated_email):
            if found.address:
                return found
        # Entra gives no `email` for somebody without a mailbox. Their user name has the form of an address.
        return _email_in({"email": self._id_token.get("preferred_username")})

    def roles(self, claim: str) -> list[str]:
        """From the first source that has the claim. Keycloak puts it in the access token, and Okta in userinfo."""
        value = _claim(self._id_token, claim)
        if value is None:
            value = _claim(self._access_token(), claim)
        if value is None:
            value = _claim(self._userinfo, claim)
        given = value if isinstance(value, list) else [value]
        return [role for role in ROLES if role in given or ROLE_PREFIX + role in given]

    @cached_property
    def _userinfo(self) -> Json:
        """Authlib refuses an answer about somebody else."""
        if "userinfo_endpoint" not in self._client.server_metadata:
            return {}
        return dict(self._client.userinfo(token=self._tokens))

    def _access_token(self) -> Json:
        """Its claims, if this provider signed it for this person and client. Many providers' tokens are opaque."""
        from joserfc import jwt
        from joserfc.jwk import KeySet
        from joserfc.jws import JWSRegistry

        algorithms = self._client.server_metadata.get("id_token_signing_alg_values_supported") or ["RS256"]
        registry = JWSRegistry(algorithms=[name for name in algorithms if name != "none"], strict_check_header=False)
        keys = KeySet.import_key_set(self._client.fetch_jwk_set())
        try:
            claims = jwt.decode(self._tokens["access_token"], keys, registry=registry).claims
        except (JoseError, ValueError):
            return {}
        expected = {"iss": self._id_token["iss"], "sub": self._id_token["sub"], "azp": self._client.client_id}
        return claims if all(claims.get(name) == value for name, value in expected.items()) else {}


def _claim(claims: Json, name: str) -> Any:
    """`name` is a claim, or a path into one such as `realm_access.roles`."""
    value: Any = claims
    for key in [name] if name in claims else name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _email_in(claims: Json) -> EmailClaim:
    address, verified = parse_email(str(claims.get("email") or "")).key, claims.get("email_verified")
    return EmailClaim(address, None if verified is None else verified in (True, "true"))
