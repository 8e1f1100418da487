"""The type of a setting that holds a provider's key."""

import re
from typing import Annotated

from pydantic import AfterValidator, SecretStr


def _checked(secret: SecretStr) -> SecretStr:
    # Anything else cannot go into a header, and would fail at every message instead of at the start.
    if not re.fullmatch(r"[!-~]+", key := secret.get_secret_value().strip()):
        raise ValueError("paste the key alone: it has no spaces, line breaks or accented letters")
    return SecretStr(key)


ProviderKey = Annotated[SecretStr, AfterValidator(_checked)]
