"""Keys, and the join codes that carry one together with the way to its store."""

import base64
import hashlib
import secrets
from collections.abc import Mapping

from pydantic import SecretStr

from console.embedded.store import CLIENT
from console.errors import LessondeskError
from console.service.models import Model

JOIN_PREFIX = "ldjoin1_"


class Address(Model):
    """The settings that lead to a store."""

    backend: str
    supabase_url: str | None = None
    supabase_key: str | None = None
    database_url: str | None = None


class _Invitation(Model):
    api_key: str
    address: Address


def new_key() -> str:
    return f"ld_{secrets.token_hex(24)}"


def key_hash(api_key: str) -> str:
    """Unsalted is enough for 192 random bits, and lets the store look a key up."""
    return hashlib.sha256(api_key.encode()).hexdigest()


def is_client_url(url: str) -> bool:
    """Whether the URL's role can only call the RPCs, so that it may be given to members."""
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    try:
        user = str(conninfo_to_dict(url.strip()).get("user"))
    except ProgrammingError:
        return False
    return user.partition(".")[0] == CLIENT  # Supabase's pooler adds the project after a dot


def join_code(api_key: str, address: Address) -> str:
    """Empty if the address is that of a role which can do more than call the RPCs."""
    if address.database_url and not is_client_url(address.database_url):
        return ""
    invitation = _Invitation(api_key=api_key, address=address).model_dump_json(exclude_none=True)
    return JOIN_PREFIX + base64.urlsafe_b64encode(invitation.encode()).decode().rstrip("=")


def read_key_or_code(pasted: str) -> tuple[str, Address | None]:
    """The key, and the store's address if a join code was given. A terminal may have wrapped it."""
    text = "".join(pasted.split())
    if not text.startswith(JOIN_PREFIX):
        return text, None
    try:
        decoded = base64.urlsafe_b64decode(text.removeprefix(JOIN_PREFIX) + "==")
        invitation = _Invitation.model_validate_json(decoded)
    except ValueError:
        raise LessondeskError(
            "invalid", "The join code is damaged or cut short", "Paste the whole of it."
        ) from None
    return invitation.api_key, invitation.address


def as_settings(values: Mapping[str, str | None]) -> dict[str, str | SecretStr | None]:
    """A key and an address in the types that `Settings` holds: `model_copy` converts nothing."""
    secret = ("api_key", "supabase_key", "database_url")
    return {
        name: SecretStr(value) if value and name in secret else value
        for name, value in values.items()
    }
