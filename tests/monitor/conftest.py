from contextlib import ExitStack, closing

import pytest
from servers import Inbox, Mosquitto, Postgres, Served, program
from watched import START_S, Watched, config_of


@pytest.fixture
def watch(tmp_path, monkeypatch):
    """Starts a service in this process, with a whole config or with changes to the usual home."""
    with ExitStack() as stack:

        def start(config=None, now_s=START_S, **home):
            watched = Watched(tmp_path, monkeypatch, config or config_of(**home), now_s)
            return stack.enter_context(closing(watched))

        yield start


@pytest.fixture
def inbox():
    with closing(Inbox()) as inbox:
        yield inbox


@pytest.fixture
def mosquitto(tmp_path):
    if not program("mosquitto"):
        pytest.skip("Mosquitto is not installed")
    with ExitStack() as stack:
        yield lambda *settings: stack.enter_context(
            closing(Mosquitto(tmp_path / "broker", *settings))
        ).start()


@pytest.fixture(scope="session")
def postgres():
    if not program("initdb"):
        pytest.skip("PostgreSQL is not installed")
    with closing(Postgres()) as server:
        yield server.start()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    if request.param == "sqlite":
        return "harken.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def serve(tmp_path, inbox):
    """Starts `harken serve` as a process, whose alerts go to `inbox`."""
    with ExitStack() as stack:

        def start(config, name="service", wait=True):
            config = config | {"contacts": inbox.contacts(*config["contacts"])}
            return stack.enter_context(closing(Served(tmp_path / name, config))).start(wait)

        yield start
