"""Users of the dashboard, without a browser."""

import re
from functools import cache

from starlette.testclient import TestClient

from harken.monitor.config.passwords import hash_of

PASSWORD = "a password of some length"
PERSON = "/homes/flat/people/resident"


@cache
def _hash():
    return hash_of(PASSWORD)


def user(homes="all", manage=True):
    return {"password_hash": _hash(), "homes": homes, "manage": manage}


def text_of(response):
    return " ".join(re.sub("<[^>]*>", " ", response.text).split())


def form_token_in(response):
    return re.search('name="token" value="([^"]+)"', response.text)[1]


class Visitor(TestClient):
    def token(self, path="/sign-in"):
        return form_token_in(self.get(path))

    def submit(self, path, **fields):
        return self.post(path, data={"token": self.token(), **fields})

    def sign_in(self, name, password=PASSWORD):
        return self.submit("/sign-in", name=name, password=password)

    def reads(self, path, **parameters):
        return text_of(self.get(path, params=parameters).raise_for_status())


def signed_in(watched, name="daughter"):
    visitor = Visitor(watched.app)
    visitor.sign_in(name).raise_for_status()
    return visitor
