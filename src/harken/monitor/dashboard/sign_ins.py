"""Who is signed in, and who may try. It works from memory, so that it outlasts the database."""

import asyncio
import hashlib
import math
import secrets
import time
from collections import deque

from fastapi import HTTPException

from harken.data.clock import DAY_S
from harken.monitor.config.passwords import hash_of, matches, new_password
from harken.monitor.service import Service
from harken.monitor.store import tables
from harken.monitor.store.journal import Write
from harken.monitor.web.access import Key
from harken.report.wording import counted

LASTS_S = 30 * DAY_S
_MOST_ATTEMPTS, _ATTEMPTS_S = 5, 900.0
_MOST_WAITING = 20


class _Attempts:
    """By name, known or not, so that a refusal tells nothing of who exists."""

    def __init__(self) -> None:
        self._all, self._by_name = deque[tuple[float, str]](), dict[str, list[float]]()

    def count(self, name: str) -> None:
        now_s = time.time()
        while self._all and self._all[0][0] < now_s - _ATTEMPTS_S:
            time_s, old = self._all.popleft()
            if self._by_name.get(old, [math.inf])[-1] <= time_s:
                del self._by_name[old]
        own = [each for each in self._by_name.get(name, ()) if each >= now_s - _ATTEMPTS_S]
        if len(own) >= _MOST_ATTEMPTS:
            wait = counted(math.ceil((own[0] + _ATTEMPTS_S - now_s) / 60), "minute")
            raise HTTPException(429, f"Too many attempts. Try again in {wait}.")
        self._by_name[name] = [*own, now_s]
        self._all.append((now_s, name))

    def forgive(self, name: str) -> None:
        self._by_name.pop(name, None)


class SignIns:
    def __init__(self, service: Service) -> None:
        config, self._journal = service.config, service.journal
        self._keys = {n.lower(): Key.of(n, user, config) for n, user in config.users.items()}
        self._hashes = {
            n.lower(): u.password_hash.get_secret_value() for n, u in config.users.items()
        }
        # Checked in place of an unknown user's, so that both take as long.
        self._nobodys = hash_of(new_password())
        self._attempts, self._turn, self._waiting = _Attempts(), asyncio.Lock(), 0
        self._until_s = service.signed_in_until_s

    def _digest(self, cookie: str) -> str:
        """A new password ends all of a user's sign-ins."""
        hashed = self._hashes.get(cookie.partition(".")[0], "")
        return hashlib.sha256(f"{cookie} {hashed}".encode()).hexdigest()

    def user_of(self, cookie: str) -> Key | None:
        is_valid = self._until_s.get(self._digest(cookie), 0) > time.time()
        return self._keys.get(cookie.partition(".")[0]) if is_valid else None

    async def sign_in(self, name: str, password: str) -> str:
        """Gives the cookie."""
        name = name.strip().lower()[:100]
        if self._waiting >= _MOST_WAITING:
            raise HTTPException(429, "Too many are signing in. Try again in a moment.")
        self._attempts.count(name)
        self._waiting += 1
        try:
            async with self._turn:
                hashed = self._hashes.get(name, self._nobodys)
                is_right = await asyncio.to_thread(matches, password, hashed)
        finally:
            self._waiting -= 1
        if not is_right:
            raise HTTPException(401, "That name and password do not match.")
        self._attempts.forgive(name)
        cookie = f"{name}.{secrets.token_urlsafe(32)}"
        self._set(cookie, time.time() + LASTS_S)
        return cookie

    def sign_out(self, cookie: str) -> None:
        if self.user_of(cookie):
            self._set(cookie, 0.0)

    def _set(self, cookie: str, until_s: float) -> None:
        self._until_s[digest := self._digest(cookie)] = until_s
        self._journal.write([Write(tables.sign_ins, {"digest": digest, "until_s": until_s})])
