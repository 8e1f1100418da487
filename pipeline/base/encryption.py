"""Encrypts stored secrets under the secret key, so that a copy of the database alone does not reveal them."""

from base64 import urlsafe_b64encode
from collections.abc import Sequence

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF


class Cipher:
    """`keys` are the signing keys, oldest first. The last one encrypts, and all of them decrypt."""

    def __init__(self, purpose: str, keys: Sequence[str]) -> None:
        derived = (HKDF(SHA256(), 32, salt=None, info=purpose.encode()).derive(key.encode()) for key in reversed(keys))
        self._fernet = MultiFernet([Fernet(urlsafe_b64encode(key)) for key in derived])

    def encrypt(self, secret: str) -> str:
        return self._fernet.encrypt(secret.encode()).decode()

    def decrypt(self, stored: str) -> str | None:
        """None if it was encrypted under none of the keys."""
        try:
            return self._fernet.decrypt(stored).decode()
        except InvalidToken:
            return None
