"""Who may see or write which home."""

import hashlib
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from harken.monitor.alerts.alert import EVERY_HOME
from harken.monitor.config.schema import CameraConfig, Config, Rights
from harken.monitor.service import Service

_BEARER = HTTPBearer(auto_error=False, description="A token from [keys] in the config.")


@dataclass(frozen=True)
class Key:
    name: str
    homes: frozenset[str]
    manage: bool
    sees_all: bool

    @staticmethod
    def of(name: str, rights: Rights, config: Config) -> "Key":
        sees_all = rights.homes == "all"
        return Key(
            name, frozenset(config.homes if sees_all else rights.homes), rights.manage, sees_all
        )

    @property
    def alert_homes(self) -> frozenset[str]:
        return self.homes | {EVERY_HOME} if self.sees_all else self.homes

    def check(self, home: str, *, to_manage: bool = False) -> None:
        """Another's home is one that does not exist."""
        if home not in self.homes:
            raise HTTPException(404, "There is no such home.")
        if to_manage and not self.manage:
            raise HTTPException(403, "This needs manage = true in the config.")


def _digest(token: str) -> bytes:
    """Tokens are looked up by this, so that the time taken tells nothing of them."""
    return hashlib.sha256(token.encode()).digest()


def _refusal() -> HTTPException:
    return HTTPException(401, "A valid token is needed.", {"WWW-Authenticate": "Bearer"})


class Credentials:
    def __init__(self, config: Config) -> None:
        self._keys = {
            _digest(key.token.get_secret_value()): Key.of(name, key, config)
            for name, key in config.keys.items()
        }
        self._devices = {
            _digest(device.token.get_secret_value()): (name, own)
            for name, home in config.homes.items()
            for own, device in home.devices.items()
            if not isinstance(device, CameraConfig) and device.token
        }

    def key(self, token: str) -> Key:
        if not (key := self._keys.get(_digest(token))):
            raise _refusal()
        return key

    def device(self, token: str) -> tuple[str, str]:
        """Its home and its name."""
        if not (device := self._devices.get(_digest(token))):
            raise _refusal()
        return device


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _key(
    request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> Key:
    credentials: Credentials = request.app.state.credentials
    return credentials.key(given.credentials if given else "")


TheService = Annotated[Service, Depends(_service)]
TheKey = Annotated[Key, Depends(_key)]
