"""Users' passwords, of which only Argon2 hashes are kept."""

import secrets
import unicodedata

from argon2 import PasswordHasher, extract_parameters
from argon2.exceptions import InvalidHashError, VerificationError

from harken.data.errors import HarkenError

_SHORTEST = 10
#: One lane, so that signing in leaves the other cores to recognition.
_HASHER = PasswordHasher(time_cost=2, memory_cost=32 * 1024, parallelism=1)
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def new_password() -> str:
    return "-".join("".join(secrets.choice(_UNMISTAKABLE) for _ in range(4)) for _ in range(4))


def _as_typed_anywhere(password: str) -> str:
    return unicodedata.normalize("NFKC", password)


def hash_of(password: str) -> str:
    if len(password) < _SHORTEST:
        raise HarkenError(f"A password needs {_SHORTEST} characters or more.")
    return _HASHER.hash(_as_typed_anywhere(password))


def is_hash(text: str) -> bool:
    try:
        return bool(extract_parameters(text))
    except InvalidHashError:
        return False


def matches(password: str, hashed: str) -> bool:
    try:
        return _HASHER.verify(hashed, _as_typed_anywhere(password))
    except VerificationError:
        return False
